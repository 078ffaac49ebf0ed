"""What an export reads: a version's pairs and, for some views, monolingual text."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import polars as pl

from bitextile.corpus.export.options import ExportOptions, parse_options
from bitextile.corpus.export.selection import Direction
from bitextile.corpus.pool import Pool
from bitextile.progress import note
from bitextile.storage.version import Version
from bitextile.tasks.views import mixture
from bitextile.tasks.views.registry import VIEWS
from bitextile.text.languages import UNDETERMINED, Language, pair_name
from bitextile.workspace.held_out import cleared
from bitextile.workspace.inputs import Input
from bitextile.workspace.workspace import Workspace

Source = Direction | Language
"""A direction's pairs, or a language's monolingual text."""


@dataclass(frozen=True)
class Sources:
    options: ExportOptions
    version: Version
    directions: Sequence[Direction]
    monolingual: Mapping[Language, Sequence[Input]]
    """The files of each language whose text is exported too."""
    pool: Pool

    @classmethod
    def of(cls, workspace: Workspace, keywords: Mapping[str, Any]) -> Self:
        options = parse_options(keywords)
        version = cleared(
            workspace.versions.open(options.version), workspace.holdouts, workspace.cache
        )
        if version.without:
            note(
                f"Leaving out {len(version.without):,} of the pairs of {version.name}, whose "
                "sentences have been held out since it was published."
            )
        directions, view = options.directions(version), VIEWS.get(options.view or "")
        if view and not view.on_pairs:  # Both directions would give the same texts.
            directions = list({frozenset(d.langs): d for d in directions}.values())
        monolingual = {}
        # Monolingual text has no origin or score, so an option on those leaves it out.
        if view and view.on_texts and not (options.origin or options.minimums):
            tags = {lang.tag for direction in directions for lang in direction.langs}
            for lang, files in workspace.sources.texts.items():
                if lang != UNDETERMINED and (lang.tag in tags or not options.direction):
                    monolingual[lang] = files
        return cls(options, version, directions, monolingual, Pool(workspace, version))

    @property
    def all(self) -> list[Source]:
        return [*self.directions, *self.monolingual]

    @property
    def paired_languages(self) -> list[Language]:
        return list(
            dict.fromkeys(lang for direction in self.directions for lang in direction.langs)
        )

    @property
    def languages(self) -> list[Language]:
        return list(dict.fromkeys([*self.paired_languages, *self.monolingual]))

    def read(self, source: Source, split: str) -> Iterator[pl.DataFrame]:
        if isinstance(source, Direction):
            yield from self.options.rows(source, split)
        elif split == "train":
            for rows in self.pool.lines(source, self._paired_keys):
                yield rows.filter(self.options.condition())

    def texts(self, lang: Language, split: str) -> Iterator[pl.DataFrame]:
        """Yield the `id` and `text` of everything in one language, from pairs or not."""
        yield pl.DataFrame(schema={"id": pl.String, "text": pl.String})
        for source in self.all:
            for column in (name for name, other in columns_of(source).items() if other == lang):
                yield from (rows.select("id", text=column) for rows in self.read(source, split))

    @cached_property
    def sizes(self) -> dict[str, int]:
        """The number of training rows from each source. Some views make one of each side."""
        by_side = self.options.view and not VIEWS[self.options.view].on_pairs

        def size(source: Source) -> int:
            rows = sum(map(len, self.read(source, "train")))
            return rows * len(columns_of(source)) if by_side else rows

        return {source_name(source): size(source) for source in self.all}

    def temperature(self, epoch: int) -> float:
        return mixture.warmed(self.options.temperature or 1, epoch, self.options.warm_up)

    def rates(self, epoch: int) -> dict[str, float]:
        """How often each source's rows are repeated in an epoch. Empty without a temperature."""
        if not self.options.temperature:
            return {}
        return mixture.rates(self.sizes, self.temperature(epoch))

    @cached_property
    def _paired_keys(self) -> pl.Series:
        return self.pool.paired(direction.langs for direction in self.directions)


def columns_of(source: Source) -> dict[str, Language]:
    """The text columns of a source's rows, each with its language."""
    if isinstance(source, Direction):
        return {"src": source.langs[0], "tgt": source.langs[1]}
    return {"text": source}


def source_name(source: Source) -> str:
    return pair_name(source.langs) if isinstance(source, Direction) else source.code
