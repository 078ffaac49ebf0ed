"""Users' files, read and written. The extension chooses the format, and each has a module here."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

import polars as pl

from bitextile.formats import aligned, jsonl, lines, parquet, tsv
from bitextile.formats.atomic import atomically
from bitextile.formats.rows import ReadOptions, Write, schema
from bitextile.schemas.frames import rebatched
from bitextile.text.languages import Language

WRITERS = {".tsv": tsv.writer, ".jsonl": jsonl.writer, ".parquet": parquet.writer}


def read(
    paths: Sequence[Path], langs: Sequence[Language], options: ReadOptions
) -> Iterator[pl.DataFrame]:
    """One or more frames of text in one language, or of pairs from one file or two aligned ones."""
    if len(paths) == 2:
        src, tgt = (read([path], [lang], options) for path, lang in zip(paths, langs, strict=True))
        frames = aligned.paired((paths[0], paths[1]), src, tgt)
    else:
        frames = (lines.read if len(langs) == 1 else tsv.read)(paths[0], langs, options)
    return rebatched(chain([schema(langs).to_frame()], frames))


@contextmanager
def writer(path: Path, brief: Sequence[str]) -> Iterator[Write]:
    """Yield a function to call with each frame. A TSV has no header, and only the `brief` columns."""
    kind = path.suffix.lower()
    with atomically(path) as draft, draft.open("wb") as file, WRITERS[kind](file) as write:
        yield (lambda rows: write(rows.select(brief))) if kind == ".tsv" else write
