"""Which documents translate each other, by how many of their sentences seem to."""

import polars as pl

# A quoted sentence or two do not make a translation.
_LEAST_SHARE, _LEAST_VOTES = 0.15, 1.5


def extents(documents: pl.Series) -> pl.DataFrame:
    """The `first` and `last` row of each `document`."""
    rows = documents.to_frame("document").with_columns(row=pl.int_range(pl.len())).drop_nulls()
    return rows.group_by("document").agg(first=pl.col("row").min(), last=pl.col("row").max())


def paired(candidates: pl.DataFrame, src: pl.Series, tgt: pl.Series) -> pl.DataFrame:
    """The spans of documents that have more likely pairs with each other than with any other."""
    votes = (
        candidates.select(
            "probability", src=src[candidates["src_first"]], tgt=tgt[candidates["tgt_first"]]
        )
        .drop_nulls()
        .group_by("src", "tgt")
        .agg(votes=pl.col("probability").cast(pl.Float64).sum().round(4))
    )
    for side, documents in (("src", src), ("tgt", tgt)):
        spans = extents(documents).select(pl.all().name.prefix(f"{side}_"))
        votes = votes.join(spans, left_on=side, right_on=f"{side}_document")
    sizes = (pl.col(f"{side}_last") - pl.col(f"{side}_first") + 1 for side in ("src", "tgt"))
    return (
        votes.sort("votes", "src_first", "tgt_first", descending=True)
        .filter(pl.col("src").is_first_distinct(), pl.col("tgt").is_first_distinct())
        .filter(
            pl.col("votes")
            >= pl.max_horizontal(_LEAST_VOTES, _LEAST_SHARE * pl.min_horizontal(sizes))
        )
        .sort("src_first")
    )
