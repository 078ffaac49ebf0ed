"""`export`: write a stream of rows to files, with a record of where they came from."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from bitextile import formats
from bitextile.corpus.export import record
from bitextile.corpus.export.formats import FORMATS
from bitextile.corpus.export.record import RECORD
from bitextile.corpus.export.sources import Source, Sources, columns_of, source_name
from bitextile.corpus.export.stream import Stream
from bitextile.errors import InputError
from bitextile.formats import destination
from bitextile.formats.lines import write_lines
from bitextile.formats.rows import Write
from bitextile.schemas.report import Section
from bitextile.schemas.tables import SPLITS
from bitextile.workspace.workspace import Workspace

_UNWRITABLE = (".txt", ".csv", ".json", ".xlsx", ".xlf", ".xliff", ".gz", ".zip")

Plan = dict[str, tuple[Sequence[Source], Sequence[str]]]
"""For each file's name, the sources and the splits that go into it."""


@dataclass(frozen=True)
class Exported:
    version: str
    files: dict[str, int]
    """The number of rows in each file."""
    sections: list[Section]


def export(workspace: Workspace, output: str, options: Mapping[str, Any]) -> Exported:
    """Write a version to one file, or to a folder with files for each direction and split.

    A single file or a training view holds only the training split, unless `split` names others.
    """
    stream = Stream(Sources.of(workspace, options))
    name, files = output.rpartition("/")[2], dict[str, int]()
    if formats.kind(Path(name)) in formats.WRITERS:
        place, stem, plan = output.removesuffix(name) or ".", f"{name}.", _plan_file(stream, name)
    else:
        _check_folder(output)
        place, stem, plan = output, "", _plan_folder(stream)

    def refuse_as_output(*names: str) -> None:
        for file in () if destination.is_remote(place) else names:
            workspace.refuse_as_output(Path(place, file))

    refuse_as_output(stem + RECORD, *plan)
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
        refuse_as_output(*files)
        if not stem:
            _refuse_leftovers(output, [*files, RECORD])
    return result


def _plan_file(stream: Stream, name: str) -> Plan:
    options, extension = stream.options, formats.kind(Path(name))
    chosen = FORMATS[options.format or extension[1:]]
    if extension not in chosen.extensions or (options.view and not chosen.holds_views):
        held = options.format or "a view"
        raise InputError(f"A {extension} file cannot hold {held}. Name a folder.")
    if chosen.reshape and len(stream.sources.directions) != 1:
        raise InputError("A file of translations holds one direction. Name it, or name a folder.")
    return {name: (stream.sources.all, options.split)}


def _plan_folder(stream: Stream) -> Plan:
    view, splits, sources = stream.options.view, stream.options.split, stream.sources
    chosen = FORMATS[stream.options.format or ("jsonl" if view else "text")]
    extension = chosen.extensions[0] if chosen.extensions else ""
    if view:
        return {
            f"{split}.{view}{extension}": (sources.all, [split]) for split in splits or ["train"]
        }
    return {
        f"{split}.{source_name(direction)}{extension}": ([direction], [split])
        for direction in sources.directions
        for split in splits or SPLITS
    }


@contextmanager
def _writer(
    path: Path, stream: Stream, sources: Sequence[Source]
) -> Iterator[tuple[Write, list[str]]]:
    """Yield a function that writes a frame, and the names of the one or two files that it fills."""
    view, reshape = stream.options.view, FORMATS[stream.options.format or "text"].reshape
    sides = ["input", "target"] if view else ["src", "tgt"]
    langs = [lang for source in sources[:1] for lang in columns_of(source).values()]
    if formats.kind(path) in formats.WRITERS:
        tsv_columns = [*sides, "src_lang", "tgt_lang"] if len(sources) > 1 else sides
        with formats.writer(path, tsv_columns) as write:
            yield lambda rows: write(reshape(rows, *langs) if reshape else rows), [path.name]
        return
    names = [f"{path.name}.{end}" for end in (sides if view else (lang.code for lang in langs))]
    with path.with_name(names[0]).open("wb") as src, path.with_name(names[1]).open("wb") as tgt:

        def write_aligned(rows: pl.DataFrame) -> None:
            write_lines(src, rows[sides[0]])
            write_lines(tgt, rows[sides[1]])

        yield write_aligned, names


def _check_folder(output: str) -> None:
    if Path(output).suffix.lower() in _UNWRITABLE or Path(output).is_file():
        raise InputError(
            f"{output} cannot be written. Name a folder, or a file that ends in "
            f"{', '.join(formats.WRITERS)}."
        )


def _refuse_leftovers(folder: str, written: list[str]) -> None:
    """Refuse a folder with a file of an earlier export, which would pass for part of this one."""
    exported = (name for name in destination.names_in(folder) if name.partition(".")[0] in SPLITS)
    if stale := set(exported) - set(written):
        raise InputError(
            f"{folder} holds {min(stale)}, which is no part of this export. Name an empty folder."
        )
