"""The steps behind `mine`, `filter` and `score`, which are a refresh's own."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import polars as pl

from bitextile.api.job import Job, Pairs, Texts
from bitextile.engine.runner import Runner
from bitextile.engine.shards import Shards
from bitextile.errors import InputError
from bitextile.refresh import read, road
from bitextile.refresh.documents import aligned_whole
from bitextile.refresh.mine import mine_pairs
from bitextile.refresh.road import Checks
from bitextile.refresh.sides import Sides
from bitextile.text.languages import Language, LanguagePair
from bitextile.text.words import require_segmenter


def mine(
    job: Job, a: Texts, b: Texts, codes: Sequence[str], documents: bool
) -> Iterator[pl.DataFrame]:
    """Mined pairs with their reasons, or every aligned group of two documents."""
    models, langs = job.models, job.pair(codes, encoded=True)
    checks = Checks.of(models, langs)  # What does not fit is refused before any embedding.
    texts = {
        lang: sentences(job, given, lang, name, documents)
        for lang, given, name in zip(langs, (a, b), "ab", strict=True)
    }
    if documents:
        sides = Sides.of(models, langs, texts)
        groups = _scored(job, models.cache.store(sides.drafts(aligned_whole(sides))), langs)
        return (rows.with_columns(pl.col("reasons").list.head(0)) for rows in groups)
    return _checked(
        job, mine_pairs(Runner(), models, texts, [langs], {langs: []}).drafts[langs], checks
    )


def sentences(
    job: Job, texts: Texts, lang: Language, name: str, is_document: bool = False
) -> Shards:
    """Clean, checked and deduplicated sentences."""
    file, frames = job.open(texts, (lang,), name)
    file = replace(file, documents="files") if is_document else file
    prepared = read.read_frames(
        frames, read.to_sentences(job.models.cache, [file], lang, split=False)
    )
    return road.check_sentences(Runner(), job.models, {lang: prepared})[lang]


def filter(
    job: Job, pairs: Pairs, codes: Sequence[str], rules_only: bool
) -> Iterator[pl.DataFrame]:
    """Every row in order, with its reasons."""
    if rules_only and job.models.settings.scoring.best_words:
        raise InputError("The best words are chosen by quality, which --rules-only leaves out.")
    langs = job.pair(codes)
    if job.models.settings.scoring.best_words:
        require_segmenter(langs[0])
    checks = Checks.of(job.models, langs, rules_only=rules_only)
    return _checked(job, drafts(job, pairs, langs), checks)


def score(job: Job, pairs: Pairs, codes: Sequence[str]) -> Iterator[pl.DataFrame]:
    """Every row in order, with its scores."""
    langs = job.scorable_pair(codes)
    return _scored(job, drafts(job, pairs, langs), langs)


def drafts(job: Job, pairs: Pairs, langs: LanguagePair) -> Shards:
    file, frames = job.open(pairs, langs)
    return read.read_frames(frames, read.to_pairs(job.models.cache, [file], langs))


def _scored(job: Job, pairs: Shards, langs: LanguagePair) -> Iterator[pl.DataFrame]:
    scorers = {langs: job.models.scorer(langs)}
    return iter(road.with_scores(Runner(), job.models.cache, {langs: pairs}, scorers)[langs])


def _checked(job: Job, drafts: Shards, checks: Checks) -> Iterator[pl.DataFrame]:
    langs = checks.langs
    return iter(
        road.check_pairs(Runner(), job.models.cache, {langs: drafts}, {langs: checks})[langs]
    )
