"""Pairs through a hub: where A and B translate the same sentence, they may translate each other."""

from collections.abc import Sequence

import polars as pl

from bitextile.tasks.mine.margin import SPANS


def turned(pairs: pl.DataFrame) -> pl.DataFrame:
    """The same pairs with their sides exchanged."""
    return pairs.rename(dict(zip(SPANS, [*SPANS[2:], *SPANS[:2]], strict=True)))


def proposals(hub_pairs: Sequence[tuple[pl.DataFrame, pl.DataFrame]]) -> pl.DataFrame:
    """Join each hub's pairs with A and with B into pairs of A with B. The hub is `src` in both."""
    joined = (
        a.join(b, on=SPANS[:2]).select(
            src_first="tgt_first",
            src_last="tgt_last",
            tgt_first="tgt_first_right",
            tgt_last="tgt_last_right",
            probability=pl.col("probability") * pl.col("probability_right"),
        )
        for a, b in hub_pairs
    )
    return pl.concat(joined).group_by(SPANS).agg(pl.col("probability").max()).sort(SPANS)
