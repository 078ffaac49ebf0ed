"""Annotators' answers: checking them for the log, assigning batches, and sending work for review."""

from collections.abc import Mapping
from typing import Literal

import polars as pl
from pydantic import Field

from bitextile.errors import InputError
from bitextile.options import Options
from bitextile.storage.annotations import Log, Row, Writer
from bitextile.tasks.prepare.pairs import draft_pairs
from bitextile.tasks.rules import Rules
from bitextile.text.cleaning import clean
from bitextile.text.languages import Language, LanguagePair, Traits, language

LONGEST = 10_000

_WARNINGS = {"numbers": "numbers", "copy": "copy", "language": "language", "script": "language"}
_KEPT_FOR_REVIEW = "src", "words", "source", "domain", "licence", "before", "after"


class Event(Options):
    """What an annotator did with an item. `request` is unique, so that a retry counts once."""

    request: str = Field(max_length=100)
    item: str = Field(max_length=100)
    action: Literal["type", "translate", "good", "bad", "skip", "flag"]
    text: str = Field("", max_length=LONGEST)
    note: str = Field("", max_length=LONGEST)


def languages_of(row: Row, traits: Mapping[str, Traits]) -> LanguagePair:
    """The direction of a batch or an item. `traits` is the configuration's [language] table."""
    return language(row["src_lang"], traits), language(row["tgt_lang"], traits)


def clean_text(text: str, lang: Language) -> str:
    return clean(pl.Series([text]), lang).item()


def log_entry(annotator: str, item: Row, event: Event, target: Language) -> Row:
    """Check an event, and return it as a row of the log. An unchanged correction counts as good."""
    action, unchanged = event.action, False
    if action in ("good", "bad") and item["kind"] != "review":
        raise InputError(f"{item['id']} needs a translation, and takes no verdict.")
    if action == "translate":
        if not (text := clean_text(event.text, target)):
            raise InputError(f"The translation of {item['id']} is empty.")
        action, unchanged = "good" if text == item["tgt"] else action, text == item["draft"]
    added = {"annotator": annotator, "shown": item["draft"], "unchanged": unchanged}
    return event.model_dump() | {"action": action} | added


def warnings(rules: Rules, langs: LanguagePair, src: str, tgt: str) -> list[str]:
    """Which of `numbers`, `language` and `copy` the rules find wrong with a translation."""
    pair = rules.of(*langs)(draft_pairs(pl.DataFrame({"src": [src], "tgt": [tgt]}), langs))
    warning_for = _WARNINGS | dict.fromkeys(langs[1].romanisations, "language")
    raised = {warning_for[reason] for reason in pair["reasons"].item() if reason in warning_for}
    return ["copy"] if "copy" in raised else sorted(raised)


def checked_name(annotator: str) -> str:
    """An annotator's name with its spaces tidied. It must be fit for a published pair's `source`."""
    name = " ".join(annotator.split())
    if not 0 < len(name) <= 64 or not name.isprintable() or " + " in name:
        raise InputError(f"{annotator!r} cannot be a name. Use up to 64 characters, without ' + '.")
    return name


def assign(writer: Writer, batch: int, annotator: str) -> None:
    writer.add("assignments", {"batch": batch, "annotator": checked_name(annotator)})


def send_for_review(
    log: Log, traits: Mapping[str, Traits], annotator: str, reviewer: str, batch: int | None
) -> list[int]:
    """Put an annotator's unreviewed translations in a batch per direction, and return the numbers."""
    sent = {(item["src"], item["tgt"]) for item in log.items()}
    by_direction: dict[tuple[str, str], list[Row]] = {}
    for item in log.items(batch):
        if (item["annotator"], item["action"]) != (annotator, "translate"):
            continue
        text = clean_text(item["text"], languages_of(item, traits)[1])
        if (item["src"], text) not in sent:
            review = {name: item[name] for name in _KEPT_FOR_REVIEW}
            review |= {"tgt": text, "why": f"translated as {item['id']}"}
            by_direction.setdefault((item["src_lang"], item["tgt_lang"]), []).append(review)
    if not by_direction:
        raise InputError(f"{annotator} has no translations that have not been sent for review.")
    numbers, header = [], {"kind": "review", "method": f"work of {annotator}"}
    with log.writing() as writer:
        for (src, tgt), items in by_direction.items():
            numbers.append(writer.add_batch(header | {"src_lang": src, "tgt_lang": tgt}, items))
            assign(writer, numbers[-1], reviewer)
    return numbers
