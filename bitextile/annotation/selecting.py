"""The steps of the `select` flow: from a workspace's text and pairs to a batch."""

from dataclasses import dataclass
from itertools import permutations

import polars as pl

from bitextile import formats
from bitextile.annotation import aids, picking
from bitextile.annotation.answers import assign
from bitextile.corpus.export.selection import turn
from bitextile.corpus.pool import Pool
from bitextile.errors import InputError
from bitextile.formats.rows import ReadOptions
from bitextile.progress import note
from bitextile.refresh import steps
from bitextile.schemas.tables import PAIRS, PASSED
from bitextile.storage.annotations import Row
from bitextile.tasks.score.decide import BY_SCORES_ALONE
from bitextile.tasks.split.members import keys_in
from bitextile.text.cleaning import clean
from bitextile.text.languages import Language, LanguagePair, canonical, named_pair, pair_name
from bitextile.text.words import require_segmenter, word_counts
from bitextile.workspace.select_options import SelectOptions
from bitextile.workspace.workspace import Workspace

_ITEM = "src tgt words why gain source domain licence before after draft similar"


@dataclass(frozen=True)
class Chosen:
    items: pl.DataFrame
    covered: float | None = None


def directions(workspace: Workspace, options: SelectOptions) -> list[LanguagePair]:
    """Those that get a batch now."""
    ways = [(a, b) for a, b in permutations(workspace.languages, 2)]
    for name in options.directions:
        if not named_pair(name, ways):
            raise InputError(
                f"{name} is not a direction between two of the workspace's `languages`."
            )
    named = [way for name in options.directions if (way := named_pair(name, ways))]
    chosen, ready = list(dict.fromkeys(named)) or [_neediest(workspace, options, ways)], []
    for langs in chosen:
        require_segmenter(langs[0])
        if not options.review and langs[0] not in workspace.texts:
            raise InputError(f"There is no [[text]] in {langs[0]} to choose from.")
        if (
            len({item["batch"] for item in _items(workspace, langs) if not item["action"]})
            < options.max_open
        ):
            ready.append(langs)
        else:
            note(f"{pair_name(langs)} has {options.max_open} unfinished batches, and gets no more.")
    return ready


def _neediest(
    workspace: Workspace, options: SelectOptions, ways: list[LanguagePair]
) -> LanguagePair:
    if options.review:
        return max(workspace.pairs or ways, key=lambda langs: len(_doubtful(workspace, langs)))
    first = next((lang for lang in workspace.languages if lang in workspace.texts), ways[0][0])
    return min(
        (way for way in ways if way[0] == first),
        key=lambda way: len(Pool.of(workspace).pairs(way, "train")),
    )


def choose(workspace: Workspace, langs: LanguagePair, options: SelectOptions) -> Chosen:
    """The sentences that are most worth translating, or the pairs that most need a verdict."""
    pool = Pool.of(workspace)
    return (_to_review if options.review else _to_translate)(pool, langs, options)


def _to_translate(pool: Pool, langs: LanguagePair, options: SelectOptions) -> Chosen:
    workspace, lang = pool.workspace, langs[0]
    train, out = pool.pairs(langs, "train"), _items(workspace, langs)
    back = [
        item["text"] for item in _items(workspace, langs[::-1]) if item["action"] == "translate"
    ]
    # What was skipped or flagged is not offered again, but it covers nothing.
    passed = [item["src"] for item in out if item["action"] in ("skip", "flag")]
    coming = [item["src"] for item in out if item["action"] not in ("skip", "flag")]
    assigned, refused = (pl.Series("text", own, pl.String) for own in ([*coming, *back], passed))
    taken = pl.concat([pool.paired([langs]), keys_in(pl.concat([assigned, refused]), lang)])
    columns = "text", "source", "domain", "licence", "row"
    rows = pl.concat(part.select(columns) for part in pool.sentences(lang, taken))
    aim = None
    if options.domain:
        if (
            aim := _all_text(workspace, lang, train).filter(domain=options.domain)["text"]
        ).is_empty():
            raise InputError(f"No {lang} text has the domain {options.domain}.")
    elif options.sample:
        frames = formats.read([workspace.root / options.sample], [lang], ReadOptions())
        aim = clean(pl.concat(frames)["text"], lang)
    avoided = pl.concat([pool.tested(lang), refused])
    seen = pl.concat([train["src"].alias("text"), assigned])
    request = picking.Request(
        lang, options, seen, avoided, aim, _models(workspace, langs, options), langs[1]
    )
    picked, covered = picking.pick(workspace.models, rows, request)
    return Chosen(
        aids.with_neighbours(pool, lang, picked.sort("row")).rename({"text": "src"}), covered
    )


