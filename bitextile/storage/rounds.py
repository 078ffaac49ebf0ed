"""rounds/: each loop of back-translation, with its models and their output. It is not cache."""

from pathlib import Path

import polars as pl
from pydantic import BaseModel

from bitextile.errors import InputError
from bitextile.formats.atomic import atomically, write_text

_RECORD, _DEV = "loop.json", "dev.parquet"


class Result(BaseModel):
    """One direction's model after a round."""

    model: str
    """Its folder, in the workspace."""
    chrf: float
    bleu: float
    synthetic: int
    """The back-translations that it was trained on."""


class Loop(BaseModel):
    format_version: int = 1
    name: str
    """Its folder, under rounds/."""
    langs: tuple[str, str]
    version: str
    """The corpus version that it started from."""
    options: str
    data: str
    """Digests of the options and the data that it started with."""
    rounds: list[dict[str, Result]] = []
    """By direction. The first is the baseline, from real pairs alone."""
    finished: bool = False
    adopted: int = 0
    """How many rounds it had when it last finished. A refresh takes the best of those."""

    def best(self, direction: str, among: int | None = None) -> int | None:
        """The round whose back-translations made the best model."""
        tried = [n for n, results in enumerate(self.rounds[:among]) if results[direction].synthetic]
        return max(tried, key=lambda n: self.rounds[n][direction].chrf, default=None)


class Rounds:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def loops(self) -> list[Loop]:
        """Oldest first."""
        return [self._read(file) for file in sorted(self.folder.glob(f"[0-9]*/{_RECORD}"))]

    def begin(self, pair: str, dev: pl.DataFrame, **described: object) -> Loop:
        taken = (int(path.name.partition("-")[0]) for path in self.folder.glob("[0-9]*"))
        loop = Loop.model_validate({"name": f"{max(taken, default=0) + 1:04}-{pair}", **described})
        self.store(self.folder / loop.name / _DEV, dev)
        self.save(loop)
        return loop

    def save(self, loop: Loop) -> None:
        write_text(self.folder / loop.name / _RECORD, loop.model_dump_json(indent=2))

    def dev(self, loop: Loop, source: str) -> pl.DataFrame:
        """The `src` and `tgt` of its dev set, in the direction from one of its languages."""
        rows = pl.read_parquet(self.folder / loop.name / _DEV, glob=False)
        return rows["src", "tgt"] if source == loop.langs[0] else rows.select(src="tgt", tgt="src")

    def pretrained(self, key: str) -> Path:
        return self.folder / "pretrained" / key

    def model(self, loop: Loop, number: int, direction: str) -> Path:
        return self.folder / loop.name / f"round-{number}" / direction

    def rows(self, loop: Loop, number: int, direction: str) -> Path:
        """The back-translations that a round's model is trained on."""
        return self.folder / loop.name / f"round-{number}" / f"{direction}.parquet"

    def store(self, path: Path, rows: pl.DataFrame) -> None:
        with atomically(path) as draft:
            rows.write_parquet(draft)

    def adopted(self) -> dict[tuple[str, str], Path]:
        """For each direction, the best round's rows from the last loop that has finished."""
        return {
            langs: self.rows(loop, best, "-".join(langs))
            for loop in self.loops()
            for langs in (loop.langs, loop.langs[::-1])
            if (best := loop.best("-".join(langs), loop.adopted)) is not None
        }

    def _read(self, file: Path) -> Loop:
        try:
            return Loop.model_validate_json(file.read_bytes())
        except ValueError:
            raise InputError(f"{file} is damaged. Restore it, or move its folder away.") from None
