"""The identifier: script, general model, word lists and specialists, each on what is still open."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import Protocol

import polars as pl

from bitextile.models.identify import scripts, words
from bitextile.models.identify.classifier import Classifier, Evidence
from bitextile.models.identify.cld2 import Cld2
from bitextile.models.identify.tables import UNDETERMINED, answer_for, table
from bitextile.options import Options
from bitextile.text.hashing import digest
from bitextile.text.languages import Language, language

CLD2 = "cld2"
_VERSION = 2  # Raise it when the same models and tables would give other answers.
_GENERAL = Evidence(probability=0.8, bytes=20)
# A specialist has few choices and has seen little text, so it is too sure of short sentences.
_SPECIALIST = Evidence(probability=0.99, bytes=80)


class IdentifyOptions(Options):
    """The models that identify languages."""

    model: str = CLD2
    """The general model: cld2, or the path or hub name of a fastText classifier."""
    specialists: tuple[str, ...] = ()
    """Paths of fastText classifiers. Each decides when the answer so far is among its labels."""


class Model(Protocol):
    revision: str
    tags: frozenset[str]

    def guess(self, texts: pl.Series) -> list[str]:
        """The likeliest language of each text, however weak the evidence."""

    def dispute(self, texts: pl.Series, tag: str) -> list[str]:
        """For each text: `tag` if it is plausible, else a confident other answer, else und."""


class Identifier:
    def __init__(self, model: Model, specialists: Sequence[Model]) -> None:
        self._model = model
        self._specialists = specialists
        self._clusters = [
            cluster
            for cluster in words.clusters()
            if not any(specialist.tags.issuperset(cluster.lists) for specialist in specialists)
        ]
        self._written_in: dict[str, set[str]] = defaultdict(set)
        for tag in model.tags:
            self._written_in[scripts.script_of(language(tag))].add(tag)
        revisions = [each.revision for each in (model, *specialists)]
        self.revision = digest([_VERSION, revisions, table("scripts"), table("words")])

    @property
    def cache_key(self) -> str:
        return self.revision

    def identify(self, texts: pl.Series) -> pl.Series:
        """The tag of each cleaned text's language, or und."""
        texts = texts.cast(pl.String).fill_null("")
        answers = pl.repeat(UNDETERMINED, len(texts), dtype=pl.String, eager=True)
        written = scripts.main_script(texts)
        for script in written.drop_nulls().unique():
            rows = (written == script).arg_true()
            answers.scatter(rows, self._guess(texts.gather(rows), script))
        answers = self._refined_by_lists(texts, answers)
        for specialist in self._specialists:
            if len(rows := answers.is_in(list(specialist.tags)).arg_true()):
                answers.scatter(rows, specialist.guess(texts.gather(rows)))
        return answers.alias(texts.name)

    def contradicts(self, texts: pl.Series, lang: Language) -> pl.Series:
        """Whether there is real evidence that each cleaned text is not in this language."""
        texts, tag = texts.cast(pl.String).fill_null(""), answer_for(lang.tag)
        verdicts = scripts.foreign(texts, lang)
        rows = (~verdicts & ~words.confirmed(texts, tag)).arg_true()
        verdicts.scatter(rows, self._disputed(texts.gather(rows), lang))
        for specialist in self._specialists:
            if tag in specialist.tags:
                rows = (~verdicts).arg_true()
                answers = pl.Series(specialist.dispute(texts.gather(rows), tag), dtype=pl.String)
                verdicts.scatter(rows, ~answers.is_in([tag, UNDETERMINED]))
        return verdicts.alias(texts.name)

    def _disputed(self, texts: pl.Series, lang: Language) -> pl.Series:
        """Whether the word lists or the general model contradict texts in the right script."""
        tag = answer_for(lang.tag)
        verdicts = pl.repeat(False, len(texts), eager=True)
        if rivals := self._rivals(lang):
            readable = _readable(texts, scripts.script_of(lang))
            answers = _filled_by_words(self._model.dispute(readable, tag), readable, rivals)
            rows = answers.is_in(list(rivals)).arg_true()
            overruled = self._refined_by_lists(texts.gather(rows), answers.gather(rows)) == tag
            verdicts.scatter(rows, ~overruled)
        for cluster in self._clusters:
            if tag in cluster.lists:
                verdicts |= cluster.contradicts(texts, tag)
        return verdicts

    def _refined_by_lists(self, texts: pl.Series, answers: pl.Series) -> pl.Series:
        for cluster in self._clusters:
            if len(rows := answers.is_in(list(cluster.lists)).arg_true()):
                answers.scatter(rows, cluster.decide(texts.gather(rows), answers.gather(rows)))
        return answers

    def _guess(self, texts: pl.Series, script: str) -> pl.Series:
        """The general answer for texts that are all in one script."""
        known, usual = self._written_in[script], table("scripts")["language"].get(script)
        if not known - {usual}:
            return pl.repeat(usual or UNDETERMINED, len(texts), eager=True)
        texts = _readable(texts, script)
        answers = _filled_by_words(self._model.guess(texts), texts, known)
        tags = {tag: tag for tag in known} | _also_written(script)
        return answers.replace_strict(tags, default=usual or UNDETERMINED)

    def _rivals(self, lang: Language) -> set[str]:
        """The general model's answers that count as evidence against a language."""
        tag, script = answer_for(lang.tag), scripts.script_of(lang)
        rivals = (self._written_in[script] | set(_also_written(script))) - {lang.base}
        rivals -= words.kin(tag)
        for specialist in self._specialists:
            if tag in specialist.tags:
                rivals -= specialist.tags
        if tag in self._model.tags and tag not in table("words")["unreliable"]:
            return rivals
        # A model takes a language that it does not know for a neighbour, and often with confidence.
        distant = {r.tag for r in map(language, rivals) if r.bridge and r.group != lang.group}
        return rivals & {*table("words")["ubiquitous"], *(distant if lang.group else ())}


@cache
def load(options: IdentifyOptions) -> Identifier:
    """The identifier with these models, once for each process."""
    model = Cld2() if options.model == CLD2 else Classifier(options.model, _GENERAL)
    return Identifier(model, [Classifier(name, _SPECIALIST) for name in options.specialists])


def _readable(texts: pl.Series, script: str) -> pl.Series:
    return texts if script == scripts.LATIN else scripts.without_latin(texts)


def _also_written(script: str) -> dict[str, str]:
    tags = table("scripts")["also_written"]
    return {tag.partition("-")[0]: tag for tag in tags if tag.endswith(f"-{script}")}


def _filled_by_words(given: list[str], texts: pl.Series, tags: set[str]) -> pl.Series:
    """Fill a model's undetermined answers by looking for each language's commonest words."""
    answers = pl.Series(given, dtype=pl.String)
    for tag in sorted(tags & table("words")["common"].keys()):
        if len(rows := (answers == UNDETERMINED).arg_true()):
            answers.scatter(rows.filter(words.confirmed(texts.gather(rows), tag)), tag)
    return answers
