"""Comparing the texts of one part of a collection with held-out passages."""

from itertools import accumulate, starmap

import polars as pl

from bitextile.schemas.tables import conform
from bitextile.tasks.split.collection import HITS, TextPart
from bitextile.tasks.split.members import FORMULA
from bitextile.tasks.split.passages import LEAD_IN, LONG
from bitextile.tasks.split.rewording import UNSPACED, first_change, skeletons, units
from bitextile.tasks.split.tiles import Tiles
from bitextile.text.keys import key, skeleton

SAME, LED_IN, INSIDE, NEAR = range(4)
"""How a text matches a passage: as it is, after a lead-in, among other words, or nearly."""

# A text has a `size` and a passage a `length`, both in letters of English.
NEAR_INSIDE_FROM = (
    48  # A shorter passage is not told with a word changed and other words around it.
)
_size, _length = pl.col("size"), pl.col("length")
_NEAR_FROM = 16  # A shorter line with a word changed is another line.
_IN_CLAUSE_FROM = 24  # A shorter passage turns up inside a clause by chance.
_CHANGES = 1 + _length // 120  # The words that may differ.
_LONG_WORD = 18
_MOST = 0.6  # A text that is this much of a passage gives it away.
_COMPARED_AT_ONCE = 50_000
# It ends at a mark, and at a space in a script that writes none between words.
_CLAUSE = rf"(?:[^\p{{P}}\p{{S}}\p{{No}} ]|[་༌]|\b['’-]\b| [\w--[{UNSPACED}\p{{Tibetan}}]])+"


def templates(hits: pl.DataFrame) -> pl.Series:
    """The queries whose passage many texts depart from in one and the same place."""
    places = hits.drop_nulls("place").group_by("query", "place").agg(pl.n_unique("text_key"))
    return places.filter(pl.col("text_key") >= FORMULA)["query"].unique()


class Comparison:
    """Finds the `HITS` of some queries, a part at a time."""

    def __init__(
        self, queries: pl.DataFrame, sought: pl.DataFrame, tiles: Tiles, hits: pl.DataFrame
    ) -> None:
        """`sought` has the passages that `tiles` numbers, and `hits` what other parts have given."""
        self._queries, self._sought, self._tiles = queries["key", "query"], sought, tiles
        self._rewordings = hits.drop_nulls("place")["query", "place", "text_key"]

    def hits(self, part: TextPart) -> pl.DataFrame:
        texts = part.read(("row", "text_key", "size", "letters", "text"))
        likely = self._likely(texts)
        holds = pl.col("letters").bin.contains(pl.col("passage_letters"))
        is_most = pl.col("passage_letters").bin.contains(pl.col("letters")) & pl.col("shortened")
        reworded = likely.filter("reworded").filter(~holds, ~is_most)
        holding = likely.filter(holds)
        # A short passage has too few tiles to be found by them.
        led_in = pl.concat([texts.filter(_size < 3 * LONG), holding[texts.columns]])
        led_in = led_in.filter(pl.col("text").str.contains(LEAD_IN))
        matched = [
            (SAME, texts.with_columns(key="text_key")),
            (LED_IN, led_in.with_columns(key=key(pl.col("text").str.replace(LEAD_IN, "")))),
            (INSIDE, _standing_apart(holding)),
            (NEAR, likely.filter(is_most)),
            *((NEAR, self._near(rows)) for rows in reworded.iter_slices(_COMPARED_AT_ONCE)),
        ]
        name = pl.lit(part.name, pl.UInt64)
        return pl.concat(
            conform(rows.join(self._queries, on="key").with_columns(how=how, part=name), HITS)
            for how, rows in matched
        ).unique()

    def _likely(self, texts: pl.DataFrame) -> pl.DataFrame:
        """Texts beside the passages that they may hold, be `shortened` from or be `reworded` from."""
        shared = self._tiles.shared(texts["letters"])
        shared = shared.with_columns(
            size=texts["size"].gather(shared["text"]).cast(pl.Int64),
            length=self._sought["length"].gather(shared["passage"]).cast(pl.Int64),
        )
        found, lacking = pl.col("found"), pl.col("lacking")
        as_long = (_size - _length).abs() <= _LONG_WORD
        longer = (_size > _length) & (_length >= NEAR_INSIDE_FROM) & (found > 1)
        shorter = _size.is_between(_MOST * _length, _length - 1) & (_size >= LONG)
        telling = (_length >= _NEAR_FROM) & (found + lacking > 1)
        shared = shared.with_columns(
            reworded=telling & (as_long | longer) & (lacking <= 1 + 2 * _CHANGES),
            shortened=telling & shorter & (lacking <= 2 + (_length - _size) // 12),
        ).filter((lacking == 0) | pl.col("reworded") | pl.col("shortened"))
        likely = texts[shared["text"]].hstack(self._sought[shared["passage"]])
        likely = likely.hstack(shared["reworded", "shortened"])
        return likely.filter(pl.col("key") != pl.col("text_key"))

    def _near(self, likely: pl.DataFrame) -> pl.DataFrame:
        """Those of some texts that hold their passage but for a word or two, and at what `place`.

        Comparing is slow, so it stops for a passage that has turned out to be a template.
        """
        open_ = self._queries.filter(~pl.col("query").is_in(templates(self._rewordings).implode()))
        likely = _with_most_letters(likely.join(open_, on="key"))
        texts = pl.concat([likely["text"], likely["passage"]]).unique().to_frame()
        divided = dict(texts.with_columns(units=units(pl.col("text"))).iter_rows())
        places = [
            first_change(divided[passage], divided[text], changes, width)
            for passage, text, changes, width in likely.select(
                "passage", "text", _CHANGES, "width"
            ).iter_rows()
        ]
        place = pl.Series(places, dtype=pl.UInt32) // likely["width"].cast(pl.UInt32)
        near = likely.with_columns(place=place).drop_nulls("place")
        self._rewordings = pl.concat([self._rewordings, near[self._rewordings.columns]])
        return near.drop("query")


def _with_most_letters(likely: pl.DataFrame) -> pl.DataFrame:
    """A quick sieve before words are compared: a changed word spoils few stretches of six letters."""
    stretches = likely.select("letters", "passage_letters", at=pl.int_ranges(0, _length, 6))
    stretch = pl.col("passage_letters").bin.slice(pl.col("at"), 6)
    lacking = (
        stretches.with_row_index("pair")
        .explode("at")
        .group_by("pair", maintain_order=True)
        .agg(lacking=(~pl.col("letters").bin.contains(stretch)).sum())
    )
    return likely.filter(pl.lit(lacking["lacking"]) <= 1 + 3 * _CHANGES)


def _standing_apart(holding: pl.DataFrame) -> pl.DataFrame:
    """Those of the texts that hold a passage where it is long, or stands between marks."""
    short = holding.filter(_length < _IN_CLAUSE_FROM)
    rows = short.select(
        skeletons(pl.col("text").str.extract_all(_CLAUSE)), skeleton(pl.col("passage"))
    )

    def is_apart(clauses: list[str], passage: str) -> bool:
        text, edges = "".join(clauses), {0, *accumulate(map(len, clauses))}
        return any(text.startswith(passage, at) and at + len(passage) in edges for at in edges)

    apart = pl.Series(starmap(is_apart, rows.iter_rows()), dtype=pl.Boolean)
    return pl.concat([holding.filter(_length >= _IN_CLAUSE_FROM), short.filter(apart)])
