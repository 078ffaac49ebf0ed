"""The one summary of a version, which its report and the dashboard both show."""

from collections import Counter
from collections.abc import Iterator, Mapping

import numpy as np
import polars as pl

from bitextile.corpus import diff
from bitextile.engine.cache import Cache
from bitextile.engine.shards import Shard, Shards
from bitextile.engine.steps import step
from bitextile.schemas.manifest import Counts, Manifest
from bitextile.schemas.report import Bars, Cell, Histogram, Section, Table
from bitextile.schemas.tables import SPLITS
from bitextile.storage.version import DATA, REJECTED, Version
from bitextile.tasks.score.decide import THRESHOLDS
from bitextile.tasks.split import vocabulary
from bitextile.text.languages import Language, LanguagePair, pair_name
from bitextile.workspace.config import Config
from bitextile.workspace.plan import BridgePlan

# The stages after the rules, each with its reasons. A pair leaves at the first that rejects it.
_STAGES = {
    "Pass scores and verdicts": [*(reason for reason, _ in THRESHOLDS.values()), "verdict"],
    "Not repeated or over budget": ["duplicate", "near_duplicate", "over_budget"],
    "Published, with no leak": ["holdout", "leak"],
}
UNPUBLISHED = "Human translations left out"

_BINS = 20
_SAMPLES, _SAMPLED_FROM, _LONGEST = 3, 5_000, 300
_DOMAIN = pl.col("domain").fill_null("")


def summary(
    cache: Cache,
    config: Config,
    plan: BridgePlan,
    pairs: Mapping[LanguagePair, Shards],
    candidates: Mapping[LanguagePair, Shards],
    new: Version,
    old: Version | None,
) -> list[Section]:
    """Describe a `new` version, which holds these `pairs` and came from mining's `candidates`."""
    charts = [
        chart for langs in pairs for chart in _histograms(config, langs, new, candidates.get(langs))
    ]
    sizes = [row for langs in pairs for row in _sizes(cache, new, langs, pairs[langs])]
    return [
        _funnel(new),
        _change(old, new),
        _reasons(new.manifest),
        Section(
            "Scores",
            "Grey lies below the threshold. Mining's probability decides its candidates, and "
            "quality decides given pairs. A pair that a rule rejected has no scores.",
            charts,
        ),
        Section(
            "Sizes by domain",
            "Unseen is the share of the test set's words that the training data lacks, on each side.",
            table=Table(("Pair", "Domain", *map(str.title, SPLITS), "Unseen"), sizes),
        ),
        _plan(plan, new),
        *_unpublished_work(new),
        _samples(new, "Kept pairs", "data/*/train-00000.*", "origin"),
        _samples(new, "Rejected pairs", "rejected/*/pairs-00000.*", "reasons"),
    ]


def _funnel(version: Version) -> Section:
    manifest = version.manifest
    read = dict(version.pairs(DATA, REJECTED).group_by("origin").len().collect().iter_rows())
    stage = pl.element().replace_strict(
        {reason: name for name, reasons in _STAGES.items() for reason in reasons},
        default="Pass the rules",
    )
    first = version.pairs(REJECTED).group_by(pl.col("reasons").list.eval(stage).list.first()).len()
    lost, left = Counter(dict(first.collect().iter_rows())), manifest.total.read
    bars = {"Pairs to check": left}
    for name in ("Pass the rules", *_STAGES):
        bars[name] = left = left - lost[name]
    sentences = sum(manifest.sentences.values(), Counts())
    mining = {
        "Sentences read": sentences.read,
        "Pass the rules, once each": sentences.kept,
        "Pairs mined from them": read.get("mined", 0),
    }
    origins = ", ".join(f"{count:,} {origin}" for origin, count in sorted(read.items()))
    charts = [Bars("Sentences", mining)] * bool(sentences.read) + [Bars("Pairs", bars)]
    return Section("Funnel", f"From rows read to rows published. Pairs: {origins or 0}.", charts)


def _change(old: Version | None, new: Version) -> Section:
    if not old:
        damaged = f"{new.manifest.previous} is damaged, so there is nothing to compare with."
        return Section("Change", damaged if new.manifest.previous else "This is the first version.")
    change = diff.between(old, new)
    lead = f"From {old.manifest.total.kept:,} pairs in {old.name} to {new.manifest.total.kept:,}."
    table = Table(("Pair", "Change", "Cause", "Pairs"), change.counts().rows())
    return Section("Change", " ".join([lead, *change.described()[:20]]), table=table)


def _reasons(manifest: Manifest) -> Section:
    rows = [
        (name, counts.read, counts.kept, counts.rejected, counts.why)
        for name, counts in manifest.counts().items()
    ]
    lead = "Each language's sentences, then each direction's pairs. A row may have several reasons."
    return Section(
        "Reasons",
        " ".join([lead, *manifest.remarks]),
        table=Table(("Languages", "Read", "Kept", "Rejected", "Why"), rows),
    )


