"""From the searches between two languages to their mined pairs."""

from collections.abc import Iterator, Sequence

import polars as pl

from bitextile.engine.shards import Shards
from bitextile.progress import progress
from bitextile.refresh import documents, search
from bitextile.refresh.collection import Both
from bitextile.schemas.tables import PASSED, conform
from bitextile.tasks.documents.pairing import paired
from bitextile.tasks.mine import bridge, decide, margin
from bitextile.tasks.mine.spans import PLAUSIBLE, grown, with_mismatch
from bitextile.text.languages import pair_name

_SCORES = dict.fromkeys(("margin", "similarity", "probability"), pl.Float32())
_MINED = pl.Schema(dict.fromkeys(margin.SPANS, pl.Int64()) | _SCORES)

Leg = tuple[Shards, bool]
"""What was mined between a hub and another language, and whether the hub is its `src`."""


def mine(both: Both, searches: Sequence[search.Searched]) -> Shards:
    """Pairs of spans, each with its probability of being a translation."""
    models = both.models
    sources = (
        [side.shards.cache_key for side in both],
        sorted(str(s.neighbours.cache_key) for s in searches),
    )

    def compute() -> Iterator[pl.DataFrame]:
        if not searches:
            yield _MINED.to_frame()
            return
        pairs = decide.verified(scored_candidates(both, searches))
        spans = paired(pairs, both.src.rows["document"], both.tgt.rows["document"])
        groups = documents.with_probabilities(with_quality(both, documents.aligned(both, spans)))
        # Inside documents that translate each other, the order knows better than the search.
        rest = decide.apart_from(pairs, decide.accepted(groups, decide.MiningOptions()))
        yield pl.concat(conform(part, _MINED) for part in (groups, rest))

    return models.cache.step("mined", 1, (sources, _judges(both)), compute)


def scored_candidates(both: Both, searches: Sequence[search.Searched]) -> pl.DataFrame:
    """Each sentence's best partner, where the choice is mutual. The plausible have a `quality`."""
    found, centres = search.merged(both, searches)
    pairs = margin.with_margins(with_mismatch(margin.candidates(found), both.sides), found)
    pairs = grown(decide.estimated(pairs), both.sides, centres)
    pairs = decide.estimated(margin.with_margins(pairs, found))
    parts = with_quality(both, pairs.filter(PLAUSIBLE)), pairs.filter(~PLAUSIBLE)
    return pl.concat(parts, how="diagonal").sort("src_row")


def with_quality(both: Both, spans: pl.DataFrame) -> pl.DataFrame:
    """Add the `similarity` and `quality` of each pair of spans, unless a rule rejects it."""
    rules, scorer, langs = both.models.rules, both.models.scorer, both.langs
    with progress(f"Scoring {pair_name(langs)}", 2 * len(spans)) as advance:
        checked = (rules.on_pairs(pairs, langs) for pairs in both.drafts(spans))
        scores = (scorer.ranked(pairs, PASSED, langs, advance) for pairs in checked)
        return spans.with_columns(pl.concat(pairs["similarity", "quality"] for pairs in scores))


def drafts(both: Both, mined: Shards | None, legs: Sequence[Leg]) -> Shards:
    """The accepted pairs: those mined directly, then those that two `legs` of a hub propose."""
    options = both.models.settings.mining

    def compute() -> Iterator[pl.DataFrame]:
        direct = pl.concat(mined) if mined else _MINED.to_frame()
        pairs = decide.accepted(direct, options)
        if legs:
            offers = decide.verified(_proposed(both, pairs, legs))
            # Beside a search, a hub's pairs must be as likely as those that the search found.
            least = options.threshold(direct if mined else offers)
            bridged = decide.accepted(offers, decide.MiningOptions(min_probability=least))
            pairs = pl.concat([pairs, conform(bridged, _MINED)]).sort("src_first")
        return both.drafts(pairs)

    sources = (
        [side.shards.cache_key for side in both],
        mined and mined.cache_key,
        [(s.cache_key, hub) for s, hub in legs],
    )
    return both.models.cache.step("accepted", 1, (sources, _judges(both), options), compute)


def _proposed(both: Both, direct: pl.DataFrame, legs: Sequence[Leg]) -> pl.DataFrame:
    """What hubs propose for the sentences that are in no `direct` pair, with its `quality`."""
    found = [
        (decide.accepted(pl.concat(s), both.models.settings.mining), first) for s, first in legs
    ]
    from_hub = [pairs if first else bridge.turned(pairs) for pairs, first in found]
    offers = bridge.proposals(list(zip(from_hub[::2], from_hub[1::2], strict=True)))
    return with_quality(both, decide.apart_from(offers, direct))


def _judges(both: Both) -> object:
    models = both.models
    return (
        decide.weights(),
        documents.weights(),
        models.rules.key(both.langs),
        models.scorer.key(both.langs),
    )