def _all_text(workspace: Workspace, lang: Language, train: pl.DataFrame) -> pl.DataFrame:
    own = (
        rows.filter(PASSED).select("text", "domain") for rows in steps.read_text(workspace, lang)
    )
    return pl.concat([*own, train.select(text="src", domain="domain")])


def _to_review(pool: Pool, langs: LanguagePair, options: SelectOptions) -> Chosen:
    pairs = _doubtful(pool.workspace, langs)
    asked = [(i["src"], i["tgt"]) for i in _items(pool.workspace, langs)]
    asked += [(i["tgt"], i["src"]) for i in _items(pool.workspace, langs[::-1])]
    schema = {"src": pl.String, "tgt": pl.String}
    pairs = pairs.join(
        pl.DataFrame(asked, schema, orient="row"),
        on=list(schema),
        how="anti",
        maintain_order="left",
    )
    pairs = pool.without_held(pairs)
    why = pl.format("its quality is {}", pl.col("quality").cast(pl.Float64).round(2))
    pairs = pairs.with_columns(words=word_counts(pairs["src"], langs[0]), why=why)
    return Chosen(pairs.filter(pl.col("words").cum_sum() <= options.words))


def _doubtful(workspace: Workspace, langs: LanguagePair) -> pl.DataFrame:
    """The pairs that scores alone decide, the least certain first."""
    if not workspace.versions.names():
        return PAIRS.to_frame()
    found = []
    for way in (langs, langs[::-1]):
        pairs = workspace.versions.open().pairs(
            f"data/{pair_name(way)}/train-*", f"rejected/{pair_name(way)}/pairs-*"
        )
        pairs = pairs.filter(
            pl.col("quality").is_not_null(), pl.col("origin") != "human", BY_SCORES_ALONE
        )
        own = (
            pairs.sort((pl.col("quality") - 0.5).abs(), "id").head(100_000).drop("split").collect()
        )
        found.append(own if way == langs else turn(own))
    return pl.concat(found).unique("id", keep="first", maintain_order=True)


def prepare(
    workspace: Workspace, langs: LanguagePair, options: SelectOptions, chosen: Chosen
) -> int | None:
    """Give the items their aids, and store them as a batch. None if nothing was chosen."""
    if (items := chosen.items).is_empty():
        task = "review" if options.review else "translate"
        note(f"{pair_name(langs)} has nothing left to {task} within the budget.")
        return None
    items = aids.with_similar(Pool.of(workspace), langs, items)
    if options.drafts and not options.review:
        items = aids.with_drafts(_models(workspace, langs, options), langs, items)
    batch = {
        "kind": "review" if options.review else "translate",
        "src_lang": langs[0].code,
        "tgt_lang": langs[1].code,
        "method": "uncertain quality" if options.review else options.method,
        "version": workspace.versions.latest(),
        "covered": chosen.covered,
    }
    with workspace.log.writing() as log:
        number = log.add_batch(
            batch, items.select(name for name in _ITEM.split() if name in items).to_dicts()
        )
        if options.annotator:
            assign(log, number, options.annotator)
    return number


def _items(workspace: Workspace, langs: LanguagePair) -> list[Row]:
    tags = langs[0].tag, langs[1].tag
    return [
        i
        for i in workspace.log.items()
        if (canonical(i["src_lang"]), canonical(i["tgt_lang"])) == tags
    ]


def _models(workspace: Workspace, langs: LanguagePair, options: SelectOptions) -> list[str]:
    """Those that are named, or else the last loop's, best first."""
    name = pair_name(langs)
    loops = [[own[name] for own in loop.rounds if name in own] for loop in workspace.rounds.loops()]
    trained = sorted(next(filter(None, reversed(loops)), []), key=lambda result: -result.chrf)
    return [
        workspace.models.model(m) for m in options.models or dict.fromkeys(r.model for r in trained)
    ]
