"""TMX 1.1 to 1.4: a row for each translation unit."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import IO

import polars as pl

from bitextile.errors import InputError
from bitextile.formats import xml
from bitextile.formats.compression import reading
from bitextile.formats.labels import matching, spelled_as, tag_of_code
from bitextile.formats.rows import ReadOptions, Write, framed, schema
from bitextile.text.languages import Language

_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
# XML has no way to write the last two.
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\ufffe": "", "\uffff": ""}


def read(path: Path, langs: Sequence[Language], options: ReadOptions) -> Iterator[pl.DataFrame]:
    return framed(_units(path, langs, options), schema(langs))


def _units(
    path: Path, langs: Sequence[Language], options: ReadOptions
) -> Iterator[Sequence[object]]:
    seen: dict[tuple[str, ...], list[int | None]] = {}
    with reading(path) as file:
        for number, unit in enumerate(xml.elements(path, file, "tmx", "tu"), 1):
            variants = list(unit.iterchildren("{*}tuv"))
            codes = tuple(one.get(_LANG) or one.get("lang") or "" for one in variants)
            if codes not in seen:
                seen[codes] = _positions(codes, langs, options)
            texts = (
                None if at is None else xml.segment(variants[at].find("{*}seg"))
                for at in seen[codes]
            )
            yield number, *texts, False
    wanted = options.columns or langs
    for lang, positions in zip(wanted, zip(*seen.values(), strict=True), strict=False):
        if set(positions) == {None}:
            present = ", ".join(sorted({code for codes in seen for code in codes}))
            raise InputError(
                f"{path} has no text in {lang}. Its languages are: {present}.\n"
                "Correct the languages, or give the file's own codes as `columns`."
            )


def _positions(
    codes: Sequence[str], langs: Sequence[Language], options: ReadOptions
) -> list[int | None]:
    """Which variant holds each text. Of en-US and en-GB, en takes the first."""
    tags = list(map(tag_of_code, codes))
    if options.columns:
        matches = [spelled_as(codes, str(column)) for column in options.columns]
    else:
        matches = [spelled_as(codes, lang.code) or matching(tags, lang, langs) for lang in langs]
    return [min(positions, default=None) for positions in matches or [list(range(len(codes)))]]


@contextmanager
def writer(file: IO[bytes]) -> Iterator[Write]:
    """TMX 1.4, with a pair's id as `tuid` and its provenance as properties."""

    def text(column: str) -> pl.Expr:
        return pl.col(column).str.replace_many(_ENTITIES)

    def write(rows: pl.DataFrame) -> None:
        properties = [
            pl.format(f'<prop type="x-{name}">{{}}</prop>', text(name)).fill_null("")
            for name in ("origin", "source", "domain", "licence")
        ]
        variants = [
            pl.format('<tuv xml:lang="{}"><seg>{}</seg></tuv>', text(f"{side}_lang"), text(side))
            for side in ("src", "tgt")
        ]
        start = pl.format('<tu tuid="{}" srclang="{}">', "id", text("src_lang"))
        units = rows.select(pl.concat_str(start, *properties, *variants, pl.lit("</tu>\n")))
        file.write(units.to_series().str.join().item().encode())

    file.write(
        '<?xml version="1.0" encoding="UTF-8"?>\n<tmx version="1.4">\n'
        f'<header creationtool="Bitextile" creationtoolversion="{version("bitextile")}" '
        'segtype="sentence" o-tmf="Parquet" adminlang="en" srclang="*all*" datatype="plaintext"/>\n'
        "<body>\n".encode()
    )
    yield write
    file.write(b"</body>\n</tmx>\n")
