"""A workspace, opened: its configuration checked, and its files found."""

import os
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import combinations, filterfalse
from pathlib import Path
from typing import Any

import polars as pl

from bitextile.engine.cache import Cache
from bitextile.engine.scores import readable
from bitextile.errors import InputError
from bitextile.formats.rows import ReadOptions
from bitextile.storage.annotations import DONE, Log, Row
from bitextile.storage.holdouts import Remembered
from bitextile.storage.rounds import Rounds
from bitextile.storage.versions import Versions
from bitextile.tasks.align.statistical import divided
from bitextile.tasks.mine.plan import Direction, plan
from bitextile.text.languages import (
    UNDETERMINED,
    Language,
    LanguagePair,
    canonical,
    distinct,
    language,
    named_pair,
)
from bitextile.text.words import require_segmenter
from bitextile.workspace.config import (
    FILE,
    BitextSource,
    Config,
    HoldoutSource,
    Source,
    read_toml,
    validated,
)
from bitextile.workspace.inputs import OWN, Input, has_files, matches, without_misread, would_match
from bitextile.workspace.models import Models
from bitextile.workspace.select_options import SelectOptions


class Workspace:
    def __init__(self, root: str | Path) -> None:
        self.root = Path(root)
        self.file = self.root / FILE
        if not self.file.is_file():
            raise InputError(
                f"There is no {FILE} in {self.root.resolve()}.\n"
                "Name a workspace with -C, or make one with: bitextile init DIR"
            )
        self.versions = Versions(self.root / "corpus")
        self.cache = Cache(self.root / "cache")
        self.rounds = Rounds(self.root / "rounds")
        self.log = Log(self.root / "annotations")
        self.remembered = Remembered(self.root)

    @cached_property
    def config(self) -> Config:
        return validated(Config, read_toml(self.file), self.file)

    @cached_property
    def languages(self) -> list[Language]:
        return distinct(self.config.languages, self.config.language)

    @cached_property
    def models(self) -> Models:
        return Models(self.config, self.cache, self.root)

    @cached_property
    def texts(self) -> dict[Language, list[Input]]:
        """The monolingual files of each language that has any.

        Files of no declared language belong to every one, and to UNDETERMINED for what is left.
        """
        found = self._inputs(
            (s, s.path, self._listed([s.lang] if s.lang else [])) for s in self.config.text
        )
        texts = {
            lang: [i for i in found if i.langs in ((), (lang,))]
            for lang in (*self.languages, UNDETERMINED)
        }
        return {lang: inputs for lang, inputs in texts.items() if inputs}

    @cached_property
    def bitexts(self) -> dict[LanguagePair, list[Input]]:
        """The given files of each language pair that has any, in the order of `languages`."""
        bitexts: dict[LanguagePair, list[Input]] = {}
        for found in self._inputs((s, s.path, self._listed(s.langs)) for s in self.config.bitext):
            src, tgt = sorted(found.langs, key=self.languages.index)
            bitexts.setdefault((src, tgt), []).append(found)
        return bitexts

    @cached_property
    def holdouts(self) -> list[Input]:
        return self._test_sets(self.config.holdout)

    @cached_property
    def test_sets(self) -> list[Input]:
        """The holdouts, and the user's own dev and test sets, for work that needs no other source.

        One that a refresh has read may have gone since, for its sentences are remembered.
        """
        sources: list[HoldoutSource | BitextSource] = [*self.config.holdout]
        sources += [own for own in self.config.bitext if own.split]
        return self._test_sets(own for own in sources if not self._has_gone(own))

    @property
    def lost_holdouts(self) -> list[str]:
        """The paths of the holdouts that a refresh has read, and that have gone since."""
        return [source.path for source in self.config.holdout if self._has_gone(source)]

    @property
    def inputs(self) -> dict[Input, str]:
        """Every input, with its role."""
        roles = {
            "text": self.texts.values(),
            "bitext": self.bitexts.values(),
            "holdout": [self.holdouts],
        }
        return {found: role for role, groups in roles.items() for own in groups for found in own}

    @cached_property
    def plan(self) -> list[Direction]:
        """The plan for the languages that have text which the encoder can read."""
        return plan([lang for lang in self.texts if lang.encoded], self.config.plan)

    @cached_property
    def mined(self) -> list[LanguagePair]:
        return [direction.langs for direction in self.plan if direction.why]

    @property
    def unreadable(self) -> list[Language]:
        """The languages that have text in a script which the encoder cannot read."""
        return [lang for lang in self.languages if lang in self.texts and not lang.encoded]

    @property
    def embedded(self) -> list[Language]:
        return [lang for lang in self.texts if any(lang in langs for langs in self.mined)]

    @cached_property
    def annotated(self) -> dict[LanguagePair, list[Row]]:
        """The items that people have translated or judged, as they stand when a run begins."""
        found: dict[LanguagePair, list[Row]] = {}
        pairs = {frozenset((a.tag, b.tag)): (a, b) for a, b in combinations(self.languages, 2)}
        for item in self.log.items():
            langs = pairs.get(frozenset(canonical(item[side]) for side in ("src_lang", "tgt_lang")))
            if langs and item["action"] in DONE:
                found.setdefault(langs, []).append({k: v for k, v in item.items() if k != "typed"})
        return found

    def direction(self, codes: Sequence[str]) -> LanguagePair:
        src, tgt = self._listed(codes)
        return src, tgt

    def select_options(self, given: dict[str, Any]) -> SelectOptions:
        return validated(SelectOptions, self.config.select.model_dump() | given, "options")

    @property
    def pairs(self) -> list[LanguagePair]:
        """The language pairs that have given, mined or human pairs."""
        wanted = {*self.hub_pairs, *self.bitexts, *self.annotated}
        return [langs for langs in combinations(self.languages, 2) if langs in wanted]

    @property
    def directions(self) -> list[LanguagePair]:
        """Both directions of each of those."""
        return [way for langs in self.pairs for way in (langs, langs[::-1])]

    @cached_property
    def hub_pairs(self) -> dict[LanguagePair, list[LanguagePair]]:
        """Each direction that is mined or bridged, with the two mined ones of each hub between."""
        plan, order = self.config.plan, self.languages.index
        hubs = [
            h for h in self.embedded if plan.through_hubs and h.tag in map(canonical, plan.hubs)
        ]
        legs = {
            direction: [
                (hub, lang) if order(hub) < order(lang) else (lang, hub)
                for hub in hubs
                if hub not in direction.langs
                for lang in direction.langs
            ]
            for direction in self.plan
        }
        return {direction.langs: own for direction, own in legs.items() if own or direction.why}

    @property
    def synthetic(self) -> dict[LanguagePair, Path]:
        """The back-translations that a refresh publishes, by the direction that they train."""
        found = (
            (named_pair("-".join(codes), self.directions), file)
            for codes, file in self.rounds.adopted().items()
        )
        return {way: file for way, file in found if way}

    def check(self, *, pairs: bool = True) -> None:
        """Raise what is wrong with the configuration or its paths, before any work is done."""
        models, _ = self.models, (self.texts, self.bitexts, self.holdouts, self.models.rules)
        models.calibrations.check(self.pairs)
        for lang in self.embedded:
            models.vectors(lang)
        for name in filter(None, models.estimators):
            if not named_pair(name, self.directions):
                raise InputError(
                    f"{self.file}: scoring.estimator.{name} is none of its directions."
                )
        _ = [named.cache_key for langs in self.directions if (named := models.scorer(langs).named)]
        for langs in filterfalse(readable, self.pairs):  # The aligner may need a library for words.
            divided(pl.DataFrame(schema={"src": pl.String, "tgt": pl.String}), langs)
        for lang, _tgt in (*self.pairs, *self.synthetic) if self.config.scoring.best_words else ():
            require_segmenter(lang)
        if unused := self.config.rules.unused(self.pairs):
            raise InputError(f"{self.file}: rules.pair.{unused[0]} is none of its language pairs.")
        if pairs and not self.pairs:
            raise InputError(
                f"{self.file} has nothing to make pairs from.\n"
                "Add a [[bitext]] source, or [[text]] sources in two languages that can be mined."
            )

    def expects(self, name: str) -> bool:
        """Whether a file of this name would be a source, if it were there."""
        sources = [*self.config.text, *self.config.bitext, *self.config.holdout]
        return any(would_match(source.path, name) for source in sources)

    def refuse_as_output(self, path: Path) -> None:
        """Raise if writing there would change what Bitextile keeps, or one of the sources."""
        place, root = path.resolve(), self.root.resolve()
        if any(place.is_relative_to(root / name) for name in OWN):
            raise InputError(f"{path} is where Bitextile keeps its own files. Name another place.")
        names = [str(place), os.path.relpath(place, root)]
        if any(map(self.expects, names)):
            raise InputError(f"{path} is, or would become, a source. Name another place.")

    def _has_gone(self, source: Source) -> bool:
        read = [name for name in self.versions.sources() if would_match(source.path, name)]
        return bool(read) and not has_files(self.root, source.path)

    def _test_sets(self, sources: Iterable[HoldoutSource | BitextSource]) -> list[Input]:
        def langs(source: HoldoutSource | BitextSource) -> list[Language]:
            codes = source.langs or [getattr(source, "lang", "")]
            return [language(code, self.config.language) for code in codes]

        return self._inputs((source, source.path, langs(source)) for source in sources)

    def _listed(self, codes: Sequence[str]) -> list[Language]:
        listed = {lang.tag: lang for lang in self.languages}
        for code in codes:
            if canonical(code) not in listed:
                raise InputError(f"{self.file}: {code} is not among its `languages`. Add it there.")
        return [listed[lang.tag] for lang in distinct(codes)]

    def _inputs(
        self, sources: Iterable[tuple[Source, str | tuple[str, str], list[Language]]]
    ) -> list[Input]:
        """Sorted, so that the order of the sources changes nothing."""
        inputs = []
        for source, patterns, langs in sources:
            options = ReadOptions(**source.model_dump(include=set(ReadOptions.model_fields)))
            trusted, split = False, None
            if isinstance(source, BitextSource):
                split = source.split
                trusted = bool(split) if source.trusted is None else source.trusted
            declared = (
                source.domain,
                source.licence,
                trusted,
                split,
                getattr(source, "documents", None),
            )
            inputs += [
                Input(self.root, names, tuple(langs), options, *declared)
                for names in matches(self.root, patterns)
            ]
        return sorted(without_misread(inputs), key=lambda found: (found.names, repr(found)))
