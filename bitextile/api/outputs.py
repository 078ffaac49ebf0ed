"""Writing the results of work on files."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import ExitStack
from itertools import chain
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray
from pydantic import BaseModel

from bitextile import formats
from bitextile.errors import InputError
from bitextile.formats.atomic import atomically, write_text
from bitextile.formats.lines import write_lines
from bitextile.schemas.manifest import Counts
from bitextile.schemas.tables import PAIRS, PASSED, conform


def check_new_folder(output: Path) -> None:
    if output.exists() and not (output.is_dir() and not any(output.iterdir())):
        raise InputError(f"{output} exists, and is left as it is. Name a new folder.")


def check_outputs(
    inputs: Sequence[Path], outputs: Sequence[Path], kinds: Collection[str] = formats.WRITERS
) -> None:
    """Refuse, before any work, what could not be read or written, or would overwrite an input."""
    for path in inputs:
        if not path.exists() or path.is_dir():
            raise InputError(f"{path} is not a file. Check its name.")
    taken = {path.resolve() for path in inputs}
    for path in outputs:
        kind = formats.kind(path) if kinds is formats.WRITERS else path.suffix
        if kind not in kinds or path.is_dir():
            raise InputError(
                f"{path} cannot be written. Name a file that ends in {', '.join(kinds)}."
            )
        if path.resolve() in taken:
            raise InputError(f"{path} is named twice, and would be overwritten. Name another file.")
        taken.add(path.resolve())


def write_vectors(path: Path, vectors: NDArray[np.float32]) -> None:
    with atomically(path) as draft, draft.open("wb") as file:
        np.save(file, vectors)


def write_json(path: Path, model: BaseModel) -> None:
    write_text(path, model.model_dump_json())


def write_scores(frames: Iterable[pl.DataFrame], path: Path) -> tuple[int, int]:
    """Write every pair, and return how many there are and how many have no scores."""
    count = unscored = 0
    with formats.writer(path, ("src", "tgt", "similarity", "coverage", "quality", "qe")) as write:
        for pairs in frames:
            write(conform(pairs, PAIRS))
            count, unscored = count + len(pairs), unscored + pairs["similarity"].null_count()
    return count, unscored


def write_pairs(frames: Iterable[pl.DataFrame], kept: Path, rejected: Path | None = None) -> Counts:
    """Write the pairs that have no reasons to one file, and perhaps the rest to another."""
    counts = Counts()
    with ExitStack() as files:
        keep = files.enter_context(formats.writer(kept, ("src", "tgt")))
        if rejected:
            reject = files.enter_context(
                formats.writer(rejected, ("src", "tgt", "reasons", "source"))
            )
        for frame in frames:
            pairs = conform(frame, PAIRS)
            keep(pairs.filter(PASSED))
            if rejected:
                reject(pairs.filter(~PASSED))
            counts += Counts.of(frame, PASSED)
    return counts


def write_frames(rows: pl.LazyFrame, path: Path, brief: Sequence[str]) -> None:
    check_outputs([], [path])
    with formats.writer(path, brief) as write:
        for frame in chain([rows.head(0).collect()], rows.collect_batches()):
            write(frame)


def check_picked(inputs: Sequence[Path], output: Path) -> None:
    check_outputs(inputs, [output], kinds=(".txt", ".tsv", ".jsonl", ".parquet"))


def write_picked(picked: pl.DataFrame, path: Path) -> None:
    if path.suffix != ".txt":
        return write_frames(picked.lazy(), path, ("text", "source", "words", "why"))
    with atomically(path) as draft, draft.open("wb") as file:
        return write_lines(file, picked["text"])
