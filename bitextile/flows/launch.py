"""Running a flow by hand: on the server of `serve`, on the configured one, or on an embedded one."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bitextile.engine.runner import Result
from bitextile.errors import InputError
from bitextile.flows import crashes, server
from bitextile.progress import note
from bitextile.storage.lock import exclusive
from bitextile.workspace.workspace import Workspace

if TYPE_CHECKING:
    from bitextile.flows.graphs.backtranslate import Backtranslated
    from bitextile.refresh.publish import Refreshed


def refresh(folder: str | Path = ".", *, accept: bool = False) -> "Refreshed":
    """Run the refresh flow on a workspace. With `accept`, publish what the gates would stop.

    If nothing is new, it starts no flow and records nothing.
    """
    from bitextile.refresh.changes import look_for_changes

    with _locked(folder) as workspace:
        with suppress(InputError, OSError):  # The flow meets these again, and records its failure.
            workspace.check()
            if unchanged := look_for_changes(workspace).unchanged:
                return unchanged
        from bitextile.flows.graphs.refresh import refresh

        return _run(refresh, workspace, accept)


def backtranslate(folder: str | Path = ".") -> "Backtranslated":
    """Run rounds of back-translation on a workspace, and publish the best."""
    from bitextile.flows.graphs.backtranslate import backtranslate

    with _locked(folder) as workspace:
        return _run(backtranslate, workspace)


def select(folder: str | Path = ".", **options: object) -> list[int]:
    """Make batches for annotators, and give their numbers. The options are those of [select]."""
    from bitextile.flows.graphs.select import select

    given = {name: value for name, value in options.items() if value is not None}
    Workspace(folder).select_options(given)
    with _locked(folder) as workspace:
        return _run(select, workspace, given, pairs=False)


@contextmanager
def _locked(folder: str | Path) -> Iterator[Workspace]:
    workspace = Workspace(Path(folder).resolve())
    note(f"Working in {workspace.root}")
    with exclusive(workspace.root):
        yield workspace


def _run(
    graph: Callable[..., Result], workspace: Workspace, *arguments: Any, pairs: bool = True
) -> Result:
    lasting = server.served(workspace.root) or _configured()
    if not lasting:  # Where nobody would see the run fail, a mistake need not wait for a server.
        workspace.check(pairs=pairs)
    if lasting or workspace.config.runner == "ray":
        with _connected(workspace.root, lasting):
            from bitextile.flows.prefect_runner import call_flow

            return call_flow(graph, workspace, *arguments)
    from bitextile.flows.recording import recording

    with recording(workspace.root) as run:
        return run.subflow(graph, workspace, *arguments)


def _configured() -> server.Server | None:
    """The server that Prefect's settings name. Loading them is slow, so it first looks for a sign."""
    home = Path(os.environ.get("PREFECT_HOME", "~/.prefect")).expanduser()
    signs = {
        home / "profiles.toml": b"prefect_api_url",
        Path(".env"): b"prefect_",
        Path("prefect.toml"): b"url",
        Path("pyproject.toml"): b"tool.prefect",
    }
    readable = [file for file in signs if os.access(file, os.R_OK) and file.is_file()]
    if (
        "prefect" in sys.modules
        or os.environ.keys() & {"PREFECT_API_URL", "PREFECT_PROFILE", "PREFECT_PROFILES_PATH"}
        or any(signs[file] in file.read_bytes().lower() for file in readable)
    ):
        from bitextile.flows import connection

        return connection.configured()
    return None


@contextmanager
def _connected(root: Path, lasting: server.Server | None) -> Iterator[None]:
    """Point Prefect at a lasting server, or else at an embedded one."""
    with ExitStack() as stack:
        if lasting:
            stack.enter_context(crashes.watched(root, os.environ | lasting.environment))
        else:
            child = stack.enter_context(server.embedded(root))
        from bitextile.flows import connection  # Slow, so the server starts meanwhile.

        stack.enter_context(connection.using(lasting or child.ready()))
        stack.enter_context(connection.quiet())
        if not lasting:
            stack.enter_context(connection.awaiting_records())
        yield
