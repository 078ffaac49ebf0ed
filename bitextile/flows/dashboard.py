"""What a run shows in Prefect's dashboard. It goes through the REST API, and imports no Prefect."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from typing import Any

from bitextile.annotation import summary as annotation
from bitextile.engine.runner import Result, Runner
from bitextile.flows.dependencies import Dependencies
from bitextile.flows.server import Request
from bitextile.formats import markdown
from bitextile.formats.charts import image_url
from bitextile.progress import LISTENER
from bitextile.refresh.gates import GateError
from bitextile.refresh.publish import Refreshed
from bitextile.schemas.report import Section, shown
from bitextile.workspace.workspace import Workspace


class DashboardRunner(Runner):
    """Runs one graph as one flow run, whose artifacts show its progress and its outcome."""

    def __init__(self, request: Request, flow_run: str = "") -> None:
        self.request, self.flow_run = request, flow_run
        self.dependencies = Dependencies()
        self._stages, self._done, self._bar = 1, 0, ""

    def run(self, graph: Callable[..., Result], workspace: Workspace, *arguments: Any) -> Result:
        self._stages = import_module(graph.__module__).STAGES
        self.send(self._post_progress, 0)
        try:
            result = graph(self, workspace, *arguments)
        except GateError as error:  # It still shows what it would have published.
            self.show([Section("Outcome", str(error)), *error.summary])
            raise
        if isinstance(result, Refreshed):
            outcome = _outcome(result)
            self.announce(outcome)
            batches = annotation.sections(workspace.log)
            self.show([Section("Outcome", outcome), *result.summary, *batches])
        self.send(self._post_progress, 100)
        return result

    def show(self, sections: Sequence[Section]) -> None:
        for section in sections:
            self.send(self._post_artifact, _artifact(section))

    def stage_done(self) -> None:
        self._done += 1
        self.send(self._post_progress, min(100 * self._done // self._stages, 99))

    def announce(self, outcome: str) -> None:
        """Put the outcome in the run's log. A command prints its own."""
        LISTENER.get()(outcome)

    def send(self, post: Callable[..., object], *arguments: Any) -> None:
        """Call a function that makes requests. A subclass may put it off, but keeps the order."""
        post(*arguments)

    def _post_artifact(self, artifact: dict[str, Any]) -> str:
        return self.request("POST", "/artifacts/", artifact | {"flow_run_id": self.flow_run})["id"]

    def _post_progress(self, percent: int) -> None:
        if self._bar:
            self.request("PATCH", f"/artifacts/{self._bar}", {"data": percent})
        else:
            bar = {"type": "progress", "key": "progress", "description": "Stages done"}
            self._bar = self._post_artifact(bar | {"data": percent})


@contextmanager
def logging_to(log: Callable[[str], None]) -> Iterator[None]:
    """Also pass each note, and the progress of long steps, to a run's log."""
    token = LISTENER.set(log)
    try:
        yield
    finally:
        LISTENER.reset(token)


def _outcome(result: Refreshed) -> str:
    version = result.manifest.version
    if result.published:
        return f"Published {version}. {result.manifest.headline}"
    return f"Nothing changed, so {version} is still the newest version."


def _artifact(section: Section) -> dict[str, Any]:
    key, table = re.sub("[^a-z0-9]+", "-", section.title.lower()), section.table
    lead = markdown.escaped(section.note)
    if section.quotes and table and table.rows:
        # Markdown would turn an address in the text into a link, however it is escaped.
        rows = [dict(zip(table.header, map(shown, row), strict=True)) for row in table.rows]
        return {"type": "table", "key": key, "description": lead, "data": json.dumps(rows)}
    charts = " ".join(f"![{markdown.escaped(c.title)}]({image_url(c)})" for c in section.charts)
    cells = markdown.table(table.header, table.rows) if table and table.rows else ""
    text = f"{lead}\n\n{charts}\n\n{cells}"
    return {"type": "markdown", "key": key, "description": section.title, "data": text}
