"""How far the batches are, and what their words have bought."""

from collections import Counter, defaultdict

from bitextile.schemas.report import Bars, Cell, Section, Table
from bitextile.storage.annotations import DONE, Log, Row, unconfirmed


def batches(log: Log) -> Section:
    items, rows, spent = defaultdict(list), list[list[Cell]](), Counter[str]()
    for item in log.items():
        items[item["batch"]].append(item)
    for batch in log.batches():
        own = items[batch["id"]]
        done = [item for item in own if item["action"] in DONE]
        actions = Counter(item["action"] for item in own)
        words = [_total(o, "words") for o in (own, done)]
        spent.update({"In batches": int(words[0]), "Done": int(words[1])})
        gain = (
            ""
            if batch["covered"] is None
            else f"{batch['covered']:.1%} +{_total(done, 'gain'):.1%} of +{_total(own, 'gain'):.1%}"
        )
        rows.append(
            [
                f"b{batch['id']}",
                f"{batch['kind']} {batch['src_lang']}-{batch['tgt_lang']}",
                batch["annotator"] or "nobody",
                f"{len(done):,} of {len(own):,}",
                actions["skip"],
                sum(item["note"] is not None for item in own),
                sum(bool(unconfirmed(item)) for item in own),
                f"{words[1]:,} of {words[0]:,}",
                gain,
            ]
        )
    return Section(
        "Batches",
        "Coverage is the share of the text's n-grams that was translated before a batch, and what the "
        "batch has added of all that it can.",
        [Bars("Budget, in words", dict(spent))],
        Table(
            (
                "Batch",
                "Work",
                "Annotator",
                "Done",
                "Skipped",
                "Flagged",
                "Unconfirmed",
                "Words",
                "Coverage",
            ),
            rows,
        ),
    )


def people(log: Log) -> Section:
    words: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for item in log.items():
        if item["action"] in DONE:
            words[item["annotator"]]["unchanged" if item["unchanged"] else item["kind"]] += item[
                "words"
            ]
    rows = [
        (name, own["translate"], own["unchanged"], own["review"])
        for name, own in sorted(words.items())
    ]
    header = "Annotator", "Translated", "Draft unchanged", "Reviewed"
    return Section("Annotators", "Source words in the work that stands.", table=Table(header, rows))


def flags(log: Log) -> Section:
    rows = [
        (i["id"], i["annotator"], i["note"], i["src"]) for i in log.items() if i["note"] is not None
    ]
    return Section(
        "Flags",
        "Sentences that annotators flagged.",
        table=Table(("Item", "Annotator", "Note", "Text"), rows),
        quotes=True,
    )


def sections(log: Log) -> list[Section]:
    """Those that have something to say."""
    return [s for s in (batches(log), people(log), flags(log)) if s.table and s.table.rows]


def _total(items: list[Row], column: str) -> float:
    return sum(item[column] for item in items)
