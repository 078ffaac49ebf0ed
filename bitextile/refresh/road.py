"""From draft pairs, given or mined, to pairs that carry all their reasons."""

from collections.abc import Iterable, Iterator
from functools import partial

import polars as pl

from bitextile.engine.scores import Scorer
from bitextile.engine.shards import Shards
from bitextile.progress import note, progress
from bitextile.schemas.frames import overlapped
from bitextile.schemas.tables import KEPT, flagged
from bitextile.tasks.prepare.duplicates import PAIR_COLUMNS, duplicate_pairs
from bitextile.tasks.score.decide import decide, over_budget
from bitextile.text.languages import LanguagePair, pair_name
from bitextile.text.words import word_counts
from bitextile.workspace.models import Models

_FEW = 50


def with_rules(
    models: Models, drafts: Iterable[pl.DataFrame], langs: LanguagePair
) -> Iterator[pl.DataFrame]:
    return overlapped(partial(models.rules.on_pairs, langs=langs), drafts)


def ruled(models: Models, drafts: Shards, langs: LanguagePair) -> Shards:
    """Draft pairs with the reasons of the rules."""
    inputs = drafts.cache_key, models.rules.key(langs)
    return models.cache.step("rules", 1, inputs, lambda: with_rules(models, drafts, langs))


def scored(models: Models, pairs: Shards, langs: LanguagePair, scorer: Scorer) -> Shards:
    """Pairs with scores, and the reasons that follow. What a rule rejected meets no model."""
    options = models.settings.rules.of(langs)

    def compute() -> Iterator[pl.DataFrame]:
        with progress(f"Scoring {pair_name(langs)}", 2 * pairs.count(KEPT)) as advance:
            yield from (
                decide(scorer.scored(rows, KEPT, langs, advance), options) for rows in pairs
            )

    return models.cache.step("scored", 1, (pairs.cache_key, scorer.key(langs), options), compute)


def selected(
    models: Models, pairs: Shards, langs: LanguagePair, scorer: Scorer
) -> Iterator[pl.DataFrame]:
    """Pairs with the reasons that depend on all the others: repeats, and the budget of words."""
    ranks = pairs.columns(*PAIR_COLUMNS)
    doubted = pairs.count(pl.col("reasons").list.contains("low_quality"))
    if doubted > max(len(ranks) / 3, _FEW):
        note(
            f"{doubted:,} of {len(ranks):,} {pair_name(langs)} pairs have a low quality. Read some. If "
            "they are right, as verse often is, use `bitextile calibrate` or mark the source `trusted`."
        )
    off = models.settings.rules.of(langs).off
    flags = duplicate_pairs(ranks)
    flags = flags.select(flags[name] & (name not in off) for name in flags.columns)
    if (budget := models.settings.scoring.best_words) and scorer.rates(langs):
        counts = pl.concat(word_counts(rows["src"], langs[0]) for rows in pairs)
        training = pairs.columns(pl.col("declared").is_null()).to_series()
        kept = training & ranks["kept"] & ~flags.select(pl.any_horizontal(pl.all())).to_series()
        flags = flags.hstack(over_budget(ranks.select("quality", kept=kept, words=counts), budget))
    return flagged(pairs, flags)
