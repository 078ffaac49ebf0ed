"""The progress of the batches and of each annotator, for the terminal and the dashboard."""

from collections import Counter, defaultdict

from bitextile.schemas.report import Bars, Cell, Section, Table
from bitextile.storage.annotations import DONE, Log, Row, unconfirmed


def sections(log: Log) -> list[Section]:
    """The tables of batches, annotators and flags, without any that is empty."""
    items = log.items()
    tables = _batches(log.batches(), items), _annotators(items), _flags(items)
    return [section for section in tables if section.table and section.table.rows]


def _batches(batches: list[Row], items: list[Row]) -> Section:
    by_batch = defaultdict(list)
    for item in items:
        by_batch[item["batch"]].append(item)
    header = "Batch Work Annotator Done Skipped Flagged Unconfirmed Words Coverage"
    words = {"In batches": int(_total(items, "words")), "Done": int(_total(_done(items), "words"))}
    return Section(
        "Batches",
        "Coverage is the share of the text's n-grams that was translated before a batch, and what the "
        "batch has added of all that it can.",
        [Bars("Budget, in words", words)],
        Table(tuple(header.split()), [_batch_row(b, by_batch[b["id"]]) for b in batches]),
    )


def _batch_row(batch: Row, items: list[Row]) -> list[Cell]:
    done = _done(items)
    gain = f"+{_total(done, 'gain'):.1%} of +{_total(items, 'gain'):.1%}"
    return [
        f"b{batch['id']}",
        f"{batch['kind']} {batch['src_lang']}-{batch['tgt_lang']}",
        batch["annotator"] or "nobody",
        f"{len(done):,} of {len(items):,}",
        sum(item["action"] == "skip" for item in items),
        sum(item["note"] is not None for item in items),
        sum(bool(unconfirmed(item)) for item in items),
        f"{_total(done, 'words'):,} of {_total(items, 'words'):,}",
        "" if batch["covered"] is None else f"{batch['covered']:.1%} {gain}",
    ]


def _annotators(items: list[Row]) -> Section:
    words: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for item in _done(items):
        work = "unchanged" if item["unchanged"] else item["kind"]
        words[item["annotator"]][work] += item["words"]
    rows = [
        (name, n["translate"], n["unchanged"], n["review"]) for name, n in sorted(words.items())
    ]
    header = "Annotator", "Translated", "Draft unchanged", "Reviewed"
    return Section("Annotators", "Source words in the work that stands.", table=Table(header, rows))


def _flags(items: list[Row]) -> Section:
    rows = [(i["id"], i["annotator"], i["note"], i["src"]) for i in items if i["note"] is not None]
    table = Table(("Item", "Annotator", "Note", "Text"), rows)
    return Section("Flags", "Sentences that annotators flagged.", table=table, quotes=True)


def _done(items: list[Row]) -> list[Row]:
    return [item for item in items if item["action"] in DONE]


def _total(items: list[Row], column: str) -> float:
    return sum(item[column] for item in items)
