"""Sentence vectors through the cache, so that a sentence meets the encoder once."""

from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from bitextile.engine.cache import Cache
from bitextile.engine.rows import RowStore
from bitextile.models import encoder
from bitextile.models.encoder import LABSE_LAYER
from bitextile.models.encoding import Tokens
from bitextile.progress import Advance, progress
from bitextile.schemas.tables import VECTOR_LEVELS
from bitextile.text.hashing import hashed

# Token states are too large to store. As many as fit in 0.75 GB wait in memory for the scoring of
# mined pairs, which otherwise runs the lower layers again.
_KEPT_TOKENS = 500_000
_SEGMENT = 4_096  # An interrupted run loses at most this many sentences: minutes on two cores.


def levels(vectors: NDArray[np.float32]) -> NDArray[np.int8]:
    return np.rint(vectors * (VECTOR_LEVELS / np.abs(vectors).max(1, keepdims=True))).astype(
        np.int8
    )


def unit(stored: NDArray[np.int8]) -> NDArray[np.float32]:
    vectors = stored.astype(np.float32)
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


def _with_hashes(texts: pl.Series) -> pl.DataFrame:
    return texts.to_frame("text").with_columns(hash=hashed(pl.col("text")))


class Vectors:
    """One encoder's vectors, in 8 bits. Each is scaled to use the whole range."""

    def __init__(self, cache: Cache, model: str) -> None:
        self.cache, self.model = cache, model
        self._tokens: dict[int, Tokens] = {}
        self._room = _KEPT_TOKENS

    def __reduce__(self) -> tuple[object, ...]:
        return Vectors, (self.cache, self.model)  # A worker is not sent the token states.

    @property
    def identity(self) -> encoder.Identity:
        return encoder.identity(self.model)

    @property
    def cache_key(self) -> object:
        return self.identity

    @cached_property
    def store(self) -> RowStore:
        return self.cache.rows("vectors", (self.identity, VECTOR_LEVELS))

    def fill(self, texts: pl.DataFrame, label: str) -> None:
        """Encode each `text` whose `hash` has no vector yet."""
        if (missing := self.store.missing(texts)).is_empty():
            return
        with progress(label, len(missing)) as advance:
            for rows in missing.iter_slices(_SEGMENT):
                spare = self._room > 0 and encoder.is_labse(self.model)
                self._keep(self._encode(rows, advance, LABSE_LAYER if spare else None))

    def tokens(self, texts: pl.Series, advance: Advance) -> list[Tokens]:
        """Each text's token states. A new text's vector is stored from the same pass."""
        rows = _with_hashes(texts)
        waiting = {hash_: self._tokens[hash_] for hash_ in rows["hash"] if hash_ in self._tokens}
        found = waiting | self._encode(self.store.missing(rows), advance, LABSE_LAYER)
        rest = rows.filter(~pl.col("hash").is_in(pl.Series(list(found), dtype=pl.UInt64).implode()))
        # These were embedded for mining, so other directions are likely to want them too.
        found |= self._keep(self._encode(rest.unique("hash"), advance, LABSE_LAYER, vectors=False))
        advance(len(rows) - len(found) + len(waiting))
        return [found[hash_] for hash_ in rows["hash"]]

    def _keep(self, tokens: dict[int, Tokens]) -> dict[int, Tokens]:
        for hash_, states in tokens.items():
            self._room -= len(states.states)
            if self._room > 0:
                self._tokens[hash_] = states
        return tokens

    def _encode(
        self, rows: pl.DataFrame, advance: Advance, layer: int | None, *, vectors: bool = True
    ) -> dict[int, Tokens]:
        if rows.is_empty():
            return {}
        texts = rows["text"].to_list()
        units, tokens = encoder.load(self.model).encode(
            texts, advance, layer=layer, vectors=vectors
        )
        if vectors:
            self.store.add(pl.DataFrame({"hash": rows["hash"], "vector": levels(units)}))
        return dict(zip(rows["hash"], tokens, strict=False))

    def ensure(self, texts: pl.Series) -> pl.Series:
        """Encode those of some texts that are new, and give the hashes of all."""
        rows = _with_hashes(texts)
        self.fill(rows, "Embedding")
        return rows["hash"]

    def unit(self, texts: pl.Series) -> NDArray[np.float32]:
        """Unit vectors for one or more texts."""
        return unit(self.get(self.ensure(texts)))

    def get(self, hashes: pl.Series) -> NDArray[np.int8]:
        return self.store.matrix(hashes, "vector")
