"""Users' files, read and written. The extension chooses the format, and each has a module here."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from itertools import chain
from pathlib import Path

import polars as pl

from bitextile.errors import InputError
from bitextile.formats import aligned, compression, limits
from bitextile.formats.atomic import atomically
from bitextile.formats.rows import Reader, ReadOptions, Write, schema, text_columns
from bitextile.schemas.frames import rebatched
from bitextile.text.languages import Language

WRITERS = (".tsv", ".jsonl", ".parquet", ".tmx")

# Modules are named, not imported, so that a format's library loads only when it is needed.
_MODULES = {
    ".tsv": "tsv",
    ".csv": "csv",
    ".parquet": "parquet",
    ".tmx": "tmx",
    ".docx": "docx",
    **dict.fromkeys((".xlsx", ".xlsm"), "xlsx"),
    **dict.fromkeys((".jsonl", ".ndjson"), "jsonl"),
    **dict.fromkeys((".xlf", ".xliff", ".sdlxliff", ".mqxliff"), "xliff"),
    **dict.fromkeys((".po", ".pot"), "po"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
}
_DOCUMENTS = ("html", "docx")
# These are read out of order, which a compressed stream does not allow.
_CONTAINERS = (".parquet", ".xlsx", ".xlsm", ".docx")
_UNREAD = {
    **dict.fromkeys((".pdf", ".epub", ".ppt", ".pptx"), "Save its text as .txt"),
    **dict.fromkeys((".doc", ".odt", ".rtf"), "Save it as .docx"),
    **dict.fromkeys((".xls", ".xlsb", ".ods"), "Save it as .xlsx"),
    **dict.fromkeys((".zip", ".tar", ".tgz", ".7z", ".rar"), "Unpack it and name its files"),
    **dict.fromkeys((".arrow", ".feather"), "Save it as .parquet"),
    ".json": "Save it with one object on each line, as .jsonl",
    ".xml": "If it is TMX or XLIFF, rename it to .tmx or .xlf",
    ".mo": "Name the .po file that it was compiled from",
}


def kind(path: Path) -> str:
    """The extension that names a file's format: .tsv for both a.TSV and a.tsv.gz."""
    outer, inner = path.suffix.lower(), Path(path.stem).suffix.lower()
    if outer not in compression.CODECS:
        return outer
    return inner + outer if inner in _CONTAINERS else inner


def is_lines(path: Path) -> bool:
    """Whether a file is read as plain lines or as a TSV, having no other format's extension."""
    extension = kind(path)
    return _MODULES.get(extension, "tsv") == "tsv" and not _unread(extension)


def read(
    paths: Sequence[Path], langs: Sequence[Language], options: ReadOptions
) -> Iterator[pl.DataFrame]:
    """One or more frames of text in one language, or of pairs from one file or two aligned ones."""
    if options.columns and len(options.columns) != len(text_columns(langs)):
        raise InputError(
            f"`columns` names {len(options.columns)} for {paths[0]}. Name one for each language."
        )
    if len(paths) == 2:
        src, tgt = (_read(paths[side], [langs[side]], _of_side(options, side)) for side in (0, 1))
        frames = aligned.paired((paths[0], paths[1]), src, tgt)
    else:
        frames = _read(paths[0], langs, options)
    return rebatched(chain([schema(langs).to_frame()], frames))


@contextmanager
def writer(path: Path, brief: Sequence[str]) -> Iterator[Write]:
    """Yield a function to call with each frame. A TSV has no header, and only the `brief` columns."""
    with (
        atomically(path) as draft,
        compression.writing(draft) as file,
        import_module(f"{__name__}.{_MODULES[kind(path)]}").writer(file) as write,
    ):
        yield (lambda rows: write(rows.select(brief))) if kind(path) == ".tsv" else write


def _of_side(options: ReadOptions, side: int) -> ReadOptions:
    columns = options.columns and (options.columns[side],)
    return options.model_copy(update={"columns": columns})


def _read(path: Path, langs: Sequence[Language], options: ReadOptions) -> Iterator[pl.DataFrame]:
    reader = _reader(path, langs, options)
    if path.is_file() and not path.stat().st_size:
        return
    for rows in reader(path, langs, options):
        yield limits.check_lengths(path, rows)


def _unread(extension: str) -> str | None:
    """What to do with a kind of file that is not read."""
    packed = extension.endswith(tuple(compression.CODECS))
    return _UNREAD.get(extension, "Decompress it" if packed else None)


def _reader(path: Path, langs: Sequence[Language], options: ReadOptions) -> Reader:
    extension = kind(path)
    if fix := _unread(extension):
        raise InputError(f"{path} is a {extension} file, which is not read.\n{fix}.")
    module = _MODULES.get(extension, "tsv" if len(langs) > 1 or options.columns else "lines")
    if module in _DOCUMENTS and len(langs) > 1:
        raise InputError(
            f"{path} is a document, which holds text in one language and no pairs.\n"
            "Pair it with its translation using: bitextile mine --documents"
        )
    return import_module(f"{__name__}.{module}").read
