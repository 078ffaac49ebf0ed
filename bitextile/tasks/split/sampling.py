"""Which new groups of pairs go to dev or test."""

import polars as pl
from pydantic import Field

from bitextile.options import Options

_CELL = ("langs", "domain")


class SplitOptions(Options):
    share: float = Field(0.025, ge=0, le=0.4)
    """The share of each domain's pairs that goes to dev, and again to test."""
    limit: int = Field(2_000, ge=0)
    """The most pairs that dev, or test, takes in one language pair."""


def sample(pairs: pl.DataFrame, split: str, options: SplitOptions) -> pl.Series:
    """The groups that join `split`, from among those whose pairs are all `free`."""
    taken = pl.col("split").eq_missing(split).sum()
    share = pl.min_horizontal(options.share, options.limit / pl.col("size"))
    cells = (
        pairs.group_by(_CELL)
        .agg(count=pl.len(), taken=taken, free=pl.col("free").sum())
        .with_columns(
            size=pl.col("count").sum().over("langs"),
            room=options.limit - pl.col("taken").cast(pl.Int64).sum().over("langs"),
        )
        .with_columns(rate=(share * pl.col("count") - pl.col("taken")) / pl.col("free"))
        .select(*_CELL, "size", "room", "rate")
    )
    free = pairs.filter("free").join(cells, on=_CELL)
    # A group spans language pairs. It is drawn once, for the smallest, whose need is greatest.
    drawn = (
        free.with_columns(pl.col("mined").all().over("group"))
        .sort("size", *_CELL)
        .unique("group", keep="first", maintain_order=True)
        .sort("size", "mined", "lot")
        .filter(pl.int_range(pl.len()).over(_CELL) + 0.5 < pl.col("rate") * pl.len().over(_CELL))
        .select("group", turn=pl.int_range(pl.len()))
    )
    full = pl.int_range(pl.len()).over("langs") >= pl.col("room")
    placed = free.join(drawn, on="group").sort("turn").with_columns(full=full)
    return placed.filter(~pl.col("full").any().over("group"))["group"].unique()
