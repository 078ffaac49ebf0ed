"""Offline work: export a batch as a file, and import the answers that come back."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from bitextile.annotation import answers
from bitextile.errors import InputError
from bitextile.formats import batches
from bitextile.formats.batches import Answer
from bitextile.storage.annotations import Log, Row, unconfirmed
from bitextile.text.keys import key
from bitextile.text.languages import Language, Traits
from bitextile.workspace.config import validated
from bitextile.workspace.workspace import Workspace


@dataclass
class Imported:
    recorded: int = 0
    known: int = 0
    """Answers that the log has already, perhaps with newer work on top."""
    blank: int = 0
    unmatched: list[str] = field(default_factory=list)
    """For each answer that was refused, its place in the file and the reason."""


def export(workspace: Workspace, batch: int, path: Path) -> int:
    """Write a batch with its current answers to a new file, and return the number of items."""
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


def import_answers(
    log: Log, traits: Mapping[str, Traits], path: Path, annotator: str | None
) -> Imported:
    """Record a file's answers as the work of `annotator`, or else of each batch's assignee."""
    result, entries = Imported(), dict[str, Row]()
    items = {item["id"]: item for item in log.items()}
    assignees = {batch["id"]: batch["annotator"] for batch in log.batches()}
    for answer in batches.read(path):
        try:
            item = _matching_item(answer, items)
            target = answers.languages_of(item, traits)[1]
            if not (event := _event(answer, item, target)):
                result.blank += 1
                continue
            if not (name := annotator or assignees[item["batch"]]):
                raise _UnassignedError(
                    f"b{item['batch']} is assigned to nobody. Say whose work this is with --annotator."
                )
            entry = answers.log_entry(answers.checked_name(name), item, event, target)
            if _is_recorded(log, item, entry, target):
                result.known += 1
            elif entries.setdefault(item["id"], entry) is not entry:
                raise InputError(f"{item['id']} is answered twice. The first answer was taken.")
        except _UnassignedError:
            raise
        except InputError as error:
            result.unmatched.append(f"{path}, {answer.place}: {error}")
    with log.writing() as writer:
        result.recorded = sum(bool(writer.add("events", entry)) for entry in entries.values())
    return result


class _UnassignedError(InputError):
    """Stops the whole import. Any other InputError refuses only one answer."""


def _matching_item(answer: Answer, items: dict[str, Row]) -> Row:
    if not (item := items.get(answer.id.strip().lower())):
        raise InputError(f"no item has the id {answer.id!r}.")
    # Sorting only some of a sheet's columns would put a translation beside another item's id.
    sources = pl.Series([answer.src, item["src"]]).str.normalize("NFC")
    if answer.src.strip() and pl.select(key(pl.lit(sources))).n_unique() > 1:
        raise InputError(f"its source is not that of {item['id']}.")
    return item


def _event(answer: Answer, item: Row, target: Language) -> answers.Event | None:
    """The event that an answer stands for, or None if it is blank."""
    text, action = answers.clean_text(answer.text, target), answer.verdict.strip().lower()
    if text and not answer.confirmed and text in (item["src"], item["draft"]):
        raise InputError("its target is the source or the draft, and is not marked as translated.")
    if action not in ("", "translate", "good", "bad", "skip", "flag"):
        raise InputError(f"{answer.verdict!r} is not a verdict. Write good, bad, skip or flag.")
    if text and text != item["tgt"]:
        action = "translate"
    elif not action or (action == "good" and item["kind"] != "review"):
        action = "flag" if answer.note.strip() else ""
    if not action:
        return None
    fields = {
        "item": item["id"],
        "action": action,
        "text": answer.text,
        "note": answer.note.strip(),
    }
    return validated(answers.Event, fields | {"request": secrets.token_hex(16)}, item["id"])


def _is_recorded(log: Log, item: Row, entry: Row, target: Language) -> bool:
    """Whether the log has this answer. Raise if it has it only as this annotator's retracted work."""

    def content(event: Row) -> tuple[str, str]:
        said = {"translate": answers.clean_text(event["text"], target), "flag": event["note"]}
        return event["action"], said.get(event["action"], "")

    query = (
        "SELECT *, id IN (SELECT event FROM retractions) AS retracted FROM events "
        "WHERE item = ? AND action != 'type'"
    )
    same = [event for event in log.read(query, item["id"]) if content(event) == content(entry)]
    if any(not event["retracted"] for event in same):
        return entry["note"] in ("", item["note"], *(event["note"] for event in same))
    if any(event["annotator"] == entry["annotator"] for event in same):
        raise InputError(f"this work of {entry['annotator']} on {item['id']} was retracted.")
    return False
