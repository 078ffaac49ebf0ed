"""Back-translations as pairs: checked like any other, and kept clear of the real ones."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import polars as pl

from bitextile.engine.shards import Shards
from bitextile.refresh import human, road
from bitextile.refresh.split import Split
from bitextile.schemas.frames import marked, rebatched
from bitextile.schemas.tables import KEPT, PASSED, flagged, with_reasons
from bitextile.tasks.prepare.pairs import prepare_pairs
from bitextile.tasks.split.held_out import IS_HOLDOUT, HeldOut, sides
from bitextile.text.hashing import file_digest
from bitextile.text.languages import Language, LanguagePair
from bitextile.text.repairs import repaired
from bitextile.workspace.workspace import Workspace

_PROVENANCE = ("source", "domain", "licence")


def _drafts(rows: pl.DataFrame, langs: LanguagePair) -> Iterator[pl.DataFrame]:
    checks = {
        "round_trip": pl.col("round_trip"),
        "unknown_token": pl.col("src").str.contains("<unk>|⁇"),
    }
    for part in rebatched([rows]):
        yield prepare_pairs(
            with_reasons(part, checks).with_columns(origin=pl.lit("synthetic")), langs
        )


def usable(workspace: Workspace, langs: LanguagePair, file: Path) -> pl.DataFrame:
    """A round's rows that pass the rules."""
    drafts = _drafts(pl.read_parquet(file, glob=False), langs)
    return pl.concat(road.with_rules(workspace.models, drafts, langs)).filter(PASSED)


def check_synthetic(
    workspace: Workspace,
    langs: LanguagePair,
    texts: Mapping[Language, Shards],
    checked: Mapping[LanguagePair, Shards],
    held: HeldOut,
    splits: Split,
) -> Shards:
    """Give a direction's back-translations their scores and reasons.

    One whose real side is no longer in any source has gone with it.
    """
    models = workspace.models
    cache = workspace.cache
    file = workspace.synthetic[langs]
    lang = langs[1]
    real_sides = [
        (shards, "src" if own[0] == lang else "tgt")
        for own, shards in checked.items()
        if lang in own
    ]
    from_pairs = workspace.config.backtranslate.text == "pairs"

    def sourced() -> Iterator[pl.DataFrame]:
        # An older round may hold its real side as it was before repairs.
        rows = repaired(pl.read_parquet(file, glob=False), {"tgt": lang})
        places = [
            own.filter(PASSED).select(*_PROVENANCE, tgt="text")
            for own in texts.get(lang, Shards()).scans()
        ]
        places += [
            own.filter(KEPT).select(*_PROVENANCE, tgt=side)
            for shards, side in real_sides
            for own in shards.scans()
        ]
        found = pl.concat(
            own.filter(pl.col("tgt").is_in(rows["tgt"].implode())).collect() for own in places
        )
        rows = rows.join(found.unique("tgt", keep="first"), on="tgt", maintain_order="left")
        return _drafts(
            rows.with_columns(
                source=pl.format("{}, for round {} + {}", "model", "round", "source")
            ),
            langs,
        )

    def apart() -> Iterator[pl.DataFrame]:
        # Once people have translated a sentence, the machine's translation has had its use.
        keys = sum(checked.values(), Shards()).columns("src_key", "tgt_key")
        real = pl.concat(keys.filter(splits.pairs["split"].is_not_null()).get_columns()).implode()
        repeats = pl.col("tgt_key").is_in(real)
        if from_pairs:
            repeats &= pl.col("src_key").is_in(real)
        found, count = splits.held_out(held).find(list(sides(pairs))), pairs.count()
        flags = pl.select(
            leak=marked(found.filter(~IS_HOLDOUT)["row"], count),
            holdout=marked(found.filter(IS_HOLDOUT)["row"], count),
        )
        for rows in flagged(road.selected(models, pairs, langs, scorer), flags):
            yield with_reasons(rows, {"translated": repeats})

    inputs = (
        file_digest(file),
        langs,
        lang in texts and texts[lang].cache_key,
        [s.cache_key for s, _ in real_sides],
    )
    drafts, scorer = cache.step("synthetic", 2, inputs, sourced), human.scorer(workspace, langs)
    pairs = road.scored(models, road.ruled(models, drafts, langs), langs, scorer)
    return cache.step(
        "synthetic-checked",
        2,
        (pairs.cache_key, splits.shards.cache_key, from_pairs, models.settings.scoring.best_words),
        apart,
    )
