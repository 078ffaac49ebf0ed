"""The one road for pairs of every origin: rules, scores, the decision, and repeats.

`refresh`, `filter` and `mine` all call `check_pairs`. Each step adds a layer of columns to a shard,
so only the shards that are new go through it.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import polars as pl

from bitextile.engine.cache import Cache
from bitextile.engine.runner import Runner, Subject
from bitextile.engine.scores import Scorer, readable
from bitextile.engine.shards import Shard, Shards
from bitextile.engine.steps import Step, step
from bitextile.progress import note, progress
from bitextile.schemas.tables import KEPT, PASSED, SCORES, VERDICTS, with_reasons
from bitextile.tasks.prepare.duplicates import PAIR_COLUMNS, duplicate_pairs, duplicate_sentences
from bitextile.tasks.rules import RuleSet
from bitextile.tasks.rules.registry import Thresholds
from bitextile.tasks.score import decide as deciding
from bitextile.text.languages import Language, LanguagePair, pair_name
from bitextile.text.words import word_counts
from bitextile.workspace.models import Models

KEPT_COLUMNS = "reasons", "trusted", "declared", "origin"  # Those that `KEPT` reads.
_FEW = 50


@dataclass(frozen=True)
class Checks:
    """All that decides which of one direction's pairs are kept."""

    langs: LanguagePair
    rules: RuleSet
    thresholds: Thresholds
    scorer: Scorer | None
    """None to apply only the rules."""
    best_words: int | None
    verdicts: pl.DataFrame = field(default_factory=VERDICTS.to_frame)

    @classmethod
    def of(cls, models: Models, langs: LanguagePair, *, rules_only: bool = False) -> Self:
        settings, scorer = models.settings, None if rules_only else models.scorer(langs)
        rules, thresholds = models.rules.of(*langs), settings.rules.of(langs)
        return cls(langs, rules, thresholds, scorer, settings.scoring.best_words)


def gather(
    pairs: Sequence[LanguagePair], *origins: Mapping[LanguagePair, Shards]
) -> dict[LanguagePair, Shards]:
    """Each language pair's drafts from all origins, in the order given."""
    return {langs: Shards.joined(o[langs] for o in origins if langs in o) for langs in pairs}


def check_pairs(
    run: Runner,
    cache: Cache,
    drafts: Mapping[LanguagePair, Shards],
    checks: Mapping[LanguagePair, Checks],
) -> dict[LanguagePair, Shards]:
    """Give each direction's draft pairs their scores, and every reason to reject them."""
    rules = {langs: checks[langs].rules for langs in drafts}
    pairs = with_rules(run, cache, drafts, rules)
    if custom := {langs: pairs[langs] for langs in pairs if rules[langs].custom}:
        pairs |= add_columns(run, cache, apply_custom_rules, custom, lambda k, s: (s, rules[k]))
    pairs = with_scores(run, cache, pairs, {langs: checks[langs].scorer for langs in drafts})
    pairs = add_columns(
        run,
        cache,
        decide,
        pairs,
        lambda langs, shard: (
            shard.only("id", "repeat_key", *SCORES, *KEPT_COLUMNS),
            checks[langs].thresholds,
            checks[langs].verdicts,
        ),
    )
    return run.each(deduplicate, {langs: (cache, pairs[langs], checks[langs]) for langs in pairs})


def check_sentences(
    run: Runner, models: Models, sentences: Mapping[Language, Shards]
) -> dict[Language, Shards]:
    """Give each language's sentences the reasons of the rules, and of repeats."""
    cache, rules = models.cache, {lang: models.rules.of(lang) for lang in sentences}
    checked = {}
    for lang, shards in with_rules(run, cache, sentences, rules).items():
        repeats = duplicate_sentences(shards.columns("repeat_key", PASSED.alias("usable")))
        checked[lang] = add_reasons(cache, shards, repeats)
    return checked


def with_rules(
    run: Runner, cache: Cache, tables: Mapping[Subject, Shards], rules: Mapping[Subject, RuleSet]
) -> dict[Subject, Shards]:
    """Add the reasons of the built-in rules. They read only the texts, wherever those stand."""

    def arguments(subject: Subject, shard: Shard) -> Sequence[object]:
        return shard.only("text", "src", "reasons"), replace(rules[subject], custom=())

    return add_columns(run, cache, apply_rules, tables, arguments)


def with_scores(
    run: Runner,
    cache: Cache,
    pairs: Mapping[LanguagePair, Shards],
    scorers: Mapping[LanguagePair, Scorer | None],
) -> dict[LanguagePair, Shards]:
    """A pair that a rule has rejected meets no model."""
    scorable = {}
    for langs, scorer in scorers.items():
        if scorer:
            scorer.note_if_no_quality()
        if scorer and (readable(langs) or scorer.named):
            scorable[langs] = pairs[langs]

    def arguments(langs: LanguagePair, shard: Shard) -> Sequence[object]:
        return shard.only("src", "tgt", *SCORES, *KEPT_COLUMNS), scorers[langs]

    return {**pairs, **add_columns(run, cache, score, scorable, arguments)}


