"""The steps behind `mine`, `filter` and `score`, which yield rows a shard at a time."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import product

import polars as pl

from bitextile.api.job import Job, Pairs, Texts
from bitextile.engine.scores import explain_unrated
from bitextile.engine.shards import Shards
from bitextile.errors import InputError
from bitextile.progress import progress
from bitextile.refresh import mine as mining
from bitextile.refresh import read, road, search
from bitextile.refresh.collection import Both, Collection
from bitextile.refresh.documents import aligned_whole
from bitextile.schemas.tables import PASSED
from bitextile.tasks.prepare.sentences import prepare_sentences
from bitextile.text.languages import Language, LanguagePair
from bitextile.text.words import require_segmenter


def mine(
    job: Job, a: Texts, b: Texts, codes: Sequence[str], documents: bool
) -> Iterator[pl.DataFrame]:
    """Mined pairs with their reasons, or every aligned group of two documents."""
    models, langs = job.models, job.pair(codes, encoded=True)
    models.scorer.calibration(langs)  # One that does not fit is refused before any embedding.
    both = Both(
        Collection(models, langs[0], sentences(job, a, langs[0], "a", documents)),
        Collection(models, langs[1], sentences(job, b, langs[1], "b", documents)),
    )
    if documents:
        groups = _scored(job, models.cache.store(both.drafts(aligned_whole(both))), langs)
        return (rows.with_columns(pl.col("reasons").list.head(0)) for rows in groups)
    for side in both:
        side.embed()
    shards = [search.shards(side) for side in both]
    searches = [search.search_pair(models, langs, pair) for pair in product(*shards)]
    return _checked(job, mining.drafts(both, mining.mine(both, searches), []), langs)


def sentences(
    job: Job, texts: Texts, lang: Language, name: str, is_document: bool = False
) -> Shards:
    """Clean, checked and deduplicated sentences."""
    found, frames = job.open(texts, (lang,), name)
    found = replace(found, documents="files") if is_document else found
    prepared = (prepare_sentences(read.as_text(rows, found), lang, split=False) for rows in frames)
    return read.checked_sentences(job.models, lang, job.models.cache.store(prepared))


def filter(
    job: Job, pairs: Pairs, codes: Sequence[str], rules_only: bool
) -> Iterator[pl.DataFrame]:
    """Every row in order, with its reasons."""
    if rules_only and job.models.settings.scoring.best_words:
        raise InputError("The best words are chosen by quality, which --rules-only leaves out.")
    langs = job.pair(codes)
    if job.models.settings.scoring.best_words:
        require_segmenter(langs[0])
    return _checked(job, drafts(job, pairs, langs), langs, rules_only)


def score(job: Job, pairs: Pairs, codes: Sequence[str]) -> Iterator[pl.DataFrame]:
    """Every row in order, with its scores."""
    langs = job.scorable_pair(codes)
    return _scored(job, job.models.cache.store(drafts(job, pairs, langs)), langs)


def _scored(job: Job, pairs: Shards, langs: LanguagePair) -> Iterator[pl.DataFrame]:
    explain_unrated(job.models.scorer, langs)
    with progress("Scoring", 2 * pairs.count(PASSED)) as advance:
        yield from (job.models.scorer.scored(rows, PASSED, langs, advance) for rows in pairs)


def drafts(job: Job, pairs: Pairs, langs: LanguagePair) -> Iterator[pl.DataFrame]:
    found, frames = job.open(pairs, langs)
    return (read.drafted(read.as_pairs(rows, found, langs), langs) for rows in frames)


def _checked(
    job: Job, drafts: Iterable[pl.DataFrame], langs: LanguagePair, rules_only: bool = False
) -> Iterator[pl.DataFrame]:
    pairs = job.models.cache.store(road.with_rules(job.models, drafts, langs))
    if not rules_only:
        explain_unrated(job.models.scorer, langs)
        pairs = road.scored(job.models, pairs, langs, job.models.scorer)
    return road.selected(job.models, pairs, langs, job.models.scorer)
