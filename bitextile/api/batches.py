"""Batches of work for annotators. A batch is known by its number: b3 is 3."""

from pathlib import Path
from typing import NamedTuple, Unpack

from bitextile.annotation import answers, offline, summary
from bitextile.api.options import SelectKeywords
from bitextile.errors import InputError
from bitextile.flows import launch, server
from bitextile.schemas.report import Section
from bitextile.workspace.workspace import Workspace


class Batch(NamedTuple):
    kind: str
    """translate or review."""
    langs: tuple[str, str]
    items: int
    words: int
    annotator: str | None
    has_link: bool
    """Whether its annotator has a link that works."""


def select(folder: str | Path = ".", **options: Unpack[SelectKeywords]) -> list[int]:
    """Choose what annotators should translate or review next, as a batch for each direction.

    `folder` is the workspace. The options override its [select] table. Returns the numbers of the
    new batches.

    >>> bitextile.select("work", directions=["zh-bo"], words=100, annotator="Dolma")
    [1]
    """
    return launch.select(folder, **options)


def batch(number: int, folder: str | Path = ".") -> Batch:
    """Return a batch's kind, languages, size and annotator.

    `number` is the batch, and `folder` is the workspace.

    >>> bitextile.batch(1, "team")
    Batch(kind='translate', langs=('zh', 'en'), items=2, words=9, annotator='Dolma', has_link=True)
    """
    log = Workspace(folder).log
    row, items = log.batch(number), log.items(number)
    langs, words = (row["src_lang"], row["tgt_lang"]), sum(item["words"] for item in items)
    annotator = row["annotator"]
    return Batch(row["kind"], langs, len(items), words, annotator, log.has_link(annotator))


def batches(folder: str | Path = ".") -> list[Section]:
    """Report the annotators' progress.

    `folder` is the workspace. Returns up to three tables: by batch, by annotator, and of flagged
    sentences.

    >>> bitextile.batches("team")[0].table.rows[0][:4]
    ['b1', 'translate zh-en', 'Dolma', '1 of 2']
    """
    return summary.sections(Workspace(folder).log)


def assign(batch: int, annotator: str, folder: str | Path = ".") -> None:
    """Give a `batch` to an `annotator`, in place of any other.

    `folder` is the workspace.

    >>> bitextile.assign(1, "Erkin", "team")
    """
    log = Workspace(folder).log
    log.batch(batch)  # It must exist.
    with log.writing() as writer:
        answers.assign(writer, batch, annotator)


def link(annotator: str, folder: str | Path = ".") -> str:
    """Return a new private link for an `annotator`. Their earlier one stops working.

    `folder` is the workspace. The link works while `serve` runs. Only its hash is stored, so it
    cannot be shown again.

    >>> bitextile.link("Dolma", "team")
    'http://127.0.0.1:4201/#...'
    """
    workspace = Workspace(folder)
    page = workspace.config.select.url or server.page_address(workspace.root)
    return f"{page.rstrip('/')}/#{workspace.log.link(answers.checked_name(annotator))}"


def revoke(annotator: str, folder: str | Path = ".") -> None:
    """End the link of an `annotator`. Their work stays.

    `folder` is the workspace.

    >>> bitextile.revoke("Dolma", "team")
    """
    with Workspace(folder).log.writing() as writer:
        if not writer.revoke(annotator):
            raise InputError(f"{annotator} has no link. See the names with: bitextile batches")


def review(
    annotator: str, folder: str | Path = ".", *, by: str, batch: int | None = None
) -> list[int]:
    """Send the translations of an `annotator` to the reviewer `by`.

    `folder` is the workspace. `batch` limits this to one batch. Returns the numbers of the new
    review batches.

    >>> bitextile.review("Dolma", "team", by="Erkin")
    [2]
    """
    workspace = Workspace(folder)
    return answers.send_for_review(workspace.log, workspace.config.language, annotator, by, batch)


def retract(annotator: str, folder: str | Path = ".", *, batch: int | None = None) -> int:
    """Leave what an `annotator` has done so far out of later versions. The log keeps it.

    `folder` is the workspace. `batch` limits this to one batch. Returns the number of items.

    >>> bitextile.retract("Dolma", "team")
    1
    """
    with Workspace(folder).log.writing() as writer:
        if not (count := writer.retract(annotator, batch)):
            raise InputError(f"{annotator} has no work to retract. See: bitextile batches")
    return count


def export_batch(batch: int, output: str | Path, folder: str | Path = ".") -> int:
    """Write a `batch` for offline work, and return its number of items.

    `output` is a new .xlsx or .xlf file, or a .json for Label Studio. `folder` is the workspace.

    >>> bitextile.export_batch(1, "b1.xlsx", "team")
    2
    """
    return offline.export(Workspace(folder), batch, Path(output))


def import_batch(
    file: str | Path, folder: str | Path = ".", *, annotator: str | None = None
) -> offline.Imported:
    """Record the work in a `file` that came from `export_batch`.

    `folder` is the workspace. `annotator` is who did the work, by default the batch's annotator.
    Returns how many answers were `recorded`, `known` already or `blank`, and a message for each
    that was `unmatched`.

    >>> _ = bitextile.export_batch(1, "b1.xlf", "team")
    >>> bitextile.import_batch("b1.xlf", "team")
    Imported(recorded=0, known=1, blank=1, unmatched=[])
    """
    workspace = Workspace(folder)
    return offline.import_answers(workspace.log, workspace.config.language, Path(file), annotator)
