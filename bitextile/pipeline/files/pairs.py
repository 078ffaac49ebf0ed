"""Finding, checking and scoring pairs."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import product

import polars as pl

from bitextile.errors import InputError
from bitextile.pipeline import checking, mining, reading, searching
from bitextile.pipeline.collection import Both, Collection
from bitextile.pipeline.documents import aligned_whole
from bitextile.pipeline.files.job import Job, Pairs, Texts
from bitextile.pipeline.scoring import explain_unrated
from bitextile.progress import progress
from bitextile.schemas.tables import PASSED
from bitextile.storage.cache import Shards
from bitextile.tasks.prepare.sentences import prepare_sentences
from bitextile.text.languages import Language, LanguagePair
from bitextile.text.words import require_segmenter


def mine(
    job: Job, a: Texts, b: Texts, codes: Sequence[str], documents: bool
) -> Iterator[pl.DataFrame]:
    """Mined pairs with their reasons, or every aligned group of two documents."""
    tools, langs = job.tools, job.pair(codes, encoded=True)
    tools.scorer.calibration(langs)  # One that does not fit is refused before any embedding.
    both = Both(
        Collection(tools, langs[0], sentences(job, a, langs[0], "a", documents)),
        Collection(tools, langs[1], sentences(job, b, langs[1], "b", documents)),
    )
    if documents:
        groups = _scored(job, tools.cache.spill(both.drafts(aligned_whole(both))), langs)
        return (rows.with_columns(pl.col("reasons").list.head(0)) for rows in groups)
    for side in both:
        side.embed()
    shards = [searching.shards(side) for side in both]
    searches = [searching.search_pair(tools, langs, pair) for pair in product(*shards)]
    return _checked(job, mining.drafts(both, mining.mine(both, searches), []), langs)


def sentences(
    job: Job, texts: Texts, lang: Language, name: str, is_document: bool = False
) -> Shards:
    """Clean, checked and deduplicated sentences."""
    found, frames = job.open(texts, (lang,), name)
    found = replace(found, documents="files") if is_document else found
    prepared = (
        prepare_sentences(reading.as_text(rows, found), lang, split=False) for rows in frames
    )
    return reading.checked_sentences(job.tools, lang, job.tools.cache.spill(prepared))


def filter(
    job: Job, pairs: Pairs, codes: Sequence[str], rules_only: bool
) -> Iterator[pl.DataFrame]:
    """Every row in order, with its reasons."""
    if rules_only and job.tools.settings.scoring.best_words:
        raise InputError("The best words are chosen by quality, which --rules-only leaves out.")
    langs = job.pair(codes)
    if job.tools.settings.scoring.best_words:
        require_segmenter(langs[0])
    return _checked(job, drafts(job, pairs, langs), langs, rules_only)


def score(job: Job, pairs: Pairs, codes: Sequence[str]) -> Iterator[pl.DataFrame]:
    """Every row in order, with its scores."""
    langs = job.pair(codes, encoded=not job.tools.scorer.named(job.pair(codes)))
    return _scored(job, job.tools.cache.spill(drafts(job, pairs, langs)), langs)


def _scored(job: Job, pairs: Shards, langs: LanguagePair) -> Iterator[pl.DataFrame]:
    explain_unrated(job.tools.scorer, langs)
    with progress("Scoring", 2 * pairs.count(PASSED)) as advance:
        yield from (job.tools.scorer.scored(rows, PASSED, langs, advance) for rows in pairs)


def drafts(job: Job, pairs: Pairs, langs: LanguagePair) -> Iterator[pl.DataFrame]:
    found, frames = job.open(pairs, langs)
    return (reading.drafted(reading.as_pairs(rows, found, langs), langs) for rows in frames)


def _checked(
    job: Job, drafts: Iterable[pl.DataFrame], langs: LanguagePair, rules_only: bool = False
) -> Iterator[pl.DataFrame]:
    pairs = job.tools.cache.spill(checking.with_rules(job.tools, drafts, langs))
    if not rules_only:
        explain_unrated(job.tools.scorer, langs)
        pairs = checking.scored(job.tools, pairs, langs, job.tools.scorer)
    return checking.selected(job.tools, pairs, langs, job.tools.scorer)
