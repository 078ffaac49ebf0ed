"""Recording what annotators do, and what is done with their work."""

from typing import Literal

import polars as pl
from pydantic import Field

from bitextile.errors import InputError
from bitextile.options import Options
from bitextile.storage.annotations import Row, Writer
from bitextile.tasks.prepare.pairs import clean_pairs, prepare_pairs
from bitextile.text.cleaning import clean
from bitextile.text.languages import LanguagePair, language
from bitextile.workspace.workspace import Workspace

LONGEST = 10_000

_WARNINGS = {"numbers": "numbers", "copy": "copy", "language": "language", "script": "language"}


class Event(Options):
    request: str = Field(max_length=100)
    item: str = Field(max_length=100)
    action: Literal["type", "translate", "good", "bad", "skip", "flag"]
    text: str = Field("", max_length=LONGEST)
    note: str = Field("", max_length=LONGEST)


def langs_of(workspace: Workspace, row: Row) -> LanguagePair:
    traits = workspace.config.language
    return language(row["src_lang"], traits), language(row["tgt_lang"], traits)


def cleaned(workspace: Workspace, item: Row, text: str) -> str:
    return clean(pl.Series([text]), langs_of(workspace, item)[1]).item()


def entry(workspace: Workspace, annotator: str, item: Row, event: Event) -> Row:
    """An event as the log holds it. A correction that changes nothing is a verdict of good."""
    action, unchanged = event.action, False
    if action in ("good", "bad") and item["kind"] != "review":
        raise InputError(f"{item['id']} needs a translation, and takes no verdict.")
    if action == "translate":
        if not (text := cleaned(workspace, item, event.text)):
            raise InputError(f"The translation of {item['id']} is empty.")
        action, unchanged = "good" if text == item["tgt"] else action, text == item["draft"]
    return event.model_dump() | {
        "action": action,
        "annotator": annotator,
        "shown": item["draft"],
        "unchanged": unchanged,
    }


def warnings(workspace: Workspace, item: Row, text: str) -> list[str]:
    """Which of `numbers`, `language` and `copy` the rules find wrong with a translation."""
    langs = langs_of(workspace, item)
    rows = pl.DataFrame({"src": [item["src"]], "tgt": [text], "malformed": [False]})
    pair = workspace.models.rules.on_pairs(prepare_pairs(clean_pairs(rows, langs), langs), langs)
    names = _WARNINGS | dict.fromkeys(langs[1].romanisations, "language")
    found = {names[reason] for reason in pair["reasons"].item() if reason in names}
    return ["copy"] if "copy" in found else sorted(found)


def named(annotator: str) -> str:
    """A name goes into the `source` of published pairs."""
    name = " ".join(annotator.split())
    if not 0 < len(name) <= 64 or not name.isprintable() or " + " in name:
        raise InputError(f"{annotator!r} cannot be a name. Use up to 64 characters, without ' + '.")
    return name


def assign(log: Writer, batch: int, annotator: str) -> None:
    log.add("assignments", {"batch": batch, "annotator": named(annotator)})


def send_for_review(
    workspace: Workspace, annotator: str, reviewer: str, batch: int | None
) -> list[int]:
    """Make a review batch, for each direction, of someone's translations that none holds yet."""
    asked = {(item["src"], item["tgt"]) for item in workspace.log.items()}
    by_langs: dict[tuple[str, str], list[Row]] = {}
    for item in workspace.log.items(batch):
        if (item["annotator"], item["action"]) == (annotator, "translate"):
            text = cleaned(workspace, item, item["text"])
            if (item["src"], text) not in asked:
                own = {
                    k: item[k]
                    for k in ("src", "words", "source", "domain", "licence", "before", "after")
                }
                by_langs.setdefault((item["src_lang"], item["tgt_lang"]), []).append(
                    own | {"tgt": text, "why": f"translated as {item['id']}"}
                )
    if not by_langs:
        raise InputError(f"{annotator} has no translations that have not been sent for review.")
    numbers = []
    with workspace.log.writing() as log:
        for (src, tgt), items in by_langs.items():
            described = {
                "kind": "review",
                "src_lang": src,
                "tgt_lang": tgt,
                "method": f"work of {annotator}",
            }
            numbers.append(log.add_batch(described, items))
            assign(log, numbers[-1], reviewer)
    return numbers
