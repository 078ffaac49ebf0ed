"""Finding, checking and scoring pairs."""

from collections.abc import Iterable, Iterator, Sequence

import polars as pl

from bitextile.errors import InputError
from bitextile.pipeline import checking, mining, reading
from bitextile.pipeline.files.job import Job, Pairs, Texts
from bitextile.progress import progress
from bitextile.schemas.tables import PASSED
from bitextile.storage.cache import Shards
from bitextile.tasks.prepare.pairs import clean_pairs
from bitextile.tasks.prepare.sentences import prepare_sentences
from bitextile.text.languages import Language, LanguagePair


def mine(job: Job, a: Texts, b: Texts, codes: Sequence[str]) -> Iterator[pl.DataFrame]:
    """Mined pairs, with their reasons."""
    langs = job.pair(codes, encoded=True)
    sides = sentences(job, a, langs[0], "a"), sentences(job, b, langs[1], "b")
    for lang, side in zip(langs, sides, strict=True):
        mining.embed_sentences(job.tools.vectors, lang, side)
    return _checked(job, mining.mine_pairs(job.tools, langs, sides), langs)


def sentences(job: Job, texts: Texts, lang: Language, name: str) -> Shards:
    """Clean, checked and deduplicated sentences."""
    found, frames = job.open(texts, (lang,), name)
    prepared = (prepare_sentences(rows, lang, split=False) for rows in frames)
    return reading.gather_sentences(job.tools, lang, [(found, job.tools.cache.spill(prepared))])


def filter(
    job: Job, pairs: Pairs, codes: Sequence[str], rules_only: bool
) -> Iterator[pl.DataFrame]:
    """Every row in order, with its reasons."""
    if rules_only and job.tools.settings.scoring.best_words:
        raise InputError("The best words are chosen by quality, which --rules-only leaves out.")
    langs = job.pair(codes)
    return _checked(job, drafts(job, pairs, langs), langs, rules_only)


def score(job: Job, pairs: Pairs, codes: Sequence[str]) -> Iterator[pl.DataFrame]:
    """Every row in order, with its scores."""
    langs = job.pair(codes, encoded=True)
    read = job.tools.cache.spill(drafts(job, pairs, langs))
    with progress("Scoring", 2 * read.count(PASSED)) as advance:
        yield from (job.tools.scorer.scored(rows, PASSED, langs, advance) for rows in read)


def drafts(job: Job, pairs: Pairs, langs: LanguagePair) -> Iterator[pl.DataFrame]:
    found, frames = job.open(pairs, langs)
    return reading.given((clean_pairs(rows, langs) for rows in frames), langs, found)


def _checked(
    job: Job, drafts: Iterable[pl.DataFrame], langs: LanguagePair, rules_only: bool = False
) -> Iterator[pl.DataFrame]:
    pairs = job.tools.cache.spill(checking.with_rules(job.tools, drafts, langs))
    pairs = pairs if rules_only else checking.scored(job.tools, pairs, langs)
    return checking.selected(job.tools, pairs, langs)
