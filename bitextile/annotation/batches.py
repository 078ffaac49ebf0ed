"""The steps of the `select` flow: plan the directions, choose their items, and store batches."""

from dataclasses import dataclass
from itertools import permutations

import polars as pl

from bitextile import formats
from bitextile.annotation import aids
from bitextile.annotation.active_learning import Request, pick
from bitextile.annotation.answers import assign
from bitextile.corpus.pool import Pool
from bitextile.errors import InputError
from bitextile.formats.rows import ReadOptions
from bitextile.progress import note
from bitextile.schemas.tables import PAIRS, PASSED, swap_sides
from bitextile.storage.annotations import Log, Row
from bitextile.storage.rounds import Rounds
from bitextile.storage.version import Version
from bitextile.tasks.score.decide import BY_SCORES_ALONE
from bitextile.tasks.split.members import keys_in
from bitextile.text.cleaning import clean
from bitextile.text.languages import Language, LanguagePair, canonical, named_pair, pair_name
from bitextile.text.words import require_segmenter, word_counts
from bitextile.workspace.models import Models
from bitextile.workspace.select_options import SelectOptions
from bitextile.workspace.workspace import Workspace

_ITEM_COLUMNS = "src tgt words why gain source domain licence before after draft similar"
_MOST_TO_REVIEW = 100_000


@dataclass(frozen=True)
class Chosen:
    items: pl.DataFrame
    covered: float | None = None
    """The share of the text's n-grams that had a translation before this batch."""


def plan(
    workspace: Workspace, pool: Pool, options: SelectOptions
) -> dict[LanguagePair, SelectOptions]:
    """The directions that get a batch now, each with options whose `models` are its translators."""
    possible = [(src, tgt) for src, tgt in permutations(workspace.languages, 2)]
    directions = [_direction(name, possible) for name in options.directions]
    if not directions and options.review:  # The one with the most pairs to review.
        stored = workspace.pairs or possible
        directions = [max(stored, key=lambda langs: len(_uncertain(pool.version, langs)))]
    elif not directions:  # From the first language with text, into the one with the fewest pairs.
        first = next((src for src, _ in possible if src in workspace.sources.texts), possible[0][0])
        from_first = (langs for langs in possible if langs[0] == first)
        directions = [min(from_first, key=lambda langs: len(pool.training(langs)))]
    planned = {}
    for langs in dict.fromkeys(directions):
        require_segmenter(langs[0])
        if not options.review and langs[0] not in workspace.sources.texts:
            raise InputError(f"There is no [[text]] in {langs[0]} to choose from.")
        unfinished = {item["batch"] for item in _items(workspace.log, langs) if not item["action"]}
        if len(unfinished) >= options.max_open:
            note(f"{pair_name(langs)} has {options.max_open} unfinished batches, and gets no more.")
            continue
        names = () if options.review else options.models or _trained(workspace.rounds, langs)
        translators = tuple(map(workspace.models.model, names))
        planned[langs] = options.model_copy(update={"models": translators})
    return planned


def choose(
    pool: Pool, log: Log, models: Models, langs: LanguagePair, options: SelectOptions
) -> Chosen:
    """Choose the sentences most worth translating, or the pairs that most need a verdict."""
    if options.review:
        return _to_review(pool, log, langs, options.words)
    lang, train = langs[0], pool.pairs(langs, "train")
    assigned, declined = _already_offered(log, langs)
    taken = pl.concat([pool.paired([langs]), keys_in(pl.concat([assigned, declined]), lang)])
    columns = "text", "source", "domain", "licence", "row"
    candidates = pl.concat(rows.select(columns) for rows in pool.sentences(lang, taken))
    sample = None
    if options.domain:
        sample = _in_domain(pool, lang, train, options.domain)
    elif options.sample:
        frames = formats.read([models.root / options.sample], [lang], ReadOptions())
        sample = clean(pl.concat(frames)["text"], lang)
    seen = pl.concat([train["src"].alias("text"), assigned])
    avoided = pl.concat([pool.tested(lang), declined])
    request = Request(lang, options, seen, avoided, sample, options.models, langs[1])
    picked, covered = pick(models, candidates, request)
    items = aids.with_neighbours(pool, lang, picked.sort("row"))
    return Chosen(items.rename({"text": "src"}), covered)


