"""What is held out now, and the published pairs that give it away."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import polars as pl

from bitextile.engine.cache import Cache
from bitextile.engine.shards import Shards
from bitextile.schemas.frames import SHARD_ROWS
from bitextile.schemas.tables import DOUBTED, PAIRS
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
from bitextile.workspace.test_sets import protected, remembered
from bitextile.workspace.workspace import Workspace

_SIDES = "src", "tgt", "src_lang", "tgt_lang"
_IS_DRAWN = pl.col("source").is_null()


def held_out(workspace: Workspace) -> HeldOut:
    """All that is held out now, which may be before any refresh has seen it."""
    newest, texts = workspace.versions.newest(), protected(workspace)
    held = HeldOut(texts, traits=workspace.config.language)
    if not newest:
        return held
    versions = workspace.versions.readable()
    # A holdout's translations are looked for once: by a refresh, or until then here.
    if len(texts.filter(IS_HOLDOUT).join(remembered(workspace), on="text", how="anti")):
        stored = {part.sha256: part for own in versions for part in own.parts(DATA, REJECTED)}
        parts = list(filter(Part.is_intact, stored.values()))

        def translated(held: HeldOut = held) -> Iterator[pl.DataFrame]:
            found = held.with_translations(_collection(workspace.cache, parts))
            yield found.texts.drop_nulls("original")

        inputs = held.digest, [part.sha256 for part in parts]
        held = held.plus(pl.concat(workspace.cache.step("translations", 1, inputs, translated)))
    keys = workspace.versions.sentence_splits(pl.col("split") != "train")
    held = replace(held, keys=keys, has_format_1_keys=newest.has_format_1_keys)
    return held.plus(texts_of(tested_pairs(versions)))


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
    # A pair can be near what a later version drew only by chance, so that is compared by key. So are
    # the dev and test sets of format 1, which were drawn by key alone.
    drawn = held.texts.filter(_IS_DRAWN).select(key=key(pl.col("text")), split="role")
    held = replace(held, texts=held.texts.filter(~_IS_DRAWN), keys=pl.concat([held.keys, drawn]))
    is_users = _is_users(held, version)
    if version.manifest.format_version > 1:
        held = held.plus(texts_of(tested_pairs([version])))
    # Each group is searched as the refresh searched it, with the rows that it rejected.
    real = version.parts(DATA, REJECTED)
    groups = [
        version.parts(f"synthetic/{name}/*", f"rejected/{name}/synthetic-*")
        for name in version.manifest.synthetic
    ]
    held = held.with_translations(_collection(cache, real))
    return pl.concat(_leaks_in(held, parts, is_users, cache) for parts in (real, *groups))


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


def _is_users(held: HeldOut, version: Version) -> pl.Expr:
    """Whether a pair is of the user's own dev or test set: as it was published, or as it is now."""
    files = [f"{file.path}:" for file in version.manifest.inputs if file.split]
    keys = held.texts.filter(~IS_HOLDOUT).select(key(pl.col("text"))).to_series().implode()
    is_listed = pl.all_horizontal(key(pl.col(side)).is_in(keys) for side in ("src", "tgt"))
    return pl.any_horizontal(is_listed, *map(pl.col("source").str.starts_with, files))


def _leaks_in(
    held: HeldOut, parts: Sequence[Part], is_users: pl.Expr, cache: Cache
) -> pl.DataFrame:
    rows = [pl.DataFrame(schema=dict.fromkeys(("id", "file", "split"), pl.String))]
    for part in parts:
        # The user's own dev or test set stays whole, whatever else holds its sentences.
        split = pl.when(part.split == "train" or ~is_users).then(pl.lit(part.split, pl.String))
        rows.append(part.scan().select("id", file=pl.lit(part.name), split=split).collect())
    pairs = pl.concat(rows)
    found = barred(held.find(_collection(cache, parts)), pairs["split"]).sort("row")
    return pairs["file", "id"][found["row"]].hstack(found["role", "source"])


def _collection(cache: Cache, parts: Sequence[Part]) -> Shards:
    def compute() -> Iterator[pl.DataFrame]:
        # A pair is rejected as `holdout` only if it would have been kept.
        doubted = DOUBTED & ~pl.col("reasons").list.contains("holdout")
        files = (
            part.verified().select(*_SIDES, doubted=doubted & (not part.split)).collect()
            for part in parts
        )
        frames = (frame for rows in files for frame in rows.iter_slices(SHARD_ROWS))
        yield from sides([PAIRS.to_frame().with_columns(doubted=False)])
        yield from sides(frames)

    return cache.step("searchable", 1, [part.sha256 for part in parts], compute)
