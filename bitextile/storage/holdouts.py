"""The record of every holdout that a refresh has seen, and of its translations.

It holds test sentences, so it lies beside the corpus folder and not in it, which people share.
"""

from pathlib import Path

import polars as pl

from bitextile.errors import InputError
from bitextile.formats.atomic import atomically
from bitextile.schemas.tables import HELD

FILE = ".holdouts.parquet"


class Remembered:
    def __init__(self, root: Path) -> None:
        self.file = root / FILE

    def read(self) -> pl.DataFrame | None:
        """The recorded texts, or None if there is no record yet."""
        if not self.file.exists():
            return None
        try:
            return pl.read_parquet(self.file, columns=HELD.names(), glob=False)
        except (OSError, pl.exceptions.PolarsError):
            raise InputError(
                f"{self.file} is damaged, so test sentences could reach training.\nRestore it from "
                "a backup. If you delete it, only the holdouts that are listed now stay held out."
            ) from None

    def write(self, texts: pl.DataFrame) -> None:
        with atomically(self.file) as draft:
            texts.sort(HELD.names()).write_parquet(draft)
