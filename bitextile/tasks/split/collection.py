"""Collections of texts to search for held-out passages, and what a search keeps for the next."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Self

import polars as pl

from bitextile.tasks.split.letters import with_letters
from bitextile.text.keys import format_1_key

FREQUENCIES = pl.Schema({"hash": pl.UInt64(), "frequency": pl.Int64()})
QUERIES = pl.Schema({"query": pl.UInt64(), "template": pl.Boolean()})
HITS = pl.Schema(
    {
        "query": pl.UInt64(),
        "part": pl.UInt64(),
        "row": pl.UInt32(),
        "text_key": pl.UInt64(),
        "size": pl.UInt32(),
        "how": pl.UInt8(),
        "place": pl.UInt32(),
    }
)


@dataclass(frozen=True)
class TextPart:
    """A piece of a collection that fits in memory."""

    name: int
    """A hash of its texts, which no other part of the collection has."""
    start: int
    """The collection's number for its row 0."""
    size: int
    """How many texts it has."""
    read: Callable[[Sequence[str]], pl.DataFrame]
    """Gives some of the columns of `searchable`."""


@dataclass
class Findings:
    """What searches have found out about one state of a collection."""

    parts: Sequence[TextPart] = ()
    frequencies: pl.DataFrame = field(default_factory=FREQUENCIES.to_frame)
    """How often each tile occurs."""
    queries: pl.DataFrame = field(default_factory=QUERIES.to_frame)
    """The passages that were looked for, each with the tiles that it was looked for by."""
    hits: pl.DataFrame = field(default_factory=HITS.to_frame)


class Collection:
    """Cleaned texts to search. Several may have one `row`, as the sides of a pair do."""

    def __init__(self, parts: Sequence[TextPart], earlier: Findings | None = None) -> None:
        self.parts = parts
        self.earlier = earlier or Findings()
        """From when the collection had other parts. A search repeats none of that work."""
        self.findings = Findings(parts)
        """From the searches so far."""

    @classmethod
    def of(cls, texts: pl.DataFrame) -> Self:
        """From a frame in memory, with `row` and `text`."""
        rows = searchable(texts)
        return cls([TextPart(0, 0, len(rows), lambda columns: rows.select(columns))])

    def changes(self) -> Iterator[tuple[Findings, list[TextPart], list[TextPart]]]:
        """What a search may start from, best first, with the parts added and removed since.

        The last has no parts and no findings, so that everything is left to do.
        """
        now = {part.name for part in self.parts}
        for before in (self.findings, self.earlier):
            then = {part.name for part in before.parts}
            added = [part for part in self.parts if part.name not in then]
            removed = [part for part in before.parts if part.name not in now]
            if len(added) + len(removed) < len(self.parts):
                yield before, added, removed
        yield Findings(), list(self.parts), []

    def learn(self, new: Findings) -> None:
        """Add to `findings`, for later searches."""
        known = self.findings
        known.frequencies = pl.concat([known.frequencies, new.frequencies]).unique("hash")
        hits = new.hits.join(known.queries, on="query", how="anti")
        known.hits = pl.concat([known.hits, hits])
        known.queries = pl.concat([known.queries, new.queries]).unique("query")

    def take(self, rows: pl.Series) -> pl.DataFrame:
        """The `row`, `text` and `lang` of some rows' texts, and whether their pair is `doubted`."""
        texts = self.parts[0].read(("row", "text", "lang"))
        return texts.filter(pl.col("row").is_in(rows.implode())).with_columns(doubted=False)

    def format_1_keys(self, part: TextPart) -> pl.Series:
        return part.read(["text"]).select(format_1_key(pl.col("text"))).to_series()


def searchable(texts: pl.DataFrame) -> pl.DataFrame:
    """Add each `text`'s `text_key`, and its `letters`, of which it has `size`."""
    return with_letters(texts).rename({"key": "text_key", "length": "size"})
