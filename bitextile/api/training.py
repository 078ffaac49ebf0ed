"""Training a translator on files."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from bitextile.api.job import Job, Pairs, Texts
from bitextile.api.outputs import check_new_folder
from bitextile.api.pairs import drafts
from bitextile.backtranslation import training
from bitextile.backtranslation.recipe import Recipe
from bitextile.errors import InputError
from bitextile.models import translate as translators
from bitextile.progress import note
from bitextile.schemas.tables import PASSED
from bitextile.tasks.split.held_out import HeldOut, texts_of
from bitextile.text.languages import UNDETERMINED, Language, LanguagePair
from bitextile.training.material import Material
from bitextile.training.presets import TrainingOptions


@dataclass(frozen=True)
class Request:
    """What `train` is given beside its pairs."""

    objective: str = Recipe.objective
    init: str | None = None
    teacher: str | None = None
    word_vectors: Sequence[Texts] = ()
    text: Mapping[str, Texts] = field(default_factory=dict)
    """For pre-training, by language."""
    mix: Mapping[tuple[str, str], Pairs] = field(default_factory=dict)
    """Other directions' pairs."""

    def check(self, options: TrainingOptions) -> None:
        from bitextile.training.objectives import OBJECTIVES

        names = [name for name in OBJECTIVES if name != "expert"]
        if self.objective not in names:
            raise InputError(f"{self.objective} is no objective. Name one of: {', '.join(names)}.")
        pretrains, rewards = OBJECTIVES[self.objective].PRETRAINS, self.objective == "qe-reward"
        mistakes = {
            "A parent model brings its own size and embeddings. Name one or the other.": self.init
            and (self.word_vectors or options.size),
            "qe-reward improves a trained model. Name it with --init.": rewards and not self.init,
            "qe-reward works on one direction, so it takes no --mix.": rewards and self.mix,
            "Only pre-training reads --text. Name an objective such as mbart.": self.text
            and not pretrains,
            "mrasp learns from pairs alone, so it takes no --text.": self.text
            and self.objective == "mrasp",
            "Pre-training takes no --teacher.": self.teacher and pretrains,
            "Pre-training learns its own embeddings. Name its text with --text.": self.word_vectors
            and pretrains,
        }
        for message in (message for message, made in mistakes.items() if made):
            raise InputError(message)


def train(
    job: Job,
    pairs: Pairs,
    dev: Pairs,
    codes: Sequence[str],
    output: Path,
    request: Request,
    options: TrainingOptions,
) -> training.Trained:
    langs = job.pair(codes)
    check_new_folder(output)
    request.check(options)
    if request.objective == "qe-reward" and request.init:
        translators.load(request.init, langs)  # It must translate this direction already.
    judge = job.models.scorer.judge(langs) if request.objective == "qe-reward" else None
    known = {lang.tag: lang for lang in langs}

    def spelled(lang: Language) -> Language:
        return known.setdefault(lang.tag, lang)

    ways = [langs, *((spelled(a), spelled(b)) for a, b in map(job.pair, request.mix))]
    if len(set(ways)) < len(ways):
        raise InputError("A direction is named twice. Put its pairs in one file.")
    dev_pairs = usable(job, dev, langs, "dev")
    held = HeldOut().plus(texts_of(dev_pairs.with_columns(role=pl.lit("dev"))))
    rows = {langs: _apart(usable(job, pairs, langs, "training"), held)}
    for way, own in zip(ways[1:], request.mix.values(), strict=True):
        mixed = usable(job, own, way, "training")
        rows[way] = mixed.filter(~held.holding(mixed["src"], mixed["tgt"]))
    texts = {}
    for code, text in request.text.items():
        lines = _lines(job, text, lang := spelled(job.language(code)))
        texts[lang] = lines.filter(~held.holding(lines))
    expected = max(map(len, texts.values()), default=0)
    if request.word_vectors:
        lines = pl.concat(_lines(job, own, UNDETERMINED) for own in request.word_vectors)
        texts[UNDETERMINED] = lines.filter(~held.holding(lines))
    recipe = Recipe(
        request.objective, request.init, request.teacher, bool(request.word_vectors), expected
    )
    return training.train(Material(rows, texts, judge), dev_pairs, output, options, recipe)


def usable(job: Job, pairs: Pairs, langs: LanguagePair, role: str) -> pl.DataFrame:
    rows = pl.concat(
        own.select("src", "tgt", "src_lang", "tgt_lang", usable=PASSED)
        for own in drafts(job, pairs, langs)
    )
    if (found := rows.filter("usable")).is_empty():
        raise InputError(f"There are no {role} pairs. Check that both sides have text.")
    if len(found) < len(rows):
        note(f"Left out {len(rows) - len(found):,} {role} pairs that are empty or malformed.")
    return found


def _apart(rows: pl.DataFrame, held: HeldOut) -> pl.DataFrame:
    """Training on dev pairs would hide the point where the model starts to learn by heart."""
    apart = rows.filter(~held.holding(rows["src"], rows["tgt"]))
    if not 0 < len(apart) < len(rows):
        return rows
    note(f"Left out {len(rows) - len(apart):,} training pairs whose sentences are in the dev set.")
    return apart


def _lines(job: Job, texts: Texts, lang: Language) -> pl.Series:
    lines = pl.concat(job.cleaned(texts, lang))
    if (lines := lines.filter(lines != "")).is_empty():
        raise InputError("A file of monolingual text is empty. Leave it out, or name another.")
    return lines
