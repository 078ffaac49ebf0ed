"""export.json, which describes an export, and `restore`, which reads it to undo the text views."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from itertools import chain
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

_SAMPLE_SIZE = 5_000


def sections(stream: Stream) -> list[Section]:
    """Tables of the mixture and of the vocabularies, where the export has them."""
    tables = [_mixture(stream.sources)] if stream.options.temperature else []
    if stream.learned.vocabularies:
        header = "Language", "Pieces", "For each sentence", "Unknown", "Spelled in bytes"
        table = Table(header, [_vocabulary_row(stream, lang) for lang in stream.sources.languages])
        tables += [Section("Vocabulary", "Measured on dev, or else on training text.", table=table)]
    return tables


def _mixture(sources: Sources) -> Section:
    epoch, total = sources.options.epoch, max(sum(sources.sizes.values()), 1)
    rates = sources.rates(epoch)
    rows = [
        (name, size, f"{size / total:.1%}", f"{size * rates[name] / total:.1%}", rates[name])
        for name, size in sources.sizes.items()
    ]
    table = Table(("Direction", "Rows", "Share", "Sampled share", "Repeats"), rows)
    return Section("Mixture", f"At a temperature of {sources.temperature(epoch):g}.", table=table)


def _vocabulary_row(stream: Stream, lang: Language) -> list[Cell]:
    rows = fair_sample(stream.sources.texts(lang, "dev"), _SAMPLE_SIZE)
    if rows.is_empty():
        rows = fair_sample(stream.sources.texts(lang, "train"), _SAMPLE_SIZE)
    vocabulary = stream.learned.vocabularies[lang.code]
    texts = changed(rows["text"], lang, stream.options.before_pieces, stream.learned)
    pieces = vocabulary.pieces(texts).explode().drop_nulls()
    unknown_and_bytes = pieces == subwords.UNKNOWN, pieces.str.contains(r"^<0x..>$")
    shares = (f"{int(mask.sum()) / max(len(pieces), 1):.2%}" for mask in unknown_and_bytes)
    return [lang.code, len(vocabulary), len(pieces) / max(len(texts), 1), *shares]


def write(
    stream: Stream, files: Mapping[str, int], tables: Sequence[Section], folder: Path, stem: str
) -> None:
    """Write the vocabularies and the record, under names that start with `stem`."""
    sources, options, vocabularies = stream.sources, stream.options, {}
    for code, vocabulary in stream.learned.vocabularies.items():
        infix = f".{code}" if options.separate_vocabularies else ""
        vocabularies[code] = f"{stem}vocabulary{infix}{vocabulary.extension}"
        (folder / vocabularies[code]).write_bytes(vocabulary.model)
    inputs = {file: file_digest(Path(file)) for file in (options.lexicon, options.glossary) if file}
    for text in chain.from_iterable(sources.monolingual.values()):
        inputs |= zip(text.names, text.digests, strict=True)
    record = {
        "version": sources.version.name,
        "options": options.model_dump(exclude_defaults=True),
        "languages": [lang.code for lang in sources.languages],
        "files": files,
        "vocabularies": vocabularies,
        "other inputs": inputs,
        **{section.title.lower(): asdict(section.table) for section in tables if section.table},
    }
    content = json.dumps(record, indent=2, ensure_ascii=False)
    (folder / f"{stem}{RECORD}").write_text(content, "utf-8")


def restore(texts: pl.Series, lang: Language, exported: Path) -> pl.Series:
    """Undo an export's text views in the output of a translator that was trained on it."""
    path = exported / RECORD if exported.is_dir() else Path(f"{exported}.{RECORD}")
    try:
        record = json.loads(path.read_bytes())
        names, files = record["options"].get("text", ()), record["vocabularies"]
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{path} is not the export.json of an export.") from None
    code = next((code for code in record["languages"] if canonical(code) == lang.tag), None)
    if not code:
        raise InputError(f"That export has no {lang}. It has {', '.join(record['languages'])}.")
    loaded = {lang.code: subwords.load(path.with_name(files[code]))} if "pieces" in names else {}
    return changed(texts, lang, names, Learned(vocabularies=loaded), reverse=True)