def prepare(
    pool: Pool, log: Log, langs: LanguagePair, options: SelectOptions, chosen: Chosen
) -> int | None:
    """Add the aids to the chosen items, store them as a batch, and return its number, if any."""
    kind = "review" if options.review else "translate"
    if chosen.items.is_empty():
        note(f"{pair_name(langs)} has nothing left to {kind} within the budget.")
        return None
    items = aids.with_similar(pool, langs, chosen.items)
    if options.drafts and not options.review:
        items = aids.with_drafts(options.models, langs, items)
    items = items.select(name for name in _ITEM_COLUMNS.split() if name in items)
    batch = {
        "kind": kind,
        "src_lang": langs[0].code,
        "tgt_lang": langs[1].code,
        "method": "uncertain quality" if options.review else options.method,
        "version": pool.version and pool.version.name,
        "covered": chosen.covered,
    }
    with log.writing() as writer:
        number = writer.add_batch(batch, items.to_dicts())
        if options.annotator:
            assign(writer, number, options.annotator)
    return number


def _direction(name: str, possible: list[LanguagePair]) -> LanguagePair:
    if not (langs := named_pair(name, possible)):
        raise InputError(f"{name} is not a direction between two of the workspace's `languages`.")
    return langs


def _trained(rounds: Rounds, langs: LanguagePair) -> tuple[str, ...]:
    """A direction's models from the last loop of back-translation that has any, best first."""
    name = pair_name(langs)
    for loop in reversed(rounds.loops()):
        if results := [each[name] for each in loop.rounds if name in each]:
            return tuple(dict.fromkeys(r.model for r in sorted(results, key=lambda r: -r.chrf)))
    return ()


def _items(log: Log, langs: LanguagePair) -> list[Row]:
    tags = langs[0].tag, langs[1].tag
    return [i for i in log.items() if (canonical(i["src_lang"]), canonical(i["tgt_lang"])) == tags]


def _already_offered(log: Log, langs: LanguagePair) -> tuple[pl.Series, pl.Series]:
    """The source sentences that have or will get a translation, and those skipped or flagged."""
    assigned, declined = list[str](), list[str]()
    for item in _items(log, langs):
        (declined if item["action"] in ("skip", "flag") else assigned).append(item["src"])
    assigned += [item["text"] for item in _items(log, langs[::-1]) if item["action"] == "translate"]
    return pl.Series("text", assigned, pl.String), pl.Series("text", declined, pl.String)


def _in_domain(pool: Pool, lang: Language, train: pl.DataFrame, domain: str) -> pl.Series:
    """A domain's monolingual sentences, and the sources of its training pairs."""
    monolingual = (rows.filter(PASSED, domain=domain)["text"] for rows in pool.text(lang))
    texts = pl.concat([*monolingual, train.filter(domain=domain)["src"].alias("text")])
    if texts.is_empty():
        raise InputError(f"No {lang} text has the domain {domain}.")
    return texts


def _to_review(pool: Pool, log: Log, langs: LanguagePair, budget: int) -> Chosen:
    """The least certain pairs that are in no batch yet, up to a budget of source words."""
    offered = [(item["src"], item["tgt"]) for item in _items(log, langs)]
    offered += [(item["tgt"], item["src"]) for item in _items(log, langs[::-1])]
    known = pl.DataFrame(offered, {"src": pl.String, "tgt": pl.String}, orient="row")
    pairs = _uncertain(pool.version, langs)
    pairs = pool.without_held(pairs.join(known, ["src", "tgt"], "anti", maintain_order="left"))
    why = pl.format("its quality is {}", pl.col("quality").cast(pl.Float64).round(2))
    pairs = pairs.with_columns(words=word_counts(pairs["src"], langs[0]), why=why)
    return Chosen(pairs.filter(pl.col("words").cum_sum() <= budget))


def _uncertain(version: Version | None, langs: LanguagePair) -> pl.DataFrame:
    """The pairs that scores alone kept or rejected, those with a quality nearest 0.5 first."""
    if not version:
        return PAIRS.to_frame()

    def stored_as(name: str) -> pl.DataFrame:
        return (
            version.pairs(f"data/{name}/train-*", f"rejected/{name}/pairs-*")
            .filter(pl.col("quality").is_not_null(), pl.col("origin") != "human", BY_SCORES_ALONE)
            .sort((pl.col("quality") - 0.5).abs(), "id")
            .head(_MOST_TO_REVIEW)
            .drop("split")
            .collect()
        )

    pairs = [stored_as(pair_name(langs)), swap_sides(stored_as(pair_name(langs[::-1])))]
    return pl.concat(pairs).unique("id", keep="first", maintain_order=True)
