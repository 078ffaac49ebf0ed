"""What an export reads: a version's pairs, and for some views the workspace's text."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from bitextile.corpus.export.options import ExportOptions
from bitextile.corpus.export.selection import Direction
from bitextile.corpus.pool import Pool
from bitextile.storage.version import Version
from bitextile.tasks.views import mixture
from bitextile.tasks.views.registry import VIEWS
from bitextile.text.languages import Language, pair_name
from bitextile.workspace.workspace import Workspace

Source = Direction | Language
"""A direction's pairs, or a language's monolingual text."""


@dataclass(frozen=True)
class Sources:
    workspace: Workspace
    version: Version
    options: ExportOptions

    @cached_property
    def ways(self) -> list[Direction]:
        ways = self.options.directions(self.version)
        if not self._by_sides:
            return ways
        return list({frozenset(way.langs): way for way in ways}.values())

    @property
    def _by_sides(self) -> bool:
        """Whether the view takes each side of a pair as a text of its own."""
        return self.options.view is not None and not VIEWS[self.options.view].on_pairs

    @cached_property
    def languages(self) -> list[Language]:
        return list(dict.fromkeys(lang for way in self.ways for lang in way.langs))

    @cached_property
    def all(self) -> list[Source]:
        """Monolingual text has no origin or score, so options on those leave it out."""
        options = self.options
        on_pairs = options.origin or any(v is not None for k, v in options if k.startswith("min_"))
        if not (options.view and VIEWS[options.view].on_texts) or on_pairs:
            return [*self.ways]
        tags = {lang.tag for lang in self.languages}
        texts = (lang for lang in self.workspace.languages if lang in self.workspace.texts)
        return [*self.ways, *(lang for lang in texts if lang.tag in tags or not options.direction)]

    @property
    def all_languages(self) -> list[Language]:
        alone = (source for source in self.all if isinstance(source, Language))
        return list(dict.fromkeys([*self.languages, *alone]))

    def read(self, source: Source, split: str) -> Iterator[pl.DataFrame]:
        if isinstance(source, Direction):
            yield from self.options.rows(source, split)
        elif split == "train":
            for rows in self._pool.lines(source, self._paired):
                yield rows.filter(self.options.wanted())

    def texts(self, lang: Language, split: str) -> Iterator[pl.DataFrame]:
        """The `id` and `text` of all that is in one language."""
        yield pl.DataFrame(schema={"id": pl.String, "text": pl.String})
        for source in self.all:
            for side in (side for side, own in sides_of(source).items() if own == lang):
                yield from (rows.select("id", text=side) for rows in self.read(source, split))

    @cached_property
    def sizes(self) -> dict[str, int]:
        """The training rows that each source gives."""

        def size(source: Source) -> int:
            each = len(sides_of(source)) if self._by_sides else 1
            return each * sum(map(len, self.read(source, "train")))

        return {source_name(source): size(source) for source in self.all}

    def temperature(self, epoch: int) -> float:
        return mixture.warmed(self.options.temperature or 1, epoch, self.options.warm_up)

    def rates(self, epoch: int) -> dict[str, float]:
        return (
            mixture.rates(self.sizes, self.temperature(epoch)) if self.options.temperature else {}
        )

    @cached_property
    def _pool(self) -> Pool:
        return Pool(self.workspace, self.version)

    @cached_property
    def _paired(self) -> pl.Series:
        return self._pool.paired(way.langs for way in self.ways)


def sides_of(source: Source) -> dict[str, Language]:
    if isinstance(source, Direction):
        return {"src": source.langs[0], "tgt": source.langs[1]}
    return {"text": source}


def source_name(source: Source) -> str:
    return pair_name(source.langs) if isinstance(source, Direction) else source.code
