"""What a run shows in Prefect's dashboard."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from typing import cast
from uuid import UUID

from prefect import artifacts, get_run_logger, runtime

from bitextile.annotation import summary as annotation
from bitextile.formats import markdown
from bitextile.formats.charts import image_url
from bitextile.progress import LISTENER, note
from bitextile.refresh.gates import GateError
from bitextile.refresh.publish import Refreshed
from bitextile.schemas.report import Section, shown
from bitextile.storage.annotations import Log


def show(sections: Sequence[Section]) -> None:
    for section in sections:
        key, table = re.sub("[^a-z0-9]+", "-", section.title.lower()), section.table
        lead = markdown.escaped(section.note)
        if section.quotes and table and table.rows:
            # Markdown would turn an address in the text into a link, however it is escaped.
            rows = [dict(zip(table.header, map(shown, row), strict=True)) for row in table.rows]
            artifacts.create_table_artifact(rows, key, lead)
            continue
        charts = " ".join(f"![{markdown.escaped(c.title)}]({image_url(c)})" for c in section.charts)
        rest = markdown.table(table.header, table.rows) if table and table.rows else ""
        artifacts.create_markdown_artifact(f"{lead}\n\n{charts}\n\n{rest}", key, section.title)


def refreshed(result: Refreshed, log: Log) -> Refreshed:
    name = result.manifest.version
    said = f"Nothing changed, so {name} is still the newest version."
    if result.published:
        said = f"Published {name}. {result.manifest.headline}"
    (note if runtime.deployment.id else get_run_logger().info)(said)  # A command prints its own.
    show([Section("Outcome", said), *result.summary, *annotation.sections(log)])
    return result


@contextmanager
def explaining_gates() -> Iterator[None]:
    """A run that a gate stops still shows what it would have published."""
    try:
        yield
    except GateError as error:
        show([Section("Outcome", str(error)), *error.summary])
        raise


@contextmanager
def progress(stages: int) -> Iterator[Callable[[], None]]:
    """Yield a function to call after each stage. Progress inside a step goes to that step's log."""
    bar = cast(UUID, artifacts.create_progress_artifact(0, "progress", "Stages done"))
    done = count(1)

    def advance() -> None:
        artifacts.update_progress_artifact(bar, min(100 * next(done) // stages, 99))

    listening = LISTENER.set(lambda line: get_run_logger().info(line))
    try:
        yield advance
    finally:
        LISTENER.reset(listening)
    artifacts.update_progress_artifact(bar, 100)
