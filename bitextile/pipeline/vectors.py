"""Sentence vectors through the cache, so that a sentence meets the encoder once."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from bitextile.models import encoder
from bitextile.progress import progress
from bitextile.storage.cache import Cache
from bitextile.storage.rows import RowStore
from bitextile.text.hashing import hashed

_SEGMENT = 8_192  # An interrupted run loses at most this many sentences: minutes on two cores.


def unit(levels: NDArray[np.int8]) -> NDArray[np.float32]:
    vectors = levels.astype(np.float32)
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


class Vectors:
    """One encoder's vectors, in 8 bits. Each is scaled to use the whole range."""

    def __init__(self, cache: Cache, model: str) -> None:
        self.cache, self.model = cache, model

    @property
    def identity(self) -> encoder.Identity:
        return encoder.identity(self.model)

    @cached_property
    def store(self) -> RowStore:
        return self.cache.rows("vectors", self.identity)

    def fill(self, shards: Iterable[pl.DataFrame], hashes: pl.DataFrame, label: str) -> None:
        """Encode each `text` whose `hash` is new. `hashes` lists them all, to tell the time left."""
        total = 0 if hashes.is_empty() else len(self.store.missing(hashes))
        if not total:
            return
        model = encoder.load(self.model)
        with progress(label, total) as advance:
            for shard in shards:
                for rows in self.store.missing(shard).iter_slices(_SEGMENT):
                    self.add(rows["hash"], model.encode(rows["text"].to_list(), advance))

    def add(self, hashes: pl.Series, vectors: NDArray[np.float32]) -> None:
        levels = np.rint(vectors * (127 / np.abs(vectors).max(1, keepdims=True)))
        self.store.add(pl.DataFrame({"hash": hashes, "vector": levels.astype(np.int8)}))

    def unit(self, texts: pl.Series) -> NDArray[np.float32]:
        """Unit vectors for one or more texts, which are encoded if they are new."""
        rows = texts.to_frame("text").with_columns(hash=hashed(pl.col("text")))
        self.fill([rows], rows, "Embedding")
        return unit(self.get(rows["hash"]))

    def get(self, hashes: pl.Series) -> NDArray[np.int8]:
        return self.store.get(hashes)["vector"].to_numpy(writable=True)
