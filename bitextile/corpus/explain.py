"""The story of one sentence or pair."""

import re
from collections.abc import Iterator
from typing import Any

import polars as pl
from pydantic import BaseModel

from bitextile.corpus import unpaired
from bitextile.corpus.unpaired import Sentence
from bitextile.errors import InputError
from bitextile.refresh.index import index_of, rows_with
from bitextile.schemas.tables import SCORES
from bitextile.storage.version import OF_ROWS, Version
from bitextile.tasks.rules import RuleOptions
from bitextile.tasks.score.decide import THRESHOLDS
from bitextile.tasks.split.collection import Collection
from bitextile.tasks.split.held_out import IS_HOLDOUT, HeldOut
from bitextile.tasks.split.members import BETWEEN_MARKS, SHORTEST_PART
from bitextile.text.cleaning import clean
from bitextile.text.keys import is_empty, key
from bitextile.text.languages import UNDETERMINED, language
from bitextile.workspace.holdouts import Holdouts
from bitextile.workspace.workspace import Workspace

_ID = re.compile(r"[0-9a-fA-F]{16}")
MOST = 20


class Score(BaseModel):
    value: float
    threshold: float | None
    """None if this score does not decide the pair."""


class Pair(BaseModel):
    """A pair as the newest version that knows it has it."""

    id: str
    src: str
    tgt: str
    src_lang: str
    tgt_lang: str
    origin: str
    source: str
    version: str
    split: str | None
    """None if it was rejected."""
    reasons: list[str]
    scores: dict[str, Score]
    versions: list[str] = []
    """Those that publish it."""


class Story(BaseModel):
    query: str
    latest: str | None
    pairs: list[Pair]
    sentences: list[Sentence]
    """Its lines in monolingual text."""
    holdouts: list[str]
    """The holdout files that keep it out of training."""
    traced: bool
    """False if the cache has no record of sentences that are in no pair."""


def explain(workspace: Workspace, query: str) -> Story:
    """Tell where a sentence, or the pair with an id, came from and what became of it."""
    versions = [workspace.versions.open(name) for name in reversed(workspace.versions.names())]
    if not versions:
        workspace.versions.resolve()
    if by_id := _ID.fullmatch(query.strip()):
        return _story(workspace, versions, query, {int(by_id[0], 16)})
    whole = _story(workspace, versions, query, _keys(query, versions[0]))
    if whole.pairs or whole.sentences:
        return whole
    return _story(workspace, versions, query, _keys(query, versions[0], parts=True))


def _story(workspace: Workspace, versions: list[Version], query: str, keys: set[int]) -> Story:
    by_id = _ID.fullmatch(query.strip())
    found: dict[str, list[dict[str, Any]]] = {}
    pairs: dict[tuple[str, str], Pair] = {}
    first_seen: dict[str, str] = {}
    holders: dict[str, dict[str, None]] = {}
    rejected: list[Sentence] = []
    for version in versions:
        parts = version.parts(*OF_ROWS)
        new = [part for part in parts if part.sha256 not in found]
        room = 2 * MOST  # Each row costs a read, and a common phrase may be in every file.
        languages = version.languages
        for part in new:
            index = index_of(workspace.cache, part, languages)
            found[part.sha256] = rows_with(part, index, keys, room).to_dicts()
            room -= len(found[part.sha256])
        for part in parts:
            for row in found[part.sha256]:
                if "id" not in row:
                    rejected += [Sentence(**row)] if version is versions[0] else []
                    continue
                if first_seen.setdefault(row["id"], version.name) == version.name:
                    pairs[row["id"], row["source"]] = _pair(row, version)
                if part.split:
                    holders.setdefault(row["id"], {})[version.name] = None
    for pair in pairs.values():
        pair.versions = list(reversed(holders.get(pair.id, {})))
    texts = [text for pair in pairs.values() for text in (pair.src, pair.tgt)] if by_id else [query]
    if by_id:
        keys = {k for text in texts for k in _keys(text, versions[0])}
    traced = unpaired.look_up(workspace.cache, keys, MOST)
    return Story(
        query=query,
        latest=workspace.versions.latest(),
        pairs=list(pairs.values()),
        sentences=[] if by_id else rejected if traced is None else traced,
        holdouts=_holdout_files(workspace.holdouts, texts),
        traced=traced is not None,
    )


def _holdout_files(holdouts: Holdouts, texts: list[str]) -> list[str]:
    """The holdout files that keep any of some texts out of training."""
    held = HeldOut(holdouts.protected().filter(IS_HOLDOUT), traits=holdouts.traits)
    cleaned = clean(pl.Series("text", texts, pl.String), UNDETERMINED).to_frame()
    return sorted(set(held.find(Collection.of(cleaned.with_row_index("row")))["source"]))


def _keys(text: str, version: Version, *, parts: bool = False) -> set[int]:
    """The keys of a text, and perhaps of its longer parts, as each of the languages would read it."""

    def readings() -> Iterator[pl.Series]:
        for lang in version.languages:
            yield (whole := clean(pl.Series("text", [text]), lang))
            if parts:
                pieces = whole.str.extract_all(BETWEEN_MARKS).explode().to_frame()
                yield pieces.filter(lang.length(pl.col("text")) >= SHORTEST_PART)["text"]

    try:
        keys = pl.concat(readings()).unique().to_frame().select(key(pl.col("text")))
    except UnicodeError:
        raise InputError("That text is not in UTF-8. Check the terminal's encoding.") from None
    return set(keys.filter(~is_empty(pl.col("text")))["text"])


def _pair(row: dict[str, Any], version: Version) -> Pair:
    rules = RuleOptions.model_validate(version.manifest.options["rules"])
    thresholds = rules.of((language(row["src_lang"]), language(row["tgt_lang"])))
    limits = {
        s: getattr(thresholds, name)
        for s, (reason, name) in THRESHOLDS.items()
        if reason not in thresholds.off
    }
    if row["quality"] is None:
        limits.pop("coverage", None)
    if row["origin"] == "mined":
        limits.pop("quality", None)
    scores = {
        name: Score(value=round(row[name], 4), threshold=limits.get(name))
        for name in SCORES
        if row[name] is not None
    }
    return Pair(**row, version=version.name, scores=scores)
