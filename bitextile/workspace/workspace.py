"""A workspace: a folder with a bitextile.toml. Its parts are opened when they are first used."""

import os
from collections.abc import Sequence
from functools import cached_property
from itertools import combinations, filterfalse
from pathlib import Path
from typing import Any

import polars as pl

from bitextile.engine.cache import Cache
from bitextile.engine.scores import readable
from bitextile.errors import InputError
from bitextile.storage.annotations import DONE, Log, Row
from bitextile.storage.holdouts import Remembered
from bitextile.storage.rounds import Rounds
from bitextile.storage.versions import Versions
from bitextile.tasks.align.statistical import divided
from bitextile.text.languages import (
    Language,
    LanguagePair,
    canonical,
    named_pair,
)
from bitextile.text.words import require_segmenter
from bitextile.workspace.config import (
    FILE,
    Config,
    read_toml,
    validated,
)
from bitextile.workspace.holdouts import Holdouts
from bitextile.workspace.inputs import (
    OWN,
)
from bitextile.workspace.models import Models
from bitextile.workspace.plan import BridgePlan
from bitextile.workspace.select_options import SelectOptions
from bitextile.workspace.sources import Sources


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

    @cached_property
    def config(self) -> Config:
        return validated(Config, read_toml(self.file), self.file)

    @cached_property
    def sources(self) -> Sources:
        return Sources(self.root, self.config)

    @property
    def languages(self) -> list[Language]:
        return self.sources.languages

    @cached_property
    def models(self) -> Models:
        return Models(self.config, self.cache, self.root)

    @cached_property
    def plan(self) -> BridgePlan:
        return BridgePlan(list(self.sources.texts), self.config.plan)

    @cached_property
    def holdouts(self) -> Holdouts:
        files = self.sources.test_sets(read=self.versions.sources())
        return Holdouts(files, Remembered(self.root), self.versions, self.config.language)

    @cached_property
    def annotated(self) -> dict[LanguagePair, list[Row]]:
        """The items that people have translated or judged, as they were when first asked for."""
        items: dict[LanguagePair, list[Row]] = {}
        pairs = {frozenset((a.tag, b.tag)): (a, b) for a, b in combinations(self.languages, 2)}
        for item in self.log.items():
            langs = pairs.get(frozenset(canonical(item[side]) for side in ("src_lang", "tgt_lang")))
            if langs and item["action"] in DONE:
                items.setdefault(langs, []).append({k: v for k, v in item.items() if k != "typed"})
        return items

    @property
    def pairs(self) -> list[LanguagePair]:
        """The language pairs that have given, mined or human pairs."""
        wanted = {*self.plan.hub_pairs, *self.sources.bitexts, *self.annotated}
        return [langs for langs in combinations(self.languages, 2) if langs in wanted]

    @property
    def directions(self) -> list[LanguagePair]:
        """Each of `pairs`, both ways round."""
        return [direction for langs in self.pairs for direction in (langs, langs[::-1])]

    @property
    def synthetic(self) -> dict[LanguagePair, Path]:
        """The back-translations that a refresh publishes, by the direction that they train."""
        adopted = self.rounds.adopted().items()
        files = ((named_pair("-".join(codes), self.directions), file) for codes, file in adopted)
        return {direction: file for direction, file in files if direction}

    def direction(self, codes: Sequence[str]) -> LanguagePair:
        src, tgt = self.sources.listed(codes)
        return src, tgt

    def select_options(self, given: dict[str, Any]) -> SelectOptions:
        return validated(SelectOptions, self.config.select.model_dump() | given, "options")

    def check(self, *, pairs: bool = True) -> None:
        """Raise what is wrong with the configuration or its paths, before any work is done."""
        models, _ = self.models, (self.sources.roles, self.models.rules)
        models.calibrations.check(self.pairs)
        for lang in self.plan.embedded:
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

    def refuse_as_output(self, path: Path) -> None:
        """Raise if writing there would change what Bitextile keeps, or one of the sources."""
        place, root = path.resolve(), self.root.resolve()
        if any(place.is_relative_to(root / name) for name in OWN):
            raise InputError(f"{path} is where Bitextile keeps its own files. Name another place.")
        names = [str(place), os.path.relpath(place, root)]
        if any(map(self.sources.expects, names)):
            raise InputError(f"{path} is, or would become, a source. Name another place.")
