"""An export's truecasers, vocabularies and lexicons. They learn from train, never dev or test."""

from dataclasses import replace
from itertools import chain
from pathlib import Path

import polars as pl

from bitextile import formats
from bitextile.corpus.export.selection import directions
from bitextile.corpus.export.sources import Sources
from bitextile.errors import InputError
from bitextile.formats.rows import ReadOptions
from bitextile.schemas.frames import fair_sample
from bitextile.schemas.tables import PAIRS, PASSED
from bitextile.tasks import subwords
from bitextile.tasks.lexicon.induced import induced
from bitextile.tasks.noise.words import bare
from bitextile.tasks.prepare.pairs import clean_pairs
from bitextile.tasks.views import mixture
from bitextile.tasks.views.registry import VIEWS, marks
from bitextile.tasks.views.texts import Learned, changed
from bitextile.tasks.views.view import Setting
from bitextile.text import truecasing
from bitextile.text.folding import fold
from bitextile.text.languages import Language

_TEMPERATURE = 5  # Of a joint vocabulary's sample, as in Arivazhagan et al. (2019).
_MOST_MERGES = 32_000


def fit(sources: Sources) -> Learned:
    """Fit the truecasers and the vocabularies that the options ask for."""
    options, langs = sources.options, sources.languages
    cased = langs if "truecase" in options.text else []
    learned = Learned({lang.code: _fit_truecaser(sources, lang) for lang in cased})
    vocabularies: dict[str, subwords.Vocabulary] = {}
    if options.vocabulary:
        for group in [[lang] for lang in langs] if options.separate_vocabularies else [langs]:
            vocabulary = _fit_vocabulary(sources, group, options.vocabulary, learned)
            vocabularies |= dict.fromkeys((lang.code for lang in group), vocabulary)
    return replace(learned, vocabularies=vocabularies)


def _fit_truecaser(sources: Sources, lang: Language) -> pl.Series:
    texts = (rows["text"] for rows in sources.texts(lang, "train"))
    return truecasing.learn(map(fold, texts) if "fold" in sources.options.text else texts, lang)


def _fit_vocabulary(
    sources: Sources, langs: list[Language], kind: str, learned: Learned
) -> subwords.Vocabulary:
    options = sources.options
    sizes = {lang: sum(map(len, sources.texts(lang, "train"))) for lang in langs}
    total, samples = min(sum(sizes.values()), subwords.MOST_SENTENCES), []
    for lang, share in mixture.shares(sizes, options.temperature or _TEMPERATURE).items():
        rows = fair_sample(sources.texts(lang, "train"), round(total * share))
        rows = mixture.resampled(rows, total * share / max(len(rows), 1), (options.seed, 0))
        samples.append(changed(rows["text"], lang, options.before_pieces, learned))
    special = [*marks(options.view, sources.languages), *filter(None, [options.tag])]
    merges = min(total // 4, _MOST_MERGES)
    return subwords.learn([pl.concat(samples)], merges, kind, options.vocabulary_size, special)


def view_setting(sources: Sources) -> Setting:
    """Read or induce the glossary or the lexicons that the training view needs."""
    options = sources.options
    if options.glossary:
        return Setting(glossary=_read_terms(sources, options.glossary))
    if options.lexicon:
        terms = _read_terms(sources, options.lexicon)
        entries = terms.select(
            word=bare(terms["src"]), translation="tgt", lang=pl.lit(None, pl.String)
        )
        return Setting(lexicons={sources.directions[0].langs[0]: entries})
    if not (options.view and VIEWS[options.view].needs_lexicon):
        return Setting()
    # It is induced only from selected pairs, so that an option on licences holds for its words too.
    pairs = {
        direction.langs: chain([PAIRS.to_frame()], direction.pairs("train", options.condition()))
        for direction in directions(sources.version)
        if set(direction.langs) & set(sources.paired_languages)
    }
    return Setting(lexicons=induced(pairs, sources.paired_languages))


def _read_terms(sources: Sources, file: str) -> pl.DataFrame:
    """Read a user's lexicon or glossary, which is a file of pairs in any format."""
    if len(sources.directions) != 1:
        raise InputError(f"{file} is for one direction. Name it with --direction.")
    langs = sources.directions[0].langs
    rows = clean_pairs(pl.concat(formats.read([Path(file)], langs, ReadOptions())), langs)
    if len(bad := rows.filter(~PASSED)):
        raise InputError(f"{file}, line {bad['line'][0]}, is not a term and its translation.")
    terms = rows.filter(pl.col("src") != "", pl.col("tgt") != "")["src", "tgt"]
    if terms.is_empty():
        raise InputError(f"{file} has no entries. Each line is a term, a tab and its translation.")
    return pl.DataFrame(list(map(fold, terms))) if "fold" in sources.options.text else terms
