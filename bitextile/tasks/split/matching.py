"""Which texts give a held-out text away: by being it, by holding it, or by nearly doing so.

docs/held-out.md states the rules. Wording that many texts share is a formula and gives nothing
away, so the answer for one text depends on the collection that it is searched in.
"""

from collections import Counter
from collections.abc import Iterable
from itertools import accumulate, starmap

import polars as pl

from bitextile.tasks.split.letters import with_letters
from bitextile.tasks.split.members import FORMULA
from bitextile.tasks.split.passages import LEAD_IN, LONG, SHORT, Kind
from bitextile.tasks.split.rewording import UNSPACED, first_change, skeletons, units
from bitextile.tasks.split.tiles import Tiles
from bitextile.text.keys import key, skeleton

Collection = Iterable[pl.DataFrame]
"""Frames from `searchable`, which can be read more than once."""

# A text has a `size` and a passage a `length`, both in letters of English.
_size, _length, _how, _kind = map(pl.col, ("size", "length", "how", "kind"))
_SHORTEST_SOUGHT = 13  # A shorter line, such as "Good morning.", is in other texts by chance.
_NEAR_FROM = 16  # A shorter line with a word changed is another line.
_IN_CLAUSE_FROM = 24  # A shorter passage turns up inside a clause by chance.
_NEAR_INSIDE_FROM = 48  # A shorter one is not told with a word changed and other words around it.
_CHANGES = 1 + _length // 120  # The words that may differ.
_LONG_WORD = 18
_MOST = 0.6  # A text that is this much of a passage gives it away.
_COMMON_SHARE, _COMMON_COUNT = 0.001, 2  # A tile that so many unrelated texts hold is common.
_COMPARED_AT_ONCE = 50_000
# It ends at a mark, and at a space in a script that writes none between words.
_CLAUSE = rf"(?:[^\p{{P}}\p{{S}}\p{{No}} ]|[་༌]|\b['’-]\b| [\w--[{UNSPACED}\p{{Tibetan}}]])+"

_SAME, _LED_IN, _INSIDE, _NEAR = range(4)
_FOUND = pl.Schema(
    {"row": pl.UInt32(), "text_key": pl.UInt64(), "size": pl.UInt32(), "key": pl.UInt64()}
)


def searchable(texts: pl.DataFrame) -> pl.DataFrame:
    """Cleaned `text`, made ready for `matches`. Several texts may have one `row`, as a pair's do."""
    texts = with_letters(texts)
    return texts.rename({"key": "text_key", "length": "size"})


def matches(passages: pl.DataFrame, collection: Collection) -> pl.DataFrame:
    """Each `row` and `text_key` with a `held` text that it gives away.

    `share` is how much of the text the held-out passage makes up.
    """
    found = _FOUND.to_frame().with_columns(how=_SAME, formula=False)
    if len(passages):
        found = _Search(passages, collection).run()
    boilerplate = pl.col("text_key").n_unique().over("key", "how") >= FORMULA
    found = found.with_columns(boilerplate=boilerplate)
    is_main = 2 * _length >= _length.max().over("held")
    found = found.join(passages.select("held", "key", "kind", "length", main=is_main), on="key")
    is_whole = _kind == Kind.WHOLE
    is_plain = (
        pl.when(_how == _LED_IN).then(_length >= SHORT).otherwise(is_whole & (_length >= LONG))
    )
    inside = is_plain | ~pl.col("boilerplate")
    near = ~pl.col("formula") & (is_whole | (_length >= _NEAR_INSIDE_FROM))
    telling = (_kind >= Kind.SENTENCE) & pl.when(_how == _NEAR).then(near).otherwise(inside)
    found = found.filter((_how == _SAME) | telling)
    # A short passage counts if it is half of its line, or if another part of that line turns up too.
    has_company = pl.col("key").filter(~is_whole, _how == _SAME).n_unique().over("held") > 1
    found = found.filter(pl.col("main") | (_length >= SHORT) | has_company)
    return found.group_by("row", "text_key", "held").agg(share=(_length / _size).max())