def _histograms(
    config: Config, langs: LanguagePair, version: Version, candidates: Shards | None
) -> Iterator[Histogram]:
    name = pair_name(langs)
    if candidates and len(mined := candidates.columns("probability")):
        threshold = config.mining.threshold(mined)
        yield _histogram(f"{name} mining probability", mined.to_series(), threshold)
    quality = pl.when(pl.col("origin") != "mined").then("quality")
    coverage = pl.when(pl.col("quality").is_not_null()).then("coverage")
    pairs = version.pairs(f"data/{name}/*", f"rejected/{name}/pairs-*")
    for scores in pairs.select(quality, coverage, "qe").collect():
        threshold = getattr(config.rules.of(langs), THRESHOLDS[scores.name][1])
        if threshold is not None and scores.count():
            yield _histogram(f"{name} {scores.name}", scores, threshold)


def _histogram(title: str, scores: pl.Series, threshold: float) -> Histogram:
    values = scores.drop_nulls().drop_nans().to_numpy()
    low = float(values.min(initial=min(0, threshold)))
    high = float(values.max(initial=max(1, threshold)))
    return Histogram(
        title, low, high, np.histogram(values, _BINS, (low, high))[0].tolist(), threshold
    )


def _sizes(
    cache: Cache, version: Version, langs: LanguagePair, pairs: Shards
) -> Iterator[list[Cell]]:
    """A row for each domain: its pairs in each split, and its test words that train lacks."""
    folder = f"data/{pair_name(langs)}"
    counts = [(pl.col("split") == split).sum().alias(split) for split in SPLITS]
    sizes = version.pairs(f"{folder}/*").group_by(_DOMAIN).agg(counts).sort("domain").collect()
    test, rates = version.pairs(f"{folder}/test-*").collect(), {}
    for side, lang in zip(("src", "tgt"), langs, strict=True):
        words = vocabulary.words_by_domain(test.select(_DOMAIN, text=side), lang)
        unseen = words["word"].unique().sort()
        for shard in pairs.only(side, "split").each:
            unseen = _still_unseen(cache, unseen, shard, side, lang).single.read()["word"]
        rates[lang] = vocabulary.shares(words, unseen)
    for domain, *numbers in sizes.iter_rows():
        shares = (f"{lang} {rate[domain]:.1%}" for lang, rate in rates.items() if domain in rate)
        yield [pair_name(langs), domain, *numbers, ", ".join(shares)]


@step(version=1)
def _still_unseen(words: pl.Series, pairs: Shard, side: str, lang: Language) -> pl.DataFrame:
    train = pairs.read(pl.col(side).filter(pl.col("split") == "train")).to_series()
    return vocabulary.lacking(words, train, lang).to_frame()


def _plan(plan: BridgePlan, version: Version) -> Section:
    why, languages = {d.langs: d.why for d in plan.directions}, version.languages

    def cell(langs: LanguagePair) -> str:
        if not (counts := version.manifest.pairs.get(pair_name(langs))):
            return "·" if languages.index(langs[0]) < languages.index(langs[1]) else ""
        how = why.get(langs) or ("through a hub" if langs in plan.hub_pairs else "given only")
        return f"{counts.kept:,} ({how})"

    across = languages[1:]
    rows = [[str(a), *(cell((a, b)) for b in across)] for a in languages[:-1]]
    return Section(
        "Bridge plan",
        "Each direction's pairs, and why it is mined. A dot is a direction that is left out.",
        table=Table(("Language", *map(str, across)), rows),
    )


def _unpublished_work(version: Version) -> list[Section]:
    """List the human translations that were rejected, so that none goes unnoticed."""
    rows = version.pairs(REJECTED).filter(origin="human")
    rows = rows.select("source", pl.col("reasons").list.join(", "), "src", "tgt")
    if not (left_out := rows.collect().rows()):
        return []
    note = (
        "They stay in the annotation log. Only a verdict, a repeat, a test set, a copy of the source "
        "or a private address or number keeps one out."
    )
    return [
        Section(
            UNPUBLISHED,
            note,
            table=Table(("Source", "Reasons", "Text", "Translation"), left_out),
            quotes=True,
        )
    ]


def _samples(version: Version, title: str, pattern: str, detail: str) -> Section:
    label = pl.col(detail).list.join(", ") if detail == "reasons" else pl.col(detail)
    rows = [
        row
        for part in version.parts(pattern)
        for row in part.scan()
        .head(_SAMPLED_FROM)
        .with_columns(label)
        # The ids are hashes, so this is a fair draw that gives each kind its turn.
        .sort(pl.col("id").rank("ordinal").over(detail), "id")
        .head(_SAMPLES)
        .select(
            pl.lit(part.path.parent.name),
            pl.col("src", "tgt").str.head(_LONGEST),
            detail,
            "quality",
            "source",
        )
        .collect()
        .rows()
    ]
    header = "Pair", "Text", "Translation", detail.title(), "Quality", "Source"
    note = "A few from each direction." if rows else "There are none."
    return Section(title, note, table=Table(header, rows), quotes=True)
