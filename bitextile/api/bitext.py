"""Mining, filtering and scoring pairs, with no workspace."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple, Unpack, overload

import polars as pl

from bitextile import formats
from bitextile.api.job import File, Pairs, Texts, job
from bitextile.api.options import Keywords
from bitextile.api.outputs import check_outputs
from bitextile.engine.runner import Runner
from bitextile.engine.shards import Shards
from bitextile.errors import InputError
from bitextile.refresh import road
from bitextile.refresh.documents import aligned_whole
from bitextile.refresh.mine import mine_pairs
from bitextile.refresh.road import Checks
from bitextile.refresh.sides import Sides
from bitextile.schemas.frames import prefetched
from bitextile.schemas.manifest import Counts
from bitextile.schemas.tables import PAIRS, PASSED, conform
from bitextile.text.languages import Language, LanguagePair
from bitextile.text.words import require_segmenter
from bitextile.workspace.models import Models


class Filtered(NamedTuple):
    kept: pl.DataFrame
    rejected: pl.DataFrame


class Scored(NamedTuple):
    pairs: int
    unscored: int
    """How many of the pairs were empty, malformed or too long."""


@overload
def mine(
    a: Texts, b: Texts, langs: Sequence[str], *, documents: bool = ..., **options: Unpack[Keywords]
) -> pl.DataFrame: ...
@overload
def mine(
    a: Texts,
    b: Texts,
    langs: Sequence[str],
    *,
    output: File,
    documents: bool = ...,
    **options: Unpack[Keywords],
) -> Counts: ...
def mine(
    a: Texts,
    b: Texts,
    langs: Sequence[str],
    *,
    output: File | None = None,
    documents: bool = False,
    **options: Unpack[Keywords],
) -> pl.DataFrame | Counts:
    """Find the sentences of `a` and `b`, in the two `langs`, that translate each other.

    Args:
        output: A .tsv, .jsonl, .parquet or .tmx file to stream the pairs to.
        documents: Whether one text translates the other in order. Every aligned group of
            sentences is then returned, and not only those that pass the checks.

    Returns:
        The pairs that pass the checks, or with `output` the counts of kept and rejected pairs.

    >>> zh = ["今天下雨。", "银行降低了小企业的贷款利率。"]
    >>> en = ["The bank has lowered interest rates on loans to small businesses.", "Sit down."]
    >>> bitextile.mine(zh, en, ("zh", "en"))["src"].to_list()
    ['银行降低了小企业的贷款利率。']
    """
    check_outputs((a, b), output)
    with job(options) as work:
        models, (src, tgt) = work.models, work.pair(langs, encoded=True)
        checks = Checks.of(models, (src, tgt))  # What does not fit is refused before any embedding.
        texts = {
            src: work.sentences(a, src, "a", documents),
            tgt: work.sentences(b, tgt, "b", documents),
        }
        frames = (
            _aligned(models, checks.langs, texts)
            if documents
            else mined_pairs(models, checks, texts)
        )
        return _write(frames, output) if output else _collect(frames).kept


@overload
def filter(
    pairs: Pairs, langs: Sequence[str], *, rules_only: bool = ..., **options: Unpack[Keywords]
) -> Filtered: ...
@overload
def filter(
    pairs: Pairs,
    langs: Sequence[str],
    *,
    output: File,
    rejected: File | None = ...,
    rules_only: bool = ...,
    **options: Unpack[Keywords],
) -> Counts: ...
def filter(
    pairs: Pairs,
    langs: Sequence[str],
    *,
    output: File | None = None,
    rejected: File | None = None,
    rules_only: bool = False,
    **options: Unpack[Keywords],
) -> Filtered | Counts:
    """Clean `pairs` in the two `langs`, and separate those that pass every check from the rest.

    Args:
        output: A .tsv, .jsonl, .parquet or .tmx file to stream the kept pairs to, so that
            memory stays small however many there are.
        rejected: With `output`, a file for the rest.
        rules_only: Apply the rules, and load no neural model to score with.

    Returns:
        The `kept` pairs and the `rejected` ones with their `reasons`, or with `output` their counts.

    >>> pairs = pl.DataFrame({"src": ["下雨了。", "死亡15人。"], "tgt": ["It rains.", "51 died."]})
    >>> kept, rejected = bitextile.filter(pairs, ("zh", "en"), rules_only=True)
    >>> rejected["tgt", "reasons"].rows()
    [('51 died.', ['numbers'])]
    >>> bitextile.filter(pairs, ("zh", "en"), rules_only=True, output="kept.tsv").kept
    1
    """
    if rejected and not output:
        raise InputError("`rejected` is written beside `output`. Name a file for that too.")
    check_outputs(pairs, output, rejected)
    with job(options) as work:
        checks = Checks.of(work.models, work.pair(langs), rules_only=rules_only)
        if checks.best_words and rules_only:
            raise InputError("The best words are chosen by quality, which --rules-only leaves out.")
        if checks.best_words:
            require_segmenter(checks.langs[0])
        frames = _checked(work.models, checks, work.drafts(pairs, checks.langs))
        return _write(frames, output, rejected) if output else _collect(frames)


@overload
def score(pairs: Pairs, langs: Sequence[str], **options: Unpack[Keywords]) -> pl.DataFrame: ...
@overload
def score(
    pairs: Pairs, langs: Sequence[str], *, output: File, **options: Unpack[Keywords]
) -> Scored: ...
def score(
    pairs: Pairs, langs: Sequence[str], *, output: File | None = None, **options: Unpack[Keywords]
) -> pl.DataFrame | Scored:
    """Measure how well the two sides of `pairs`, in the two `langs`, translate each other.

    Returns every pair in order, with its `similarity`, `coverage`, `quality` and `qe`. With
    `output`, streams them to that file and returns their counts.

    >>> pairs = pl.DataFrame({"src": ["今天下雨。"] * 2, "tgt": ["It rains today.", "Sit down."]})
    >>> right, wrong = bitextile.score(pairs, ("zh", "en"))["quality"]
    >>> right > 0.5 > wrong
    True
    """
    check_outputs(pairs, output)
    with job(options) as work:
        languages = work.scorable_pair(langs)
        scored = _scored(work.models, languages, work.drafts(pairs, languages))
        frames = (conform(rows, PAIRS) for rows in scored)
        if not output:
            return pl.concat(frames)
        count = unscored = 0
        tsv_columns = "src", "tgt", "similarity", "coverage", "quality", "qe"
        with formats.writer(Path(output), tsv_columns) as write:
            for rows in frames:
                write(rows)
                count += len(rows)
                unscored += rows["similarity"].null_count()
        return Scored(count, unscored)


def mined_pairs(
    models: Models, checks: Checks, texts: dict[Language, Shards]
) -> Iterable[pl.DataFrame]:
    mined = mine_pairs(Runner(), models, texts, [checks.langs], {checks.langs: []})
    return _checked(models, checks, mined.drafts[checks.langs])


def _aligned(
    models: Models, langs: LanguagePair, texts: dict[Language, Shards]
) -> Iterable[pl.DataFrame]:
    sides = Sides.of(models, langs, texts)
    groups = _scored(models, langs, models.cache.store(sides.drafts(aligned_whole(sides))))
    return (rows.with_columns(pl.col("reasons").list.head(0)) for rows in groups)


def _checked(models: Models, checks: Checks, drafts: Shards) -> Shards:
    langs = checks.langs
    return road.check_pairs(Runner(), models.cache, {langs: drafts}, {langs: checks})[langs]


def _scored(models: Models, langs: LanguagePair, drafts: Shards) -> Shards:
    scorers = {langs: models.scorer(langs)}
    return road.with_scores(Runner(), models.cache, {langs: drafts}, scorers)[langs]


def _collect(frames: Iterable[pl.DataFrame]) -> Filtered:
    pairs = conform(pl.concat(frames), PAIRS)
    return Filtered(pairs.filter(PASSED), pairs.filter(~PASSED))


def _write(frames: Iterable[pl.DataFrame], kept: File, rejected: File | None = None) -> Counts:
    counts = Counts()
    with ExitStack() as files:
        keep = files.enter_context(formats.writer(Path(kept), ("src", "tgt")))
        if rejected:
            tsv_columns = "src", "tgt", "reasons", "source"
            reject = files.enter_context(formats.writer(Path(rejected), tsv_columns))
        for frame in prefetched(iter(frames)):
            pairs = conform(frame, PAIRS)
            keep(pairs.filter(PASSED))
            if rejected:
                reject(pairs.filter(~PASSED))
            counts += Counts.of(frame, PASSED)
    return counts
