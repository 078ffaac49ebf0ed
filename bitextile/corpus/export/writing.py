"""`export`: a stream as files, with a record of where they came from."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from bitextile import formats
from bitextile.corpus.export import record
from bitextile.corpus.export.record import RECORD
from bitextile.corpus.export.selection import Direction
from bitextile.corpus.export.sources import Source, source_name
from bitextile.corpus.export.stream import Stream
from bitextile.errors import InputError
from bitextile.formats import destination
from bitextile.formats.lines import write_lines
from bitextile.formats.rows import Write
from bitextile.schemas.report import Section
from bitextile.schemas.tables import SPLITS

_OTHER_FILES = (".txt", ".csv", ".json", ".xlsx", ".xlf", ".xliff", ".gz", ".zip")

Plan = dict[str, tuple[Sequence[Source], Sequence[str]]]
"""Each file's sources and splits."""


@dataclass(frozen=True)
class Exported:
    version: str
    files: dict[str, int]
    """The rows in each file."""
    sections: list[Section]


def export(output: str | Path, folder: str | Path = ".", **options: Any) -> Exported:
    """Write a version to one file, or to a folder with files for each direction and split.

    One file, like a view, holds the training split unless others are named.
    """
    stream, output = Stream.of(folder, options), str(output)
    name, files = output.rpartition("/")[2], dict[str, int]()
    if formats.kind(Path(name)) in formats.WRITERS:
        place, stem, plan = output.removesuffix(name) or ".", f"{name}.", _one_file(stream, name)
    else:
        _check_folder(output)
        place, stem, plan = output, "", _in_folder(stream)

    def refuse(*names: str) -> None:
        for file in () if destination.is_remote(place) else names:
            stream.sources.workspace.refuse_as_output(Path(place, file))

    refuse(stem + RECORD, *plan)
    with destination.delivering(place) as draft:
        for file, (sources, splits) in plan.items():
            with _writer(draft / file, stream, sources) as (write, names):
                count = 0
                for rows in stream.frames(sources, splits):
                    write(rows)
                    count += len(rows)
            files |= dict.fromkeys(names, count)
        result = Exported(stream.sources.version.name, files, record.sections(stream))
        record.write(stream, files, result.sections, draft, stem)
        refuse(*files)
        if not stem:
            _refuse_leftovers(output, [*files, RECORD])
    return result


def _one_file(stream: Stream, name: str) -> Plan:
    wanted, kind = stream.options.format, formats.kind(Path(name))
    fitting = (".jsonl", ".parquet") if wanted == "translation" else (f".{wanted}",)
    if (wanted and kind not in fitting) or (stream.options.view and kind == ".tmx"):
        raise InputError(f"A {kind} file cannot hold {wanted or 'a view'}. Name a folder.")
    if wanted == "translation" and len(stream.sources.ways) != 1:
        raise InputError("A file of translations holds one direction. Name it, or name a folder.")
    return {name: (stream.sources.all, stream.options.split)}


def _in_folder(stream: Stream) -> Plan:
    view, splits = stream.options.view, stream.options.split
    kind = stream.options.format or ("jsonl" if view else "text")
    extension = {"translation": ".jsonl", "text": ""}.get(kind, f".{kind}")
    if view:
        return {
            f"{split}.{view}{extension}": (stream.sources.all, [split])
            for split in splits or ["train"]
        }
    return {
        f"{split}.{source_name(way)}{extension}": ([way], [split])
        for way in stream.sources.ways
        for split in splits or SPLITS
    }


@contextmanager
def _writer(
    path: Path, stream: Stream, sources: Sequence[Source]
) -> Iterator[tuple[Write, list[str]]]:
    """A function to call with each frame, and the names of the files that it fills."""
    sides = ["input", "target"] if stream.options.view else ["src", "tgt"]
    codes = [lang.code for way in sources[:1] if isinstance(way, Direction) for lang in way.langs]
    with ExitStack() as stack:
        if formats.kind(path) not in formats.WRITERS:
            names = [f"{path.name}.{end}" for end in (sides if stream.options.view else codes)]
            files = [stack.enter_context(path.with_name(name).open("wb")) for name in names]

            def aligned(rows: pl.DataFrame) -> None:
                for file, side in zip(files, sides, strict=True):
                    write_lines(file, rows[side])

            yield aligned, names
            return
        brief = [*sides, *(["src_lang", "tgt_lang"] if len(sources) > 1 else [])]
        write = stack.enter_context(formats.writer(path, brief))
        if stream.options.format != "translation":
            yield write, [path.name]
            return
        shape = pl.struct(pl.col(side).alias(code) for side, code in zip(sides, codes, strict=True))
        yield lambda rows: write(rows.select("id", translation=shape)), [path.name]


def _check_folder(output: str) -> None:
    if Path(output).suffix.lower() in _OTHER_FILES or Path(output).is_file():
        raise InputError(
            f"{output} cannot be written. Name a folder, or a file that ends in "
            f"{', '.join(formats.WRITERS)}."
        )


def _refuse_leftovers(folder: str, written: list[str]) -> None:
    """An earlier export's file beside this one's would be taken for a part of it."""
    stale = [
        n
        for n in destination.names_in(folder)
        if n.partition(".")[0] in SPLITS and n not in written
    ]
    if stale:
        raise InputError(
            f"{folder} holds {min(stale)}, which is no part of this export. Name an empty folder."
        )
