"""The page's server. It is an app of its own, so that it can be exposed without the dashboard."""

import json
import socket
import threading
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import uvicorn
from fastapi import Body, Depends, FastAPI, Header, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles

from bitextile.annotation import answers
from bitextile.errors import InputError
from bitextile.storage.annotations import Log, Row
from bitextile.workspace.models import Models
from bitextile.workspace.workspace import Workspace

_SHOWN_COLUMNS = "id src tgt before after draft why words action text note typed"
_LARGEST_BODY = 200_000
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'; base-uri 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache, private",
}


def create_app(log: Log, models: Models) -> FastAPI:
    """The page and its API. A private link's secret lets an annotator see their own batches only."""
    app, traits = FastAPI(openapi_url=None), models.settings.language
    write_lock = threading.Lock()  # Threads wait for this lock more fairly than for SQLite's.

    def authenticate(authorization: Annotated[str, Header()] = "") -> str:
        if not (annotator := log.holder(authorization.removeprefix("Bearer "))):
            raise HTTPException(401)
        return annotator

    def assigned_batches(annotator: str) -> list[Row]:
        return [batch for batch in log.batches() if batch["annotator"] == annotator]

    def assigned_item(annotator: str, item: str) -> Row:
        query = (
            "SELECT standing.* FROM standing JOIN assigned ON assigned.id = batch "
            "WHERE standing.id = ? AND assigned.annotator = ?"
        )
        if not (rows := log.read(query, item, annotator)):
            raise HTTPException(404)
        return rows[0]

    def describe(batch: Row) -> Row:
        src, tgt = (
            {"code": lang.tag, "name": lang.name, "direction": lang.direction}
            for lang in answers.languages_of(batch, traits)
        )
        left = sum(item["action"] is None for item in log.items(batch["id"]))
        return {"id": batch["id"], "kind": batch["kind"], "src": src, "tgt": tgt, "open": left}

    app.middleware("http")(_guard)
    app.add_exception_handler(RequestValidationError, lambda *_: Response(status_code=422))

    @app.get("/api/batches")
    def batches(annotator: Annotated[str, Depends(authenticate)]) -> Row:
        return {"annotator": annotator, "batches": [*map(describe, assigned_batches(annotator))]}

    @app.get("/api/batches/{number}")
    def items(annotator: Annotated[str, Depends(authenticate)], number: int) -> list[Row]:
        if number not in (batch["id"] for batch in assigned_batches(annotator)):
            raise HTTPException(404)
        return [
            {name: item[name] for name in _SHOWN_COLUMNS.split()}
            | {"similar": json.loads(item["similar"])}
            for item in log.items(number)
        ]

    @app.post("/api/events")
    def save(annotator: Annotated[str, Depends(authenticate)], event: answers.Event) -> Response:
        """Respond only once the event is on the disk."""
        item = assigned_item(annotator, event.item)
        try:
            entry = answers.log_entry(annotator, item, event, answers.languages_of(item, traits)[1])
        except InputError as error:
            raise HTTPException(422, str(error)) from None
        with write_lock, log.writing() as writer:
            writer.add("events", entry)
        return Response(status_code=204)

    @app.post("/api/warnings")
    def warnings(
        annotator: Annotated[str, Depends(authenticate)],
        item: Annotated[str, Body(max_length=100)],
        text: Annotated[str, Body(max_length=answers.LONGEST)],
    ) -> list[str]:
        row = assigned_item(annotator, item)
        return answers.warnings(models.rules, answers.languages_of(row, traits), row["src"], text)

    app.mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
    return app


async def _guard(request: Request, call_next: Callable[[Request], Awaitable[Response]]) -> Response:
    """Refuse a POST that is too large or of unknown size, and add the security headers."""
    size = request.headers.get("content-length", _LARGEST_BODY)
    if request.method == "POST" and int(size) >= _LARGEST_BODY:
        return Response(status_code=413)
    response = await call_next(request)
    response.headers.update(_HEADERS)
    return response


@contextmanager
def serving(workspace: Workspace, listener: socket.socket) -> Iterator[None]:
    """Serve a workspace's page from a thread, until the block ends."""
    config = uvicorn.Config(
        create_app(workspace.log, workspace.models),
        log_config=None,
        access_log=False,
        server_header=False,
        timeout_graceful_shutdown=5,
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    try:
        yield
    finally:
        server.should_exit = True
        thread.join()