@step(version=1, light=True)
def apply_rules(shard: Shard, rules: RuleSet) -> pl.DataFrame:
    """Mining and back-translation have already asked the rules about the pairs that are `ruled`."""
    rows = shard.read().with_row_index("row")
    if "ruled" not in rows or not rows["ruled"].any():
        return rules(rows)[["reasons"]]
    rest = rules(rows.filter(~pl.col("ruled")))
    return rows.update(rest["row", "reasons"], on="row")[["reasons"]]


@step(version=1, light=True)
def apply_custom_rules(pairs: Shard, rules: RuleSet) -> pl.DataFrame:
    return rules.apply_custom(pairs.read())[["reasons"]]


@step(version=1)
def score(pairs: Shard, scorer: Scorer) -> pl.DataFrame:
    rows = pairs.read("src", "tgt", *SCORES, *KEPT_COLUMNS)
    with progress(f"Scoring {pair_name(scorer.langs)}", 2 * len(rows.filter(KEPT))) as advance:
        return scorer.scored(rows, KEPT, advance).select(SCORES)


@step(version=1, light=True)
def decide(pairs: Shard, thresholds: Thresholds, verdicts: pl.DataFrame) -> pl.DataFrame:
    """Turn scores into reasons, and then let people's verdicts overrule all reasons."""
    rows = pairs.read("id", "repeat_key", *SCORES, *KEPT_COLUMNS)
    return deciding.overruled(deciding.decide(rows, thresholds), verdicts)[["reasons"]]


def deduplicate(cache: Cache, pairs: Shards, checks: Checks) -> Shards:
    """Add the reasons that depend on all the other pairs: repeats, and the budget of words."""
    langs, ranks = checks.langs, pair_ranks(cache, pairs)
    if (low := ranks["low_quality"].sum()) > max(len(ranks) / 3, _FEW):
        note(
            f"{low:,} of {len(ranks):,} {pair_name(langs)} pairs have a low quality. Read some. If "
            "they are right, as verse often is, use `bitextile calibrate` or mark the source `trusted`."
        )
    flags = duplicate_pairs(ranks)
    flags = flags.select(
        flags[name] & (name not in checks.thresholds.off) for name in flags.columns
    )
    if checks.best_words and checks.scorer and checks.scorer.has_quality:
        counts = Shards.joined(_count_words(cache, s.only("src"), langs[0]) for s in pairs.each)
        is_repeat = flags.select(pl.any_horizontal(pl.all())).to_series()
        budgeted = ranks.select(
            "quality",
            counts.columns("words")["words"],
            kept=pl.col("kept") & ~pl.col("declared") & ~is_repeat,
        )
        flags = flags.hstack(deciding.over_budget(budgeted, checks.best_words))
    return add_reasons(cache, pairs, flags)


def pair_ranks(cache: Cache, pairs: Shards) -> pl.DataFrame:
    """`PAIR_COLUMNS` for every pair: the little that must be in memory for all of them at once."""
    shards = pairs.only("id", "repeat_key", "quality", *KEPT_COLUMNS)
    return Shards.joined(_ranks(cache, shard) for shard in shards.each).columns()


def add_columns(
    run: Runner,
    cache: Cache,
    step: Step[...],
    tables: Mapping[Subject, Shards],
    arguments: Callable[[Subject, Shard], Sequence[Any]],
) -> dict[Subject, Shards]:
    """Run a step on each shard of each table, and add the columns that it gives to that shard."""
    calls = {k: [(cache, *arguments(k, shard)) for shard in tables[k].each] for k in tables}
    layers = run.parts(step, calls)
    return {k: table.plus(Shards.joined(layers[k])) for k, table in tables.items()}


def add_reasons(cache: Cache, table: Shards, outcomes: pl.DataFrame) -> Shards:
    """Add a frame with a row for each row. A true-or-false column is a reason, and others stay."""
    layers = (_with_outcomes(cache, s.only("reasons"), part) for s, part in table.beside(outcomes))
    return table.plus(Shards.joined(layers))


@step(version=1)
def _with_outcomes(shard: Shard, outcomes: pl.DataFrame) -> pl.DataFrame:
    checks = {name: pl.col(name) for name, kind in outcomes.schema.items() if kind == pl.Boolean}
    return with_reasons(shard.read("reasons").hstack(outcomes), checks).drop(checks)


@step(version=1)
def _ranks(pairs: Shard) -> pl.DataFrame:
    return pairs.read(*PAIR_COLUMNS)


@step(version=1)
def _count_words(pairs: Shard, lang: Language) -> pl.DataFrame:
    return word_counts(pairs.read("src")["src"], lang).to_frame("words")
