"""Back-translations as a source: checked like other pairs, and kept clear of the real ones."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from bitextile.engine.cache import Cache
from bitextile.engine.runner import Runner
from bitextile.engine.shards import Shard, Shards, cut_by_content
from bitextile.engine.steps import step
from bitextile.refresh import road
from bitextile.refresh.road import Checks
from bitextile.refresh.split import Split
from bitextile.schemas.frames import marked
from bitextile.schemas.provenance import PLACES
from bitextile.schemas.tables import KEPT, PAIRS, PASSED, SPLIT, conform, swap_sides, with_reasons
from bitextile.tasks.prepare.pairs import prepare_pairs
from bitextile.tasks.split.held_out import IS_HOLDOUT
from bitextile.text.languages import Language, LanguagePair, pair_name
from bitextile.text.repairs import repaired
from bitextile.workspace.models import Models
from bitextile.workspace.searchable import CachedCollection

_PROVENANCE = ("source", "domain", "licence", *PLACES)


def usable(models: Models, langs: LanguagePair, file: Path) -> pl.DataFrame:
    """A round's rows that pass the rules."""
    pairs = pl.concat(_ruled(Runner(), models, {langs: file})[langs])
    return models.rules.of(*langs).apply_custom(pairs).filter(PASSED)


def check_synthetic(
    run: Runner,
    models: Models,
    files: Mapping[LanguagePair, Path],
    texts: Mapping[Language, Shards],
    real: Split,
    checks: Mapping[LanguagePair, Checks],
    from_pairs: bool,
) -> dict[LanguagePair, Shards]:
    """Give each direction's back-translations their provenance, scores, reasons and `split`.

    With `from_pairs`, they were made from the sides of real pairs, and not from monolingual text.
    """
    cache, drafts, directed = models.cache, {}, {}
    for langs, pairs in _ruled(run, models, files).items():
        drafts[langs] = _with_origins(cache, pairs, _origins(cache, pairs, langs[1], texts, real))
        # They share their language pair's calibration, which verdicts may have fitted.
        fitted = (checks.get(langs) or checks[langs[::-1]]).scorer
        scorer = replace(models.scorer(langs), calibration=fitted.calibration if fitted else None)
        directed[langs] = replace(Checks.of(models, langs), scorer=scorer)
    checked = road.check_pairs(run, cache, drafts, directed)
    return run.each(keep_apart, {p: (cache, p, checked[p], real, from_pairs) for p in checked})


def keep_apart(
    cache: Cache, langs: LanguagePair, pairs: Shards, real: Split, from_pairs: bool
) -> Shards:
    """Reject what gives held-out text away, and what people have translated by now."""
    with CachedCollection(cache, pairs, f"synthetic {pair_name(langs)}") as collection:
        matches = real.held.find(collection)
    published = pl.concat(
        Shards.joined(real.pairs.values())
        .columns(pl.col("src_key", "tgt_key").filter(pl.col("split").is_not_null()))
        .get_columns()
    )
    is_real = pl.col("src_key", "tgt_key") if from_pairs else pl.col("tgt_key")
    rows = pairs.columns("src_key", "tgt_key", PASSED.alias("passed"))
    outcomes = rows.select(
        leak=marked(matches.filter(~IS_HOLDOUT)["row"], len(rows)),
        holdout=marked(matches.filter(IS_HOLDOUT)["row"], len(rows)),
        translated=pl.all_horizontal(is_real.is_in(published.implode())),
    )
    split = pl.when(rows["passed"] & ~pl.any_horizontal(pl.all())).then(pl.lit("train", SPLIT))
    return road.add_reasons(cache, pairs, outcomes.with_columns(split=split))


def _ruled(
    run: Runner, models: Models, files: Mapping[LanguagePair, Path]
) -> dict[LanguagePair, Shards]:
    """Rounds' rows with the reasons of the built-in rules, which training and publishing share."""
    drafts = {
        langs: _round_pairs(models.cache, pl.read_parquet(file, glob=False), langs)
        for langs, file in files.items()
    }
    rules = {langs: models.rules.of(*langs) for langs in files}
    return road.with_rules(run, models.cache, drafts, rules)


@step(version=1)
def _round_pairs(rows: pl.DataFrame, langs: LanguagePair) -> Iterator[pl.DataFrame]:
    checks = {
        "round_trip": pl.col("round_trip"),
        "unknown_token": pl.col("src").str.contains("<unk>|⁇"),
    }
    # An older round may hold its real side as it was before repairs.
    for part in cut_by_content([repaired(rows, {"tgt": langs[1]})]):
        credit = pl.format("{}, for round {}", "model", "round")
        part = with_reasons(part, checks).with_columns(origin=pl.lit("synthetic"), source=credit)
        yield prepare_pairs(part, langs)


def _origins(
    cache: Cache, pairs: Shards, lang: Language, texts: Mapping[Language, Shards], real: Split
) -> list[Shard]:
    """Where the real sides of some back-translations stand in today's sentences and pairs."""
    wanted = _real_sides(cache, pairs.only("tgt"))
    tables = [(texts.get(lang, Shards()), "text")]
    tables += [
        (shards, ("src", "tgt")[langs.index(lang)])
        for langs, shards in real.checked.items()
        if lang in langs
    ]
    return [
        _find_origins(cache, shard, column, wanted).single
        for table, column in tables
        for shard in table.each
    ]


@step(version=1)
def _real_sides(pairs: Shards) -> pl.DataFrame:
    return pairs.columns("tgt")


@step(version=1)
def _find_origins(shard: Shard, column: str, wanted: Shards) -> pl.DataFrame:
    is_wanted = pl.col(column).is_in(wanted.single.read()["tgt"].implode())
    rows = shard.scan().filter(is_wanted, PASSED if column == "text" else KEPT).collect()
    if column == "text":
        places = {f"{side}_{name}": name for side in ("src", "tgt") for name in ("file", "line")}
        rows = rows.with_columns(**places, tgt="text")
    return conform(swap_sides(rows) if column == "src" else rows, PAIRS).select("tgt", *_PROVENANCE)


@step(version=1)
def _with_origins(pairs: Shards, origins: Sequence[Shard]) -> Iterator[pl.DataFrame]:
    """A back-translation whose real side is no longer in any source has gone with it."""
    first = Shards(tuple(origins)).columns().unique("tgt", keep="first")
    for rows in pairs:
        credited = rows.drop(_PROVENANCE).with_columns(credit=rows["source"])
        placed = credited.join(first, on="tgt", maintain_order="left")
        yield placed.with_columns(source=pl.format("{} + {}", "credit", "source"), ruled=True)
