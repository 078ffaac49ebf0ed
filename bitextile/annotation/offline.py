"""Sending a batch out as a file, and taking in the work that comes back."""

import secrets
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from bitextile.annotation import answers
from bitextile.errors import InputError
from bitextile.formats import batches
from bitextile.formats.batches import Answer
from bitextile.storage.annotations import Row, unconfirmed
from bitextile.text.keys import key
from bitextile.workspace.config import validated
from bitextile.workspace.workspace import Workspace


@dataclass
class Imported:
    recorded: int = 0
    known: int = 0
    """Answers that the log has already, perhaps with newer work on top."""
    blank: int = 0
    unmatched: list[str] = field(default_factory=list)
    """Each answer that was not taken, with its place and why."""


def export(workspace: Workspace, batch: int, path: Path) -> int:
    """Write a batch with the work that stands, and give its number of items."""
    workspace.log.batch(batch)
    workspace.refuse_as_output(path)
    if path.exists():
        raise InputError(f"{path} exists and may hold someone's work. Name another file.")

    def answer(item: Row) -> Answer:
        text = item["text"] if item["action"] == "translate" else item["tgt"] or ""
        verdict = "" if item["action"] == "translate" else item["action"] or ""
        return Answer("", item["id"], item["src"], text, verdict, item["note"] or "")

    items = [
        item | {"answer": answer(item), "unconfirmed": unconfirmed(item)}
        for item in workspace.log.items(batch)
    ]
    batches.write(path, items)
    return len(items)


def take_in(workspace: Workspace, path: Path, annotator: str | None) -> Imported:
    """Record a file's answers as an annotator's, by default the one that each batch is assigned to."""
    log, result, entries = workspace.log, Imported(), dict[str, Row]()
    items = {i["id"]: i for i in log.items()}
    owners = {b["id"]: b["annotator"] for b in log.batches()}
    for answer in batches.read(path):
        try:
            item = _matched(answer, items)
            if not (event := _event(workspace, answer, item)):
                result.blank += 1
                continue
            if not (name := annotator or owners[item["batch"]]):
                raise _NamelessError(
                    f"b{item['batch']} is assigned to nobody. Say whose work this is with --annotator."
                )
            entry = answers.entry(workspace, answers.named(name), item, event)
            if _is_known(workspace, item, entry):
                result.known += 1
            elif entries.setdefault(item["id"], entry) is not entry:
                raise InputError(f"{item['id']} is answered twice. The first answer was taken.")
        except _NamelessError:
            raise
        except InputError as error:
            result.unmatched.append(f"{path}, {answer.place}: {error}")
    with log.writing() as writer:
        result.recorded = sum(bool(writer.add("events", entry)) for entry in entries.values())
    return result


class _NamelessError(InputError):
    """Stops the whole import, and not one row."""


def _matched(answer: Answer, items: dict[str, Row]) -> Row:
    if not (item := items.get(answer.id.strip().lower())):
        raise InputError(f"no item has the id {answer.id!r}.")
    # Sorting only some of the columns would put a translation beside another's id.
    keys = pl.select(
        key(pl.lit(pl.Series([answer.src, item["src"]]).str.normalize("NFC")))
    ).to_series()
    if answer.src.strip() and keys.n_unique() > 1:
        raise InputError(f"its source is not that of {item['id']}.")
    return item


def _event(workspace: Workspace, answer: Answer, item: Row) -> answers.Event | None:
    text, action = answers.cleaned(workspace, item, answer.text), answer.verdict.strip().lower()
    if text and not answer.confirmed and text in (item["src"], item["draft"]):
        raise InputError("its target is the source or the draft, and is not marked as translated.")
    if text and text != item["tgt"] and action in ("", "good", "bad", "skip", "flag"):
        action = "translate"
    elif not action or (action == "good" and item["kind"] != "review"):
        action = "flag" if answer.note.strip() else ""
    if action not in ("", "translate", "good", "bad", "skip", "flag"):
        raise InputError(f"{answer.verdict!r} is not a verdict. Write good, bad, skip or flag.")
    given = {"item": item["id"], "action": action, "text": answer.text, "note": answer.note.strip()}
    return (
        validated(answers.Event, given | {"request": secrets.token_hex(16)}, item["id"])
        if action
        else None
    )


def _is_known(workspace: Workspace, item: Row, entry: Row) -> bool:
    """Whether the log has this answer. One that was retracted comes back only as another's work."""

    def essence(event: Row) -> tuple[str, str]:
        said = {"translate": answers.cleaned(workspace, item, event["text"]), "flag": event["note"]}
        return event["action"], said.get(event["action"], "")

    query = (
        "SELECT *, id IN (SELECT event FROM retractions) AS retracted FROM events "
        "WHERE item = ? AND action != 'type'"
    )
    same = [e for e in workspace.log.read(query, item["id"]) if essence(e) == essence(entry)]
    if any(not event["retracted"] for event in same):
        return (
            not entry["note"]
            or any(event["note"] == entry["note"] for event in same)
            or entry["note"] == item["note"]
        )
    if any(event["annotator"] == entry["annotator"] for event in same):
        raise InputError(f"this work of {entry['annotator']} on {item['id']} was retracted.")
    return False
