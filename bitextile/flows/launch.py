"""Running a flow by hand: on the server of `serve`, on the configured one, or on an embedded one."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from bitextile.flows import crashes, server
from bitextile.progress import note
from bitextile.storage.lock import exclusive
from bitextile.workspace.workspace import Workspace

if TYPE_CHECKING:
    from bitextile.flows.graphs.backtranslate import Backtranslated
    from bitextile.refresh.publish import Refreshed


def refresh(folder: str | Path = ".", *, accept: bool = False) -> "Refreshed":
    """Run the refresh flow on a workspace. With `accept`, publish what the gates would stop."""
    with _by_hand(folder) as workspace:
        from bitextile.flows.refresh import refresh

        return refresh(workspace, accept)


def backtranslate(folder: str | Path = ".") -> "Backtranslated":
    """Run rounds of back-translation on a workspace, and publish the best."""
    with _by_hand(folder) as workspace:
        from bitextile.flows.backtranslate import backtranslate

        return backtranslate(workspace)


def select(folder: str | Path = ".", **options: object) -> list[int]:
    """Make batches for annotators, and give their numbers. The options are those of [select]."""
    given = {name: value for name, value in options.items() if value is not None}
    Workspace(folder).select_options(given)
    with _by_hand(folder, pairs=False) as workspace:
        from bitextile.flows.select import select

        return select(workspace, given)


@contextmanager
def _by_hand(folder: str | Path, *, pairs: bool = True) -> Iterator[str]:
    workspace = Workspace(folder)
    root = workspace.root.resolve()
    served = server.served(root)
    # Prefect's settings may name a server too, but reading them takes as long as starting one.
    alone = not (served or "PREFECT_API_URL" in os.environ or "prefect" in sys.modules)
    if alone:  # Where nobody would see the run fail, a mistake need not wait for it.
        workspace.check(pairs=pairs)
    note(f"Working in {root}")
    with exclusive(root), ExitStack() as stack:
        child = stack.enter_context(server.embedded(root)) if alone else None
        from bitextile.flows import connection

        if lasting := served or connection.configured():
            if child:
                child.process.kill()
            stack.enter_context(crashes.watched(root, os.environ | lasting.environment))
            stack.enter_context(connection.using(lasting))
        else:
            workspace.check(pairs=pairs)
            note("Starting an embedded Prefect server")
            child = child or stack.enter_context(server.embedded(root))
            stack.enter_context(connection.using(child.ready(), embedded=True))
        with connection.quiet():
            yield str(root)
