"""`export`: the selected pairs as files, with a record of where they came from."""

import json
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any, Literal

import polars as pl

from bitextile import formats
from bitextile.errors import InputError
from bitextile.formats import destination
from bitextile.formats.lines import write_lines
from bitextile.formats.rows import Write
from bitextile.pipeline.config import validated
from bitextile.pipeline.export.selection import Direction, Selection
from bitextile.pipeline.workspace import Workspace
from bitextile.schemas.tables import PAIRS, SPLITS
from bitextile.text.languages import pair_name

RECORD = "export.json"
_OTHER_FILES = (".txt", ".csv", ".json", ".xlsx", ".xlf", ".xliff", ".gz", ".zip")


class ExportOptions(Selection):
    format: Literal["text", "tsv", "jsonl", "parquet", "tmx", "translation"] | None = None
    """By default the output's extension, or aligned text in a folder."""


@dataclass(frozen=True)
class Exported:
    version: str
    files: dict[str, int]
    """The rows in each file."""


def pairs(folder: str | Path = ".", **options: Any) -> pl.DataFrame:
    """The pairs that an export with these options would hold, by default of the training split."""
    chosen = validated(Selection, _listed(options), "options")
    ways = chosen.directions(Workspace(folder).versions.open(chosen.version))
    return pl.concat(_rows(chosen, ways, chosen.split or ("train",)))


def export(output: str | Path, folder: str | Path = ".", **options: Any) -> Exported:
    """Write a version to one file, or to a folder with files for each direction and split.

    One file holds the training split unless others are named.
    """
    workspace, output = Workspace(folder), str(output)
    chosen = validated(ExportOptions, _listed(options), "options")
    version = workspace.versions.open(chosen.version)
    ways, name = chosen.directions(version), output.rpartition("/")[2]
    if formats.kind(Path(name)) in formats.WRITERS:
        _check_file(chosen, formats.kind(Path(name)), ways)
        place, record = output.removesuffix(name) or ".", f"{name}.{RECORD}"
        plan: dict[str, tuple[list[Direction], Iterable[str]]] = {
            name: (ways, chosen.split or ("train",))
        }
    else:
        _check_folder(output)
        place, record = output, RECORD
        extension = {"translation": ".jsonl", "text": ""}.get(
            kind := chosen.format or "text", f".{kind}"
        )
        plan = {
            f"{split}.{pair_name(way.langs)}{extension}": ([way], (split,))
            for way in ways
            for split in chosen.split or SPLITS
        }
    files: dict[str, int] = {}
    if not destination.is_remote(place):
        workspace.refuse_as_output(Path(place, record))
    with destination.delivering(place) as draft:
        for file, (own, splits) in plan.items():
            with _writer(draft / file, chosen, own) as (write, names):
                count = 0
                for rows in _rows(chosen, own, splits):
                    write(rows)
                    count += len(rows)
            files |= dict.fromkeys(names, count)
        for file in () if destination.is_remote(place) else files:
            workspace.refuse_as_output(Path(place, file))
        described = {
            "version": version.name,
            "options": chosen.model_dump(exclude_defaults=True),
            "files": files,
        }
        (draft / record).write_text(json.dumps(described, indent=2, ensure_ascii=False), "utf-8")
        if record == RECORD:
            _refuse_leftovers(output, [*files, record])
    return Exported(version.name, files)


def _listed(options: dict[str, Any]) -> dict[str, Any]:
    """One value stands for a list of it, and None for the default."""
    several = {name for name, field in Selection.model_fields.items() if field.default == ()}
    given = {name: value for name, value in options.items() if value is not None}
    return {k: [v] if k in several and isinstance(v, str) else v for k, v in given.items()}


def _rows(
    chosen: Selection, ways: Iterable[Direction], splits: Iterable[str]
) -> Iterator[pl.DataFrame]:
    found = (chosen.rows(way, split) for way in ways for split in splits)
    return chain([PAIRS.to_frame()], *found)


@contextmanager
def _writer(
    path: Path, chosen: ExportOptions, ways: list[Direction]
) -> Iterator[tuple[Write, list[str]]]:
    """A function to call with each frame, and the names of the files that it fills."""
    with ExitStack() as stack:
        if formats.kind(path) not in formats.WRITERS:
            names = [f"{path.name}.{lang}" for lang in ways[0].langs]
            files = [stack.enter_context(path.with_name(name).open("wb")) for name in names]

            def aligned(rows: pl.DataFrame) -> None:
                for file, side in zip(files, ("src", "tgt"), strict=True):
                    write_lines(file, rows[side])

            yield aligned, names
            return
        brief = ["src", "tgt", *(["src_lang", "tgt_lang"] if len(ways) > 1 else [])]
        write = stack.enter_context(formats.writer(path, brief))
        if chosen.format != "translation":
            yield write, [path.name]
            return
        src, tgt = ways[0].langs
        shape = pl.struct(pl.col("src").alias(src.code), pl.col("tgt").alias(tgt.code))
        yield lambda rows: write(rows.select("id", translation=shape)), [path.name]


def _check_file(chosen: ExportOptions, kind: str, ways: list[Direction]) -> None:
    fitting = (".jsonl", ".parquet") if chosen.format == "translation" else (f".{chosen.format}",)
    if chosen.format and kind not in fitting:
        raise InputError(f"A {kind} file cannot hold the format {chosen.format}. Name a folder.")
    if chosen.format == "translation" and len(ways) != 1:
        raise InputError("A file of translations holds one direction. Name it, or name a folder.")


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
