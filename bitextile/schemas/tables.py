"""The columns of each table. docs/corpus.md says what the published ones mean."""

from collections.abc import Iterable, Iterator, Mapping

import polars as pl

from bitextile.schemas.frames import beside

SPLITS = ("train", "dev", "test")
ORIGINS = ("given", "mined", "human")
# Marks in the `source` of a human pair that is no fit reference for dev or test.
UNEDITED, PHRASE = "draft unchanged", "phrase"
SCORES = ("margin", "similarity", "coverage", "quality", "qe")
# A stored vector's largest component. Without VNNI, a processor sums two products of bytes in 16
# bits, and 2 * 180 * 90 is the most that fits.
VECTOR_LEVELS = 90

_PROVENANCE = dict.fromkeys(("source", "domain", "licence"), pl.String())
_REASONS = {"reasons": pl.List(pl.String)}

SENTENCES = pl.Schema({"text": pl.String(), "lang": pl.String(), **_PROVENANCE, **_REASONS})
FORMAT_1_PAIRS = pl.Schema(
    {
        **dict.fromkeys(("id", "src", "tgt", "src_lang", "tgt_lang", "origin"), pl.String()),
        **_PROVENANCE,
        **dict.fromkeys(SCORES, pl.Float32()),
        **_REASONS,
    }
)
PAIRS = pl.Schema(
    {
        **FORMAT_1_PAIRS,
        "document": pl.String(),
        "position": pl.UInt32(),
        "repairs": pl.List(pl.String),
    }
)
# Until it is published, a pair also carries mining's belief in it, what its source declares, and
# the key of each side.
DRAFT_PAIRS = pl.Schema(
    {
        **PAIRS,
        "probability": pl.Float32(),
        "trusted": pl.Boolean(),
        "declared": pl.String(),
        "other_script": pl.Boolean(),
        "repeat_key": pl.UInt64(),
        "src_key": pl.UInt64(),
        "tgt_key": pl.UInt64(),
    }
)
# The split of every sentence that any version has held, by its key.
SENTENCE_SPLITS = pl.Schema({"key": pl.UInt64(), "split": pl.String()})
# Held-out text. Its `role` is holdout, dev or test. What the user named has its file as `source`, and
# as `original` the line of that file which it is, or surely translates.
HELD = pl.Schema(dict.fromkeys(("text", "lang", "role", "source", "original"), pl.String()))

TRANSLATIONS = pl.Schema(
    {
        "line": pl.UInt32(),
        "text": pl.String(),
        "score": pl.Float32(),
        "tokens": pl.List(pl.String),
        "token_scores": pl.List(pl.Float32),
    }
)

# The reasons that only doubt whether two texts translate each other.
_DOUBTS = (
    *("length_ratio", "terminal_punctuation", "numbers", "currency", "unit", "web_address"),
    *("placeholders", "low_quality", "low_alignment", "low_qe", "over_budget"),
)
PRIVATE = ("email", "phone")
_UNUSABLE = ("malformed", "empty", "holdout", "leak")
_AGAINST_HUMAN = (*_UNUSABLE, *PRIVATE, "copy", "duplicate", "verdict")

NUMERIC_ID = pl.col("id").str.to_integer(base=16, dtype=pl.UInt64)
PASSED = pl.col("reasons").list.len() == 0


def _free_of(reasons: tuple[str, ...]) -> pl.Expr:
    return ~pl.col("reasons").list.eval(pl.element().is_in(reasons)).list.any()


DOUBTED = ~_free_of((*_DOUBTS, "verdict"))
KEPT = PASSED | pl.col("trusted") & (
    pl.when(pl.col("declared").is_not_null())
    .then(_free_of(_UNUSABLE))
    .when(pl.col("origin") == "human")
    .then(_free_of(_AGAINST_HUMAN))
    .otherwise(pl.col("reasons").list.eval(pl.element().is_in(_DOUBTS)).list.all())
)
"""Whether a pair is published. With `reasons`, that is only a trusted one, of three kinds:
the user's own dev or test set, an annotator's work, and a source that is not to be doubted."""


def conform(rows: pl.DataFrame, schema: pl.Schema) -> pl.DataFrame:
    """Rows with exactly a table's columns, null where they have none yet."""
    return rows.select(
        (pl.col(name) if name in rows else pl.repeat(None, pl.len())).cast(kind).alias(name)
        for name, kind in schema.items()
    )


def with_reasons(rows: pl.DataFrame, checks: Mapping[str, pl.Expr]) -> pl.DataFrame:
    """Add to each row's `reasons` the name of each check that is true of it."""
    if "reasons" not in rows:
        rows = rows.with_columns(reasons=pl.lit([], pl.List(pl.String)))
    if not checks:
        return rows
    failed = (
        rows.lazy()
        .with_columns(**checks)
        .select(list(checks))
        .fill_null(False)
        .collect(engine="in-memory")
    )
    # Few rows fail, and lists are slow to build.
    where = failed.select(pl.any_horizontal(pl.all())).to_series()
    names = pl.concat_list(pl.when(pl.col(name)).then(pl.lit(name)) for name in checks)
    added = failed.filter(where).select(names.list.drop_nulls()).to_series()
    changed = rows["reasons"].filter(where).list.concat(added)
    order = pl.when(where).then(len(rows) + where.cum_sum() - 1).otherwise(pl.int_range(pl.len()))
    return rows.with_columns(reasons=pl.lit(pl.concat([rows["reasons"], changed])).gather(order))


def flagged(frames: Iterable[pl.DataFrame], flags: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """Add reasons from `flags`, which has a column for each and a row for each row of the frames."""
    for rows in beside(frames, flags):
        yield with_reasons(rows, {name: pl.col(name) for name in flags.columns}).drop(flags.columns)
