"""What is held out now, and the published pairs that give it away."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import polars as pl

from bitextile.pipeline.held_out.test_sets import protected, remembered
from bitextile.pipeline.workspace import Workspace
from bitextile.schemas.frames import SHARD_ROWS
from bitextile.schemas.tables import PAIRS
from bitextile.storage.cache import Cache, Shards
from bitextile.storage.version import DATA, REJECTED, Part, Version
from bitextile.tasks.split.held_out import (
    IS_HOLDOUT,
    HeldOut,
    barred,
    sides,
    texts_digest,
    texts_of,
)
from bitextile.text.keys import key

_SIDES = "src", "tgt", "src_lang", "tgt_lang"
_IS_DRAWN = pl.col("source").is_null()


def held_out(workspace: Workspace) -> HeldOut:
    """All that is held out now, which may be before any refresh has seen it."""
    newest, texts = workspace.versions.newest(), protected(workspace)
    held = HeldOut(texts, traits=workspace.config.language)
    if not newest:
        return held
    # A holdout's translations are looked for once: by a refresh, or until then here.
    if len(texts.filter(IS_HOLDOUT).join(remembered(workspace), on="text", how="anti")):
        parts = [part for kind in (DATA, REJECTED) for part in newest.intact(kind)]

        def translated(held: HeldOut = held) -> Iterator[pl.DataFrame]:
            yield held.with_translations(_collection(workspace.cache, parts)).texts

        inputs = held.digest, [part.sha256 for part in parts]
        held = held.plus(pl.concat(workspace.cache.step("translations", 1, inputs, translated)))
    keys = workspace.versions.sentence_splits(pl.col("split") != "train")
    held = replace(held, keys=keys, has_format_1_keys=newest.has_format_1_keys)
    return held.plus(texts_of(tested_pairs(workspace.versions.readable())))


def tested_pairs(versions: Sequence[Version]) -> pl.DataFrame:
    """The dev and test pairs of some versions, each with its split as `role`."""
    parts = {
        (part.sha256, part.split): part
        for version in versions
        for part in version.parts("data/*/dev-*", "data/*/test-*")
    }
    found = [part.rows().collect() for part in parts.values() if part.is_intact()]
    nothing = PAIRS.to_frame().with_columns(split=pl.lit(None, pl.String))
    return pl.concat([nothing, *found]).select(*_SIDES, role="split")


def leaks(held: HeldOut, version: Version, cache: Cache) -> pl.DataFrame:
    """The `file` and `id` of each pair that leaks, with the `role` and `source` of what it leaks."""
    if version.manifest.format_version == 1:
        # Its dev and test sets were drawn by key alone, and it is held to that promise.
        drawn = held.texts.filter(_IS_DRAWN).select(key=key(pl.col("text")), split="role")
        held = replace(
            held, texts=held.texts.filter(~_IS_DRAWN), keys=pl.concat([held.keys, drawn])
        )
    # Each group is searched as the refresh searched it, with the rows that it rejected.
    real = version.parts(DATA, REJECTED)
    groups = [
        version.parts(f"synthetic/{name}/*", f"rejected/{name}/synthetic-*")
        for name in version.manifest.synthetic
    ]
    held = held.with_translations(_collection(cache, real))
    return pl.concat(_leaks_in(held, parts, cache) for parts in (real, *groups))


def cleared(workspace: Workspace, version: Version) -> Version:
    """A version as it may be used now: without the pairs that give away what is held out."""
    is_newest = version.name == workspace.versions.names()[-1]
    if is_newest and version.manifest.test_sets == texts_digest(protected(workspace)):
        return version
    held = held_out(workspace)

    def compute() -> Iterator[pl.DataFrame]:
        yield leaks(held, version, workspace.cache).select("id")

    found = workspace.cache.step("leaks", 1, (held.digest, version.manifest.checksums), compute)
    return replace(version, without=frozenset(found.columns("id")["id"]))


def _leaks_in(held: HeldOut, parts: Sequence[Part], cache: Cache) -> pl.DataFrame:
    own_sets = held.texts.filter(~IS_HOLDOUT, ~_IS_DRAWN).select(key(pl.col("text")))["text"]
    is_own = pl.all_horizontal(key(pl.col(s)).is_in(own_sets.implode()) for s in ("src", "tgt"))
    rows = [pl.DataFrame(schema=dict.fromkeys(("id", "file", "split"), pl.String))]
    for part in parts:
        # The user's own dev or test set stays whole, whatever else holds its sentences.
        split = pl.when(part.split == "train" or ~is_own).then(pl.lit(part.split, pl.String))
        rows.append(part.scan().select("id", file=pl.lit(part.name), split=split).collect())
    pairs = pl.concat(rows)
    found = barred(held.find(_collection(cache, parts)), pairs["split"]).sort("row")
    return pairs["file", "id"][found["row"]].hstack(found["role", "source"])


def _collection(cache: Cache, parts: Sequence[Part]) -> Shards:
    def compute() -> Iterator[pl.DataFrame]:
        files = (part.verified().select(_SIDES).collect() for part in parts)
        frames = (frame for rows in files for frame in rows.iter_slices(SHARD_ROWS))
        yield from sides([PAIRS.to_frame()])
        yield from sides(frames)

    return cache.step("searchable", 1, [part.sha256 for part in parts], compute)
