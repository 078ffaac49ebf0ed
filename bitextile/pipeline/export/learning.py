"""What an export learns from its training rows, and never from dev or test."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from bitextile import formats
from bitextile.errors import InputError
from bitextile.formats.rows import ReadOptions
from bitextile.pipeline.export.options import ExportOptions
from bitextile.schemas.frames import fair_sample
from bitextile.schemas.report import Cell
from bitextile.tasks import subwords
from bitextile.tasks.align.statistical import divided
from bitextile.tasks.lexicon import methods
from bitextile.tasks.noise.words import MASK, SEPARATOR
from bitextile.tasks.prepare.pairs import clean_pairs
from bitextile.tasks.views import mixture
from bitextile.tasks.views.texts import Learned, changed
from bitextile.tasks.views.view import tag
from bitextile.text import truecasing
from bitextile.text.languages import Language, LanguagePair, canonical

Texts = Mapping[Language, Callable[[], Iterator[pl.DataFrame]]]
"""For each language, a way to read its training rows' `id` and `text`."""

_TEMPERATURE = 5  # Of a joint vocabulary's sample, as in Arivazhagan et al. (2019).
_MOST_MERGES = 32_000
_LEXICON_PAIRS, _SURE = 10_000, 0.25


def learn(options: ExportOptions, texts: Texts) -> Learned:
    learned = Learned()
    if "truecase" in options.text:
        folded = {"fold"} & set(options.text)
        lowered = {
            lang.code: truecasing.learn(
                (changed(rows["text"], lang, [*folded], learned) for rows in read()), lang
            )
            for lang, read in texts.items()
        }
        learned = Learned(lowered)
    if not options.vocabulary:
        return learned
    before = [name for name in options.text if name != "pieces"]
    sizes = {lang: sum(map(len, read())) for lang, read in texts.items()}
    marks = [*map(tag, texts), SEPARATOR, MASK, *filter(None, [options.tag])]
    marks += [f"<extra_id_{n}>" for n in range(100 * (options.view == "deltalm"))]
    vocabularies: dict[str, subwords.Vocabulary] = {}
    for group in [[lang] for lang in texts] if options.separate_vocabularies else [list(texts)]:
        total = min(sum(sizes[lang] for lang in group), subwords.MOST_SENTENCES)
        shares = mixture.shares(
            {lang: sizes[lang] for lang in group}, options.temperature or _TEMPERATURE
        )
        samples = []
        for lang in group:
            own = fair_sample(texts[lang](), round(total * shares[lang]))
            own = mixture.resampled(own, total * shares[lang] / max(len(own), 1), (options.seed, 0))
            samples.append(changed(own["text"], lang, before, learned))
        merges = min(total // 4, _MOST_MERGES)
        vocabulary = subwords.learn(
            [pl.concat(samples)], merges, options.vocabulary, options.vocabulary_size, marks
        )
        vocabularies |= dict.fromkeys((lang.code for lang in group), vocabulary)
    return replace(learned, vocabularies=vocabularies)


def measured(
    options: ExportOptions, learned: Learned, lang: Language, texts: pl.Series
) -> list[Cell]:
    """A language's vocabulary size, and on some texts its pieces for each, and what it lacks."""
    vocabulary, before = learned.vocabularies[lang.code], [n for n in options.text if n != "pieces"]
    pieces = vocabulary.pieces(changed(texts, lang, before, learned)).explode().drop_nulls()
    unknown, in_bytes = (pieces == subwords.UNKNOWN).sum(), pieces.str.contains(r"^<0x..>$").sum()
    shares = (f"{int(count) / max(len(pieces), 1):.2%}" for count in (unknown, in_bytes))
    return [lang.code, len(vocabulary), len(pieces) / max(len(texts), 1), *shares]


def save(learned: Learned, folder: Path, stem: str, separate: bool) -> dict[str, str]:
    """Write the vocabularies, and name each language's file."""
    names = {
        code: f"{stem}vocabulary{f'.{code}' * separate}{own.extension}"
        for code, own in learned.vocabularies.items()
    }
    for code, name in names.items():
        (folder / name).write_bytes(learned.vocabularies[code].model)
    return names


def restore(texts: pl.Series, lang: Language, record: Path) -> pl.Series:
    """A translator's output, with the text views of the export that it learned from undone."""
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


def read_terms(file: str, langs: LanguagePair) -> pl.DataFrame:
    """A user's lexicon or glossary, which is a file of pairs like any other."""
    rows = clean_pairs(pl.concat(formats.read([Path(file)], langs, ReadOptions())), langs)
    if len(bad := rows.filter(pl.col("reasons").list.len() > 0)):
        raise InputError(f"{file}, line {bad['line'][0]}, is not a term and its translation.")
    if (terms := rows.filter(pl.col("src") != "", pl.col("tgt") != "")).is_empty():
        raise InputError(f"{file} has no entries. Each line is a term, a tab and its translation.")
    return terms["src", "tgt"]


def induced(
    pairs: Mapping[LanguagePair, Iterator[pl.DataFrame]], langs: Sequence[Language]
) -> dict[Language, pl.DataFrame]:
    """For each language, its words' sure translations into every language that it has pairs with."""
    found = {
        lang: [pl.DataFrame(schema=dict.fromkeys(("word", "translation", "lang"), pl.String))]
        for lang in langs
    }
    for (a, b), frames in pairs.items():
        sample = fair_sample((rows["id", "src", "tgt"] for rows in frames), _LEXICON_PAIRS)
        if sample.is_empty():
            continue
        src, tgt = divided(sample, (a, b))
        links = methods.statistical_links(src, tgt)
        turned = methods.from_links(tgt, src, links.rename({"i": "j", "j": "i"}))
        for own, other, entries in ((a, b, methods.from_links(src, tgt, links)), (b, a, turned)):
            sure = methods.best(
                entries.filter(pl.col("score") >= _SURE, pl.col("src") != pl.col("tgt")), 3
            )
            found.setdefault(own, []).append(
                sure.select(word="src", translation="tgt", lang=pl.lit(other.code))
            )
    return {lang: pl.concat(own) for lang, own in found.items()}
