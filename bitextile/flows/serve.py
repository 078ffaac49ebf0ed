"""`serve`: a workspace's own Prefect server, its dashboard and schedules, and the annotators' page."""

import asyncio
import os
import re
import signal
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from ipaddress import ip_address
from pathlib import Path

from bitextile.errors import InputError
from bitextile.flows import crashes, server
from bitextile.storage.lock import exclusive
from bitextile.workspace.config import Schedule
from bitextile.workspace.workspace import Workspace

PASSWORD = "PREFECT_SERVER_API_AUTH_STRING"
_POLL_SECONDS = 3


@dataclass(frozen=True)
class Serving:
    dashboard: str
    page: str
    schedule: Schedule


def serve(
    folder: str | Path,
    at: tuple[str, int],
    page_at: tuple[str, int],
    ready: Callable[[Serving], None],
) -> None:
    """Serve until SIGINT or SIGTERM, which also cancel a run that is under way."""
    workspace = Workspace(folder)
    workspace.check(pairs=False)
    root, password = workspace.root.resolve(), os.environ.get(PASSWORD) or None
    if running := server.served(root):
        raise InputError(f"{root} is already served, at {running.url.removesuffix('/api')}.")
    with ExitStack() as stack:
        listener = stack.enter_context(server.listening(*at))
        if not (password or ip_address(listener.getsockname()[0]).is_loopback):
            raise InputError(
                f"Whoever reaches the dashboard can run programs here, so on {at[0]} it needs a "
                f"password.\nSet {PASSWORD} to name:password."
            )
        page = stack.enter_context(server.listening(*page_at))
        serving = Serving(server.address(listener), server.address(page), workspace.config.schedule)
        child = stack.enter_context(server.started(root, listener, password, dashboard=True))
        # The dashboard has the whole log. The terminal gets our own lines, and what goes wrong.
        os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "WARNING")
        from bitextile.flows.connection import using
        from bitextile.web.annotate import app

        stack.enter_context(app.serving(workspace, page))
        stack.enter_context(using(child.ready()))
        stack.enter_context(server.announced(root, child.server, serving.page))
        with suppress(InputError), exclusive(root):
            crashes.mark_others(child.server.request, str(root), datetime.now(UTC))
        asyncio.run(_run(root, serving.schedule, child, lambda: ready(serving)))


async def _run(
    root: Path, schedule: Schedule, child: server.Child, ready: Callable[[], None]
) -> None:
    from prefect.runner import Runner
    from prefect.schedules import Cron
    from prefect.types.entrypoint import EntrypointType

    from bitextile.flows.backtranslate import backtranslate
    from bitextile.flows.refresh import refresh
    from bitextile.flows.select import select

    # One run at a time, so that schedules which coincide take turns.
    runner = Runner("bitextile", _POLL_SECONDS, prefetch_seconds=_POLL_SECONDS, limit=1)
    for flow in (refresh, select, backtranslate):
        cron = getattr(schedule, flow.name)
        deployment = await flow.ato_deployment(
            re.sub("[%&<>]", "", root.name) or "workspace",
            schedules=[Cron(cron, timezone=schedule.timezone)] if cron else [],
            parameters={"workspace": str(root)},
            entrypoint_type=EntrypointType.MODULE_PATH,
        )
        await runner.aadd_deployment(deployment)
    signal.signal(signal.SIGINT, runner.handle_sigterm)
    running = asyncio.create_task(runner.start())
    while not (runner.started or running.done()):
        await asyncio.sleep(0.05)
    ready()
    while not (await asyncio.wait([running], timeout=1))[0]:
        if child.process.poll() is not None:
            raise InputError(f"The Prefect server has stopped. Its log is {child.log}.")
    await running