class _Search:
    """A search through one collection, a frame at a time."""

    def __init__(self, passages: pl.DataFrame, collection: Collection) -> None:
        self._collection, self._keys = collection, passages["key"].unique().implode()
        sought = passages.filter(_kind >= Kind.SENTENCE, _length >= _SHORTEST_SOUGHT)
        sought = sought.sort("width", "text")
        self._sought = sought.unique("key", keep="last").select(
            "key", "length", "width", passage="text", passage_letters="letters"
        )
        self._tiles = Tiles(self._sought["passage_letters"], (own["letters"] for own in collection))
        self._count = 0
        self._reworded: set[tuple[int, int]] = set()
        self._places = Counter[tuple[int, int]]()
        self._templates: set[int] = set()
        """The passages that many texts depart from in one and the same place."""

    def run(self) -> pl.DataFrame:
        """Each text with the `key` of a passage that it matches, `how`, and if that is a `formula`."""
        nothing = _FOUND.to_frame().with_columns(how=_SAME)
        found = pl.concat([nothing, *map(self._within, self._collection)])
        formula = self._is_template | pl.col("key").is_in(self._common(found).implode())
        return found.with_columns(formula=formula)

    @property
    def _is_template(self) -> pl.Expr:
        return pl.col("key").is_in(pl.Series(list(self._templates), dtype=pl.UInt64).implode())

    def _within(self, texts: pl.DataFrame) -> pl.DataFrame:
        self._count += len(texts)
        likely = self._likely(texts)
        holds = pl.col("letters").bin.contains(pl.col("passage_letters"))
        is_most = pl.col("passage_letters").bin.contains(pl.col("letters")) & pl.col("shortened")
        reworded = likely.filter("reworded").filter(~holds, ~is_most)
        holding = likely.filter(holds)
        # A short passage has too few tiles to be found by them.
        led_in = pl.concat([texts.filter(_size < 3 * LONG), holding[texts.columns]])
        led_in = led_in.filter(pl.col("text").str.contains(LEAD_IN))
        found = [
            (_SAME, texts.with_columns(key="text_key")),
            (_LED_IN, led_in.with_columns(key=key(pl.col("text").str.replace(LEAD_IN, "")))),
            (_INSIDE, _standing_apart(holding)),
            (_NEAR, likely.filter(is_most)),
            *((_NEAR, self._near(own)) for own in reworded.iter_slices(_COMPARED_AT_ONCE)),
        ]
        known = pl.col("key").is_in(self._keys)
        return pl.concat(own.filter(known).select(*_FOUND, how=how) for how, own in found).unique()

    def _likely(self, texts: pl.DataFrame) -> pl.DataFrame:
        """Texts beside the passages that they may hold, be `shortened` from or be `reworded` from."""
        shared = self._tiles.shared(texts["letters"])
        shared = shared.with_columns(
            size=texts["size"].gather(shared["text"]).cast(pl.Int64),
            length=self._sought["length"].gather(shared["passage"]).cast(pl.Int64),
        )
        found, lacking = pl.col("found"), pl.col("lacking")
        as_long = (_size - _length).abs() <= _LONG_WORD
        longer = (_size > _length) & (_length >= _NEAR_INSIDE_FROM) & (found > 1)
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
        """Those of some texts that hold their passage but for a word or two."""
        likely = _with_most_letters(likely.filter(~self._is_template))
        texts = pl.concat([likely["text"], likely["passage"]]).unique().to_frame()
        divided = dict(texts.with_columns(units=units(pl.col("text"))).iter_rows())
        near = []
        rows = likely.select("key", "text_key", "passage", "text", _CHANGES, "width").iter_rows()
        for passage_key, text_key, passage, text, changes, width in rows:
            place = first_change(divided[passage], divided[text], changes, width)
            near.append(place is not None)
            if place is not None and (passage_key, text_key) not in self._reworded:
                self._reworded.add((passage_key, text_key))
                self._places[passage_key, place // width] += 1
                if self._places[passage_key, place // width] >= FORMULA:
                    self._templates.add(passage_key)
        return likely.filter(pl.Series(near, dtype=pl.Boolean))

    def _common(self, found: pl.DataFrame) -> pl.Series:
        """The keys of the passages that have next to no wording of their own."""
        related = found.group_by("key").agg(
            related=pl.col("row").n_unique(),
            rewordings=pl.col("text_key").filter(_how == _NEAR).n_unique().cast(pl.Int64),
        )
        tiles = self._tiles.all.hstack(self._sought["key", "length"][self._tiles.all["passage"]])
        # More than two rewordings of a short sentence are rather a sign that it is common.
        is_short = _length < _NEAR_INSIDE_FROM
        surplus = pl.when(is_short).then((pl.col("rewordings") - 2).clip(0)).otherwise(0)
        unrelated = pl.col("frequency").cast(pl.Int64) - pl.col("related") + surplus
        is_own = unrelated < max(_COMMON_COUNT, _COMMON_SHARE * self._count)
        # A short passage's tiles are small, and one of them is often rare by chance.
        is_common = is_own.sum() <= is_short.first().cast(pl.UInt8)
        found = tiles.join(related, on="key").group_by("key").agg(common=is_common)
        return found.filter("common")["key"]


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
