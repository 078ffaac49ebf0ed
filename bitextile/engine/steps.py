"""Declared steps: functions whose results are cached under a key made of their arguments."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial, update_wrapper
from pathlib import Path
from typing import Generic, ParamSpec

import polars as pl
import xxhash

from bitextile.engine.cache import Cache, Output
from bitextile.engine.shards import Shards
from bitextile.text.hashing import digest

P = ParamSpec("P")
Outputs = pl.DataFrame | Iterable[Output]


class Step(Generic[P]):
    """A function from `step`. Call it with a cache, and then its own arguments."""

    __name__: str

    def __init__(self, compute: Callable[P, Outputs], version: int, light: bool) -> None:
        update_wrapper(self, compute)
        self.compute, self.version, self.light = compute, version, light

    def __call__(self, cache: Cache, /, *args: P.args, **kwargs: P.kwargs) -> Shards:
        entry = self.entry(cache, *args, **kwargs)
        return cache.find(entry) or self._save(cache, entry, self.compute(*args, **kwargs))

    def again(self, cache: Cache, /, *args: P.args, **kwargs: P.kwargs) -> Shards:
        """Run it even if its result is cached."""
        return self._save(cache, self.entry(cache, *args, **kwargs), self.compute(*args, **kwargs))

    def _save(self, cache: Cache, entry: Path, outputs: Outputs) -> Shards:
        return cache.save(entry, [outputs] if isinstance(outputs, pl.DataFrame) else outputs)

    def entry(self, cache: Cache, /, *args: P.args, **kwargs: P.kwargs) -> Path:
        """Where its result for these arguments is, or would be."""
        return cache.entry(self.__name__.strip("_"), digest(key_of([self, args, kwargs])))

    @property
    def cache_key(self) -> object:
        return self.__module__, self.__name__, self.version

    def __reduce__(self) -> str:
        return self.__name__  # A worker imports it by name.


def step(*, version: int, light: bool = False) -> Callable[[Callable[P, Outputs]], Step[P]]:
    """Declare a step: a function that returns one frame, or yields several.

    It runs only if the cache has no result for the same arguments, so everything that it depends on
    must be an argument. Raise `version` when it would give other rows for the same arguments. A
    `light` step loads no neural model and leaves cores idle, so two of its calls may run at once.

        @step(version=1, light=True)
        def count_words(pairs: Shard, lang: Language) -> pl.DataFrame:
            return word_counts(pairs.read("src")["src"], lang).to_frame("words")

        counts = count_words(cache, shard.only("src"), lang)
    """
    return lambda compute: Step(compute, version, light)


def key_of(value: object) -> object:
    """What stands for an argument in a key: its `cache_key`, a frame's content, or else its JSON."""
    if hasattr(value, "cache_key"):
        return key_of(value.cache_key)
    if isinstance(value, partial):
        return key_of([value.func, value.args, value.keywords])
    if isinstance(value, pl.Series):
        return key_of(value.to_frame())
    if isinstance(value, pl.DataFrame):
        hashes = value.hash_rows().to_numpy().tobytes() if value.width else b""
        return str(value.schema), xxhash.xxh3_128_hexdigest(hashes)
    if isinstance(value, Mapping):
        return [key_of(item) for item in value.items()]
    if isinstance(value, list | tuple):
        return [key_of(item) for item in value]
    return value
