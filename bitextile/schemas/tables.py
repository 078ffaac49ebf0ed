"""The columns of each table. docs/corpus.md says what the published ones mean."""

from collections.abc import Mapping

import polars as pl

from bitextile.schemas.provenance import PLACES

SPLITS = ("train", "dev", "test")
ORIGINS = ("given", "mined", "human")
SPLIT = pl.Enum(SPLITS)
SCORES = ("margin", "similarity", "coverage", "quality", "qe")
# A stored vector's largest component. Without VNNI, a processor sums two products of bytes in 16
# bits, and 2 * 180 * 90 is the most that fits.
VECTOR_LEVELS = 90

_PROVENANCE = dict.fromkeys(("source", "domain", "licence"), pl.String())
_REASONS = {"reasons": pl.List(pl.String)}

# By corpus format: the columns of published pairs, and of rejected sentences.
_PAIRS_1 = {
    **dict.fromkeys(("id", "src", "tgt", "src_lang", "tgt_lang", "origin"), pl.String()),
    **_PROVENANCE,
    **dict.fromkeys(SCORES, pl.Float32()),
    **_REASONS,
}
_PAIRS_2 = _PAIRS_1 | {
    "document": pl.String(),
    "position": pl.UInt32(),
    "repairs": pl.List(pl.String),
}
_SENTENCES_1 = {"text": pl.String(), "lang": pl.String(), **_PROVENANCE, **_REASONS}
PAIRS = pl.Schema({**_PAIRS_2, **PLACES})
SENTENCES = pl.Schema({**_SENTENCES_1, "file": pl.String(), "line": pl.UInt32()})
PAIRS_BY_FORMAT = {1: pl.Schema(_PAIRS_1), 2: pl.Schema(_PAIRS_2), 3: PAIRS}
SENTENCES_BY_FORMAT = {1: pl.Schema(_SENTENCES_1), 2: pl.Schema(_SENTENCES_1), 3: SENTENCES}

# A pair on its way to being published.
DRAFT_PAIRS = pl.Schema(
    {
        **PAIRS,
        "probability": pl.Float32(),  # Mining's belief in it.
        "trusted": pl.Boolean(),
        "declared": pl.String(),  # dev or test, if it is of the user's own set.
        "unfit": pl.Boolean(),  # No reference for dev or test, such as an unedited machine draft.
        "ruled": pl.Boolean(),  # The built-in rules have already given it their reasons.
        "other_script": pl.Boolean(),
        "repeat_key": pl.UInt64(),
        "src_key": pl.UInt64(),
        "tgt_key": pl.UInt64(),
    }
)
VERDICTS = pl.Schema({"id": pl.String(), "repeat_key": pl.UInt64(), "good": pl.Boolean()})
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


def swap_sides(pairs: pl.DataFrame) -> pl.DataFrame:
    """The same pairs the other way round."""
    other = {"src": "tgt", "tgt": "src"}
    return pairs.rename(lambda name: other.get(name[:3], name[:3]) + name[3:])[pairs.columns]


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
