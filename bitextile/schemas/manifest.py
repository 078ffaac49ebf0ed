"""manifest.json: what a version was made from, and what it holds."""

from collections import Counter
from datetime import datetime
from typing import Any

import polars as pl
from pydantic import BaseModel

from bitextile.schemas.tables import SPLITS

FORMAT_VERSION = 3


class InputFile(BaseModel):
    role: str
    """text, bitext or holdout."""
    path: str
    langs: list[str]
    sha256: str
    domain: str | None = None
    licence: str | None = None
    split: str | None = None
    """Set if it is the user's own dev or test set."""


class Model(BaseModel):
    name: str
    revision: str
    numeric_path: str | None = None
    validated: list[str] = []
    """The language pairs on which it was compared with human ratings."""


class Counts(BaseModel):
    """The fate of one language's sentences, or one language pair's pairs: read = kept + rejected."""

    read: int = 0
    kept: int = 0
    rejected: int = 0
    reasons: dict[str, int] = {}
    """Rejected rows by reason. A row may have several."""
    origins: dict[str, int] = {}
    splits: dict[str, int] = {}
    """Kept pairs by origin and by split."""

    expected_right: float = 0
    """How many of the kept mined pairs are right, by mining's own probabilities."""
    repairs: dict[str, int] = {}
    """Kept rows by the repairs that were made to them."""
    other_script: int = 0
    """Kept rows whose Chinese is Traditional where Simplified was declared, or the reverse."""

    @classmethod
    def of(cls, rows: pl.DataFrame, keep: pl.Expr) -> "Counts":
        """Count rows, of which those that `keep` is true of are kept."""
        columns = "origin", "split", "reasons", "probability", "repairs", "other_script"
        counted = [column for column in columns if column in rows]
        rows = rows.select(*counted, keep=keep)
        kept, rejected = rows.filter("keep"), rows.filter(~pl.col("keep"))
        return cls(
            read=len(rows),
            kept=len(kept),
            rejected=len(rejected),
            expected_right=kept["probability"].cast(pl.Float64).sum()
            if "probability" in rows
            else 0,
            reasons=_tally(rejected["reasons"].explode()),
            repairs=_tally(kept["repairs"].explode()),
            other_script=int(kept["other_script"].sum()),
            **{f"{name}s": _tally(kept[name]) for name in ("origin", "split") if name in rows},
        )

    def __add__(self, other: "Counts") -> "Counts":
        def total(a: Any, b: Any) -> Any:
            return dict((Counter(a) + Counter(b)).most_common()) if isinstance(a, dict) else a + b

        return Counts(**{name: total(value, getattr(other, name)) for name, value in self})

    @property
    def sizes(self) -> list[int]:
        """The kept pairs in train, dev and test."""
        return [self.splits.get(split, 0) for split in SPLITS]

    @property
    def precision(self) -> str:
        """The expected precision of the mined pairs, or nothing if there are none."""
        return (
            f"{self.expected_right / self.origins['mined']:.1%}" if "mined" in self.origins else ""
        )

    @property
    def why(self) -> str:
        """The reasons with their counts, as a phrase."""
        return _phrase(self.reasons)

    @property
    def remarks(self) -> list[str]:
        """What a reader should know of the text that was kept."""
        script = (
            f"Kept in the wrong Chinese script, Traditional or Simplified: {self.other_script:,}. "
            "To convert, use `convert_script` on the source, `filter --convert-script` or "
            "`export --text script`."
        )
        repaired = f"Repaired: {_phrase(self.repairs)}."
        return [repaired] * bool(self.repairs) + [script] * bool(self.other_script)


def _phrase(counts: dict[str, int]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts.items())


def _tally(values: pl.Series) -> dict[str, int]:
    return dict(sorted(values.value_counts().iter_rows()))


class Manifest(BaseModel):
    format_version: int = FORMAT_VERSION
    version: str
    previous: str | None
    created: datetime
    bitextile: str
    inputs: list[InputFile]
    models: dict[str, Model]
    options: dict[str, Any]
    sentences: dict[str, Counts]
    pairs: dict[str, Counts]
    synthetic: dict[str, Counts] = {}
    """Back-translations by direction. No other count includes them."""
    checksums: dict[str, str]
    """The SHA-256 of each Parquet file, by its path in the version."""
    test_sets: str = ""
    """A digest of the user's holdouts, dev sets and test sets that its pairs were compared with."""
    carries_format_1_keys: bool = False
    """Whether its sentence-splits.parquet has keys from a version of format 1."""
    accepted: list[str] = []
    """What the gates objected to, and the user let pass."""

    def counts(self) -> dict[str, Counts]:
        """All of them, under names for people."""
        return (
            self.sentences | self.pairs | {f"{k} synthetic": v for k, v in self.synthetic.items()}
        )

    @property
    def remarks(self) -> list[str]:
        """What was repaired or is in the other Chinese script, by language and language pair."""
        return [
            f"{name}: {line}" for name, counts in self.counts().items() for line in counts.remarks
        ]

    @property
    def headline(self) -> str:
        return (
            f"{self.total.kept:,} pairs were kept and {self.total.rejected:,} rejected, on "
            f"{self.created:%Y-%m-%d at %H:%M} UTC. {' '.join(self.accepted)}"
        ).strip()

    @property
    def total(self) -> Counts:
        """The real pairs of all language pairs."""
        return sum(self.pairs.values(), Counts())
