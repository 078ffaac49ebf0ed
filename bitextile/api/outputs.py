"""How results leave a call: in files that never replace an input, or as a stream."""

import inspect
import os
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import wraps
from itertools import chain
from pathlib import Path
from typing import ParamSpec, Protocol, TypeVar, cast, get_args

import polars as pl

from bitextile import formats
from bitextile.api.job import File
from bitextile.errors import InputError

P = ParamSpec("P")
Rows = TypeVar("Rows", pl.DataFrame, pl.Series, covariant=True)


class Streamable(Protocol[P, Rows]):
    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> Rows: ...
    def stream(self, *args: P.args, **kwargs: P.kwargs) -> Iterator[Rows]: ...


def streamable(generator: Callable[P, Iterator[Rows]]) -> Streamable[P, Rows]:
    """Turn a generator of frames into a function that joins them. `.stream` is the generator."""

    @wraps(generator)
    def joined(*args: P.args, **kwargs: P.kwargs) -> Rows:
        return pl.concat(generator(*args, **kwargs))

    signature = inspect.signature(generator)
    signature = signature.replace(return_annotation=get_args(signature.return_annotation)[0])
    vars(joined).update(stream=generator, __signature__=signature)
    return cast("Streamable[P, Rows]", joined)


def check_new_folder(output: Path) -> None:
    if output.exists() and not (output.is_dir() and not any(output.iterdir())):
        raise InputError(f"{output} exists, and is left as it is. Name a new folder.")


def check_outputs(
    inputs: object, *outputs: File | None, kinds: Collection[str] = formats.WRITERS
) -> None:
    """Refuse, before any work, an output that cannot be written or would replace an input.

    `inputs` is one argument of the call or a tuple of them. Those held in memory are ignored.
    """
    if not any(outputs):
        return
    arguments = inputs if isinstance(inputs, tuple) else (inputs,)
    files = [Path(file) for file in arguments if isinstance(file, str | os.PathLike)]
    for path in files:
        if not path.exists() or path.is_dir():
            raise InputError(f"{path} is not a file. Check its name.")
    taken = {path.resolve() for path in files}
    for path in (Path(output) for output in outputs if output):
        kind = formats.kind(path) if kinds is formats.WRITERS else path.suffix
        if kind not in kinds or path.is_dir():
            raise InputError(
                f"{path} cannot be written. Name a file that ends in {', '.join(kinds)}."
            )
        if path.resolve() in taken:
            raise InputError(f"{path} is named twice, and would be overwritten. Name another file.")
        taken.add(path.resolve())


def write_frames(rows: pl.LazyFrame, output: File, tsv_columns: Sequence[str]) -> None:
    """Write rows a batch at a time. A TSV gets only `tsv_columns`, and other formats get all."""
    with formats.writer(Path(output), tsv_columns) as write:
        for frame in chain([rows.head(0).collect()], rows.collect_batches()):
            write(frame)
