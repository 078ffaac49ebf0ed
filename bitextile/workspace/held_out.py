"""What is held out now, and the published pairs that give it away."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import polars as pl

from bitextile.engine.cache import Cache
from bitextile.engine.shards import LARGEST, Shards
from bitextile.engine.steps import step
from bitextile.schemas.provenance import is_from
from bitextile.schemas.tables import DOUBTED, PAIRS
from bitextile.storage.version import DATA, REJECTED, Part, Version
from bitextile.tasks.split.held_out import IS_HOLDOUT, HeldOut, barred, texts_digest, texts_of
from bitextile.text.keys import key
from bitextile.workspace.holdouts import Holdouts
from bitextile.workspace.searchable import CachedCollection

_SIDES = "src", "tgt", "src_lang", "tgt_lang"
_IS_DRAWN = pl.col("source").is_null()  # A split drew it for dev or test, so no file lists it.


def read_holdouts(holdouts: Holdouts, cache: Cache) -> HeldOut:
    """Gather what must never reach training, and say what of it no file lists any longer."""
    holdouts.note_unlisted()
    return held_out(holdouts, cache)


def held_out(holdouts: Holdouts, cache: Cache) -> HeldOut:
    """All that is held out now, which may be before any refresh has seen it."""
    newest, texts = holdouts.versions.newest(), holdouts.protected()
    held = HeldOut(texts, traits=holdouts.traits)
    if not newest:
        return held
    versions = holdouts.versions.readable()
    # A holdout's translations are looked for once: by a refresh, or until then here.
    if len(texts.filter(IS_HOLDOUT).join(holdouts.remembered(), on="text", how="anti")):
        stored = {part.sha256: part for v in versions for part in v.parts(DATA, REJECTED)}
        published = _Published(cache, list(filter(Part.is_intact, stored.values())))
        held = held.plus(pl.concat(_translations(cache, held, published)))
    keys = holdouts.versions.sentence_splits(pl.col("split") != "train")
    held = replace(held, keys=keys, has_format_1_keys=newest.has_format_1_keys)
    return held.plus(texts_of(tested_pairs(versions)))


def tested_pairs(versions: Sequence[Version]) -> pl.DataFrame:
    """The dev and test pairs of some versions, each with its split as `role`."""
    parts = {
        (part.sha256, part.split): part
        for version in versions
        for part in version.parts("data/*/dev-*", "data/*/test-*")
    }
    pairs = [part.rows().collect() for part in parts.values() if part.is_intact()]
    nothing = PAIRS.to_frame().with_columns(split=pl.lit(None, pl.String))
    return pl.concat([nothing, *pairs]).select(*_SIDES, role="split")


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
    groups = [version.parts(DATA, REJECTED)] + [
        version.parts(f"synthetic/{name}/*", f"rejected/{name}/synthetic-*")
        for name in version.manifest.synthetic
    ]
    collections = [_Published(cache, parts).collection() for parts in groups]
    held = held.with_translations(collections[0])
    return pl.concat(
        _barred_pairs(held.find(collection), parts, is_users)
        for parts, collection in zip(groups, collections, strict=True)
    )


def cleared(version: Version, holdouts: Holdouts, cache: Cache) -> Version:
    """A version as it may be used now: without the pairs that give away what is held out."""
    is_newest = version.name == holdouts.versions.names()[-1]
    if is_newest and version.manifest.test_sets == texts_digest(holdouts.protected()):
        return version
    leaking = _leaking_ids(cache, held_out(holdouts, cache), version, cache)
    return replace(version, without=frozenset(leaking.columns()["id"]))


@dataclass(frozen=True)
class _Published:
    """Some published files of pairs, which are read only if they must be searched."""

    cache: Cache
    parts: Sequence[Part]

    @property
    def cache_key(self) -> object:
        return self.parts

    def collection(self) -> CachedCollection:
        nothing = self.cache.store([PAIRS.to_frame().select(*_SIDES, doubted=False).clear()])
        sides = (_published_sides(self.cache, part) for part in self.parts)
        return CachedCollection(self.cache, Shards.joined([nothing, *sides]))


@step(version=1)
def _published_sides(part: Part) -> Iterator[pl.DataFrame]:
    # A pair is rejected as `holdout` only if it would have been kept.
    doubted = DOUBTED & ~pl.col("reasons").list.contains("holdout") & (not part.split)
    return part.verified().select(*_SIDES, doubted=doubted).collect().iter_slices(LARGEST)


@step(version=1)
def _translations(held: HeldOut, published: _Published) -> pl.DataFrame:
    return held.with_translations(published.collection()).texts.drop_nulls("original")


@step(version=1)
def _leaking_ids(held: HeldOut, version: Version, cache: Cache) -> pl.DataFrame:
    return leaks(held, version, cache).select("id")


def _is_users(held: HeldOut, version: Version) -> pl.Expr:
    """Whether a pair is of the user's own dev or test set: as it was published, or as it is now."""
    files = [file.path for file in version.manifest.inputs if file.split]
    keys = held.texts.filter(~IS_HOLDOUT).select(key(pl.col("text"))).to_series().implode()
    is_listed = pl.all_horizontal(key(pl.col(side)).is_in(keys) for side in ("src", "tgt"))
    return is_listed | is_from(files) & (pl.col("origin") == "given")


def _barred_pairs(found: pl.DataFrame, parts: Sequence[Part], is_users: pl.Expr) -> pl.DataFrame:
    rows = [pl.DataFrame(schema=dict.fromkeys(("id", "file", "split"), pl.String))]
    for part in parts:
        # The user's own dev or test set stays whole, whatever else holds its sentences.
        split = pl.when(part.split == "train" or ~is_users).then(pl.lit(part.split, pl.String))
        rows.append(part.scan().select("id", file=pl.lit(part.name), split=split).collect())
    pairs = pl.concat(rows)
    found = barred(found, pairs["split"]).sort("row")
    return pairs["file", "id"][found["row"]].hstack(found["role", "source"])
