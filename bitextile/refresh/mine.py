"""Mining: from each language's sentences to draft pairs. `refresh` and `mine` call `mine_pairs`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import polars as pl

from bitextile.engine.runner import Runner
from bitextile.engine.shards import Shards, cut_by_content
from bitextile.engine.steps import step
from bitextile.progress import progress
from bitextile.refresh import documents, search
from bitextile.refresh.search import Searched
from bitextile.refresh.sides import Sides
from bitextile.schemas.tables import PASSED, conform
from bitextile.tasks.documents import alignment
from bitextile.tasks.documents.pairing import paired
from bitextile.tasks.mine import bridge, decide, margin
from bitextile.tasks.mine.decide import MiningOptions
from bitextile.tasks.mine.spans import PLAUSIBLE, grown, with_mismatch
from bitextile.text.languages import Language, LanguagePair, pair_name
from bitextile.workspace.models import Models

_CANDIDATES = pl.Schema(
    {
        **dict.fromkeys(margin.SPANS, pl.Int64()),
        **dict.fromkeys(("margin", "similarity", "probability"), pl.Float32()),
        "reasons": pl.List(pl.String),  # Null if it was too unlikely to be shown to the rules.
    }
)

HubPair = tuple[Shards, bool]
"""The candidates between a hub and another language, and whether the hub is their `src`."""


@dataclass(frozen=True)
class Mined:
    """What mining found in each direction."""

    searches: Mapping[LanguagePair, list[Searched]]
    candidates: Mapping[LanguagePair, Shards]
    """Pairs of spans of sentences, each with its probability of being a translation."""
    drafts: Mapping[LanguagePair, Shards]


def mine_pairs(
    run: Runner,
    models: Models,
    texts: Mapping[Language, Shards],
    direct: Sequence[LanguagePair],
    hub_pairs: Mapping[LanguagePair, Sequence[LanguagePair]],
) -> Mined:
    """Search the `direct` language pairs, and take the likely pairs of each key of `hub_pairs`.

    Its value lists, for each hub, the two direct pairs through which that hub proposes more.
    """
    cache, settings = models.cache, models.settings
    searches = search_all(run, models, texts, direct)
    sides = {langs: Sides.of(models, langs, texts) for langs in hub_pairs}
    weights = decide.weights(), alignment.weights()
    candidates = run.each(judge, {p: (cache, sides[p], searches[p], weights) for p in direct})

    def acceptance(langs: LanguagePair) -> Sequence[object]:
        hubs = [(candidates[pair], pair[1] in langs) for pair in hub_pairs[langs]]
        return cache, sides[langs], candidates.get(langs), hubs, settings.mining, weights

    return Mined(searches, candidates, run.each(accept, {p: acceptance(p) for p in hub_pairs}))


def search_all(
    run: Runner, models: Models, texts: Mapping[Language, Shards], pairs: Sequence[LanguagePair]
) -> dict[LanguagePair, list[Searched]]:
    """Embed what is new, and search each block of one language against each of the other."""
    cache, options = models.cache, models.settings.search
    vectors = {lang: models.vectors(lang) for lang in texts if any(lang in p for p in pairs)}
    new = {lang: search.unembedded(texts[lang], vectors[lang]) for lang in vectors}
    run.parts(search.embed, {x: [(shard, x, vectors[x]) for shard in new[x]] for x in new})
    blocks = run.each(search.divide, {x: (cache, x, texts[x], options.shard_rows) for x in vectors})
    meetings = {langs: list(product(blocks[langs[0]], blocks[langs[1]])) for langs in pairs}
    neighbours = run.parts(
        search.search,
        {
            p: [(cache, p, two, [vectors[x] for x in p], options) for two in meetings[p]]
            for p in pairs
        },
    )
    return {p: list(map(Searched, meetings[p], neighbours[p])) for p in pairs}


@step(version=1)
def judge(sides: Sides, searches: Sequence[Searched], weights: object) -> pl.DataFrame:
    """Give each candidate its probability. `weights` are the shipped ones, and only for the key."""
    if not searches:
        return _CANDIDATES.to_frame()
    pairs = decide.verified(scored_candidates(sides, searches))
    spans = paired(pairs, sides.src.rows["document"], sides.tgt.rows["document"])
    groups = documents.with_probabilities(_with_quality(sides, documents.aligned(sides, spans)))
    # Inside documents that translate each other, the order knows better than the search.
    rest = decide.apart_from(pairs, decide.accepted(groups, MiningOptions()))
    return pl.concat(conform(part, _CANDIDATES) for part in (groups, rest))


def scored_candidates(sides: Sides, searches: Sequence[Searched]) -> pl.DataFrame:
    """Each sentence's best partner, where the choice is mutual. The plausible have a `quality`."""
    neighbours, centres = search.merged(sides, searches)
    sentences = {name: side.sentences for name, side in sides.by_name.items()}
    pairs = margin.with_margins(with_mismatch(margin.candidates(neighbours), sentences), neighbours)
    pairs = grown(decide.estimated(pairs), sentences, centres)
    pairs = decide.estimated(margin.with_margins(pairs, neighbours))
    parts = _with_quality(sides, pairs.filter(PLAUSIBLE)), pairs.filter(~PLAUSIBLE)
    return pl.concat(parts, how="diagonal").sort("src_row")


@step(version=1)
def accept(
    sides: Sides,
    candidates: Shards | None,
    hubs: Sequence[HubPair],
    options: MiningOptions,
    weights: object,
) -> Iterator[pl.DataFrame]:
    """The likely pairs as drafts: those that were mined directly, and those that hubs propose."""
    direct = pl.concat(candidates) if candidates else _CANDIDATES.to_frame()
    pairs = decide.accepted(direct, options)
    if hubs:
        offers = decide.apart_from(_proposed(hubs, options), pairs)
        offers = decide.verified(_with_quality(sides, offers))
        # Beside a search, a hub's pairs must be as likely as those that the search found.
        least = options.threshold(direct if candidates else offers)
        bridged = decide.accepted(offers, MiningOptions(min_probability=least))
        pairs = pl.concat([pairs, conform(bridged, _CANDIDATES)]).sort("src_first")
    return cut_by_content(sides.drafts(pairs))


def _proposed(hubs: Sequence[HubPair], options: MiningOptions) -> pl.DataFrame:
    """The pairs whose two sides are both paired with one sentence of a hub."""
    from_hub = []
    for candidates, hub_is_src in hubs:
        pairs = decide.accepted(pl.concat(candidates).drop("reasons"), options)
        from_hub.append(pairs if hub_is_src else bridge.turned(pairs))
    return bridge.proposals(list(zip(from_hub[::2], from_hub[1::2], strict=True)))


def _with_quality(sides: Sides, spans: pl.DataFrame) -> pl.DataFrame:
    """Add the rules' `reasons` to pairs of spans, and `similarity` and `quality` to those with none."""
    rules, columns = sides.rules, []
    with progress(f"Scoring {pair_name(sides.langs)}", 2 * len(spans)) as advance:
        for pairs in map(rules.apply_built_in, sides.drafts(spans)):
            ranked = sides.scorer.ranked(rules.apply_custom(pairs), PASSED, advance)
            # The road asks the user's rules again, since a finished pair has more to read.
            columns.append(ranked["similarity", "quality"].with_columns(pairs["reasons"]))
    return spans.with_columns(pl.concat(columns))
