"""Finding the rows that repeat another, from their keys alone."""

import numpy as np
import polars as pl

from bitextile.schemas.frames import among
from bitextile.schemas.tables import KEPT, NUMERIC_ID, PASSED

# All that is held in memory for the whole corpus.
PAIR_COLUMNS = (
    NUMERIC_ID,
    pl.col("repeat_key").alias("key"),
    KEPT.alias("kept"),
    # Lower is better: a test set, then human, trusted, unflagged and given pairs.
    (
        pl.col("declared").replace_strict({"test": 0, "dev": 16}, default=32).fill_null(32)
        + 8 * (pl.col("origin") != "human")
        + 4 * ~pl.col("trusted")
        + 2 * ~PASSED
        + (pl.col("origin") == "mined")
    )
    .cast(pl.UInt8)
    .alias("rank"),
    pl.col("quality"),
    pl.col("declared").is_not_null(),
    pl.col("reasons").list.contains("low_quality").alias("low_quality"),
)


def duplicate_sentences(sentences: pl.DataFrame) -> pl.DataFrame:
    """`duplicate` is true of all but the first usable sentence with each `repeat_key`."""
    usable = pl.col("usable")
    return sentences.select(
        duplicate=usable & ~pl.when(usable).then("repeat_key").is_first_distinct()
    )


def duplicate_pairs(pairs: pl.DataFrame) -> pl.DataFrame:
    """Of kept pairs with the same keys, all but the best are a `duplicate` or a `near_duplicate`."""
    # Sorting millions of keys is several times as fast as hashing them.
    keys = np.sort(pairs["key"].filter(pairs["kept"]).to_numpy())
    repeated = (
        pairs.with_row_index("row")
        .filter("kept", among("key", pl.Series(keys[1:][keys[1:] == keys[:-1]])))
        .sort("rank", -pl.col("quality").fill_null(0), "row")
        .with_columns(exact=~pl.col("id").is_first_distinct())
        .filter(~pl.col("key").is_first_distinct())
    )
    none = pl.repeat(False, len(pairs), eager=True)
    return pl.DataFrame(
        {
            "duplicate": none.clone().scatter(repeated.filter("exact")["row"], True),
            "near_duplicate": none.scatter(repeated.filter(~pl.col("exact"))["row"], True),
        }
    )
