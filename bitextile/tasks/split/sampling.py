"""Which new groups of pairs go to dev or test."""

import polars as pl
from pydantic import Field

from bitextile.options import Options


class SplitOptions(Options):
    share: float = Field(0.025, ge=0, le=0.4)
    """The share of each domain's pairs that goes to dev, and again to test."""
    limit: int = Field(2_000, ge=0)
    """The most pairs that dev, or test, takes in one language pair."""


def sample(
    pairs: pl.DataFrame, staying: pl.DataFrame, split: str, options: SplitOptions
) -> pl.Series:
    """The groups that join `split`, from among those whose pairs are `free`.

    A group spans language pairs. The smallest draws first, and each draws only what it still lacks.
    `staying` counts the further pairs that each domain of each language pair has in train.
    """
    pairs = pairs.with_columns(mined=pl.col("mined").all().over("group"))
    drawn = pairs.filter(split=split)["group"]
    chosen = pl.col("group").is_in
    served = drawn.clear()
    pairs = pairs.join(staying, on=["langs", "domain"], how="left", maintain_order="left")
    parts = {part["langs"][0]: part for part in pairs.partition_by("langs")}
    sizes = {name: len(parts[name]) + staying.filter(langs=name)["staying"].sum() for name in parts}
    for name in sorted(parts, key=lambda name: (sizes[name], name)):
        part, share = parts[name], min(options.share, options.limit / sizes[name])
        taken, size = chosen(drawn.implode()), pl.len() + pl.col("staying").fill_null(0)
        part = part.with_columns(lack=(share * size - taken.sum()).over("domain"))
        offers = part.filter("free", ~taken)
        # Groups that would add to a language pair that has its share come last.
        offers = offers.sort("mined", chosen(served.implode()), "lot")
        offers = offers.filter(pl.int_range(pl.len()).over("domain") + 0.5 < pl.col("lack"))
        drawn = pl.concat([drawn, _within_limit(offers, pairs, drawn, options.limit)])
        served = pl.concat([served, part["group"]])
    return drawn


def _within_limit(
    offers: pl.DataFrame, pairs: pl.DataFrame, drawn: pl.Series, limit: int
) -> pl.Series:
    """The offered groups, in turn, that take no language pair past the limit."""
    turns = pl.concat([drawn, offers["group"]]).unique(maintain_order=True).to_frame()
    placed = turns.join(pairs.select("group", "langs"), on="group", maintain_order="left")
    over = placed.with_columns(over=pl.int_range(pl.len()).over("langs") >= limit)
    return offers.join(over.filter("over"), on="group", how="anti")["group"]
