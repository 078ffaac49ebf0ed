"""What mining made of a sentence, read from the entries that the last refresh left in the cache."""

from dataclasses import dataclass
from typing import Any

import polars as pl
from pydantic import BaseModel

from bitextile.engine.cache import Cache
from bitextile.refresh.trace import Encoded, Mining, Trace
from bitextile.schemas.tables import PASSED
from bitextile.tasks.mine.margin import SIDES


class Candidate(BaseModel):
    """A sentence's best partner in one other language."""

    lang: str
    text: str
    source: str
    similarity: float
    margin: float | None = None
    probability: float | None = None
    """None if it was not judged, because the two did not choose each other."""
    threshold: float


class Sentence(BaseModel):
    text: str
    lang: str
    source: str
    reasons: list[str]
    candidates: list[Candidate] = []


def look_up(cache: Cache, keys: set[int], most: int) -> list[Sentence] | None:
    """None if the cache has been deleted or damaged since."""
    if not (trace := Trace.read(cache)):
        return None
    wanted = pl.col("key").is_in(pl.Series(list(keys), dtype=pl.UInt64).implode())
    entries = _Entries(cache, trace)
    try:
        return [
            Sentence(**row, candidates=[] if row["reasons"] else entries.candidates(row))
            for sentences in trace.sentences.values()
            for row in entries.rows(sentences, wanted, most)
        ]
    except (OSError, ValueError, IndexError, pl.exceptions.PolarsError):
        return None


@dataclass(frozen=True)
class _Entries:
    cache: Cache
    trace: Trace

    def rows(self, sentences: Encoded, where: pl.Expr, most: int) -> list[dict[str, Any]]:
        """The first few rows that meet a condition, each with its number as `row`."""
        shards = self.cache.decode(sentences)
        rows = shards.columns(where).to_series().arg_true().head(most)
        columns = ("text", "lang", "source", "reasons", "hash")
        return shards.take(rows, columns).with_columns(row=rows).to_dicts()

    def candidates(self, sentence: dict[str, Any]) -> list[Candidate]:
        found = (
            self._best(sentence, mining, mining.langs.index(sentence["lang"]))
            for mining in self.trace.mining
            if sentence["lang"] in mining.langs
        )
        return [candidate for candidate in found if candidate]

    def _best(self, sentence: dict[str, Any], mining: Mining, side: int) -> Candidate | None:
        mine, other, lang = SIDES[side], SIDES[1 - side], mining.langs[1 - side]
        theirs = self.trace.sentences[lang]
        holds = pl.lit(sentence["row"]).is_between(f"{mine}_first", f"{mine}_last")
        judged = pl.concat(self.cache.decode(mining.candidates).scans()).filter(holds).collect()
        if len(judged):
            scores = judged.sort("probability", nulls_last=False).row(-1, named=True)
            span = pl.int_range(scores[f"{other}_first"], scores[f"{other}_last"] + 1, eager=True)
            parts = self.cache.decode(theirs).take(span, ("text", "source"))
            partner = {"text": " ".join(parts["text"]), "source": parts["source"][0]}
        elif nearest := max(self._neighbours(sentence["hash"], mining, side), default=None):
            scores = {"similarity": nearest[0]}
            same = pl.col("hash") == pl.lit(nearest[1], pl.UInt64)
            partner = self.rows(theirs, same & PASSED, 1)[0]
        else:
            return None
        return Candidate(**partner | scores | {"lang": lang, "threshold": mining.threshold})

    def _neighbours(self, hash_: int, mining: Mining, side: int) -> list[tuple[float, int]]:
        """The cosine and hash of the nearest sentence in each block of the other language."""
        nearest = []
        for blocks, neighbours in mining.searches:
            hashes = [block["hash"] for block in self.cache.decode(blocks)]
            if (row := hashes[side].index_of(hash_)) is not None:
                best = self.cache.decode(neighbours).each[side].scan().slice(row, 1).collect()
                nearest.append((best["cosines"][0][0], hashes[1 - side][best["rows"][0][0]]))
        return nearest
