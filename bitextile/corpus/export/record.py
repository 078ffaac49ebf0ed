"""export.json and what lies beside it: written after an export, and read to undo its text views."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

import polars as pl

from bitextile.corpus.export.sources import Sources
from bitextile.corpus.export.stream import Stream
from bitextile.errors import InputError
from bitextile.schemas.frames import fair_sample
from bitextile.schemas.report import Cell, Section, Table
from bitextile.tasks import subwords
from bitextile.tasks.views.texts import Learned, changed
from bitextile.text.hashing import file_digest
from bitextile.text.languages import Language, canonical

RECORD = "export.json"

_MEASURED = 5_000


def sections(stream: Stream) -> list[Section]:
    """The mixture and the vocabularies, if there are any."""
    mixed = [_mixture(stream.sources)] if stream.options.temperature else []
    if not stream.learned.vocabularies:
        return mixed
    header = "Language", "Pieces", "For each sentence", "Unknown", "Spelled in bytes"
    table = Table(header, [_measured(stream, lang) for lang in stream.sources.all_languages])
    return [
        *mixed,
        Section("Vocabulary", "Measured on dev, or else on training text.", table=table),
    ]


def _mixture(sources: Sources) -> Section:
    epoch, total = sources.options.epoch, max(sum(sources.sizes.values()), 1)
    rates = sources.rates(epoch)
    rows = [
        (name, size, f"{size / total:.1%}", f"{size * rates[name] / total:.1%}", rates[name])
        for name, size in sources.sizes.items()
    ]
    table = Table(("Direction", "Rows", "Share", "Sampled share", "Repeats"), rows)
    return Section("Mixture", f"At a temperature of {sources.temperature(epoch):g}.", table=table)


def _measured(stream: Stream, lang: Language) -> list[Cell]:
    rows = fair_sample(stream.sources.texts(lang, "dev"), _MEASURED)
    if rows.is_empty():
        rows = fair_sample(stream.sources.texts(lang, "train"), _MEASURED)
    vocabulary = stream.learned.vocabularies[lang.code]
    texts = changed(rows["text"], lang, stream.options.before_pieces, stream.learned)
    pieces = vocabulary.pieces(texts).explode().drop_nulls()
    lacking = pieces == subwords.UNKNOWN, pieces.str.contains(r"^<0x..>$")
    shares = (f"{int(own.sum()) / max(len(pieces), 1):.2%}" for own in lacking)
    return [lang.code, len(vocabulary), len(pieces) / max(len(texts), 1), *shares]


def write(
    stream: Stream, files: Mapping[str, int], tables: Sequence[Section], folder: Path, stem: str
) -> None:
    """Write the vocabularies and the record, under names that start with `stem`."""
    sources, options, vocabularies = stream.sources, stream.options, {}
    for code, vocabulary in stream.learned.vocabularies.items():
        own = f".{code}" if options.separate_vocabularies else ""
        vocabularies[code] = f"{stem}vocabulary{own}{vocabulary.extension}"
        (folder / vocabularies[code]).write_bytes(vocabulary.model)
    inputs = {file: file_digest(Path(file)) for file in (options.lexicon, options.glossary) if file}
    for lang in (source for source in sources.all if isinstance(source, Language)):
        for found in sources.workspace.texts[lang]:
            inputs |= zip(found.names, found.digests, strict=True)
    described = {
        "version": sources.version.name,
        "options": options.model_dump(exclude_defaults=True),
        "languages": [lang.code for lang in sources.all_languages],
        "files": files,
        "vocabularies": vocabularies,
        "other inputs": inputs,
        **{section.title.lower(): asdict(section.table) for section in tables if section.table},
    }
    (folder / f"{stem}{RECORD}").write_text(
        json.dumps(described, indent=2, ensure_ascii=False), "utf-8"
    )


def restore(texts: pl.Series, lang: Language, exported: Path) -> pl.Series:
    """A translator's output, with the text views of the export that it learned from undone."""
    record = exported / RECORD if exported.is_dir() else Path(f"{exported}.{RECORD}")
    try:
        described = json.loads(record.read_bytes())
        names, files = described["options"].get("text", ()), described["vocabularies"]
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{record} is not the export.json of an export.") from None
    own = next((code for code in described["languages"] if canonical(code) == lang.tag), None)
    if not own:
        raise InputError(f"That export has no {lang}. It has {', '.join(described['languages'])}.")
    vocabularies = (
        {lang.code: subwords.load(record.with_name(files[own]))} if "pieces" in names else {}
    )
    return changed(texts, lang, names, Learned(vocabularies=vocabularies), reverse=True)
