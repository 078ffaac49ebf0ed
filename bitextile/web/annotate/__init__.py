"""The annotators' page. It is an app of its own, so that it can be exposed without the dashboard."""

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
from bitextile.storage.annotations import Row
from bitextile.workspace.workspace import Workspace

_SHOWN = (
    "id",
    "src",
    "tgt",
    "before",
    "after",
    "draft",
    "why",
    "words",
    "action",
    "text",
    "note",
    "typed",
)
_LARGEST_BODY = 200_000
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'; base-uri 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache, private",
}


def app(workspace: Workspace) -> FastAPI:
    page, log, writing = FastAPI(openapi_url=None), workspace.log, threading.Lock()

    def holder(authorization: Annotated[str, Header()] = "") -> str:
        if not (annotator := log.holder(authorization.removeprefix("Bearer "))):
            raise HTTPException(401)
        return annotator

    def own_item(annotator: str, item: str) -> Row:
        query = (
            "SELECT standing.* FROM standing JOIN assigned ON assigned.id = batch "
            "WHERE standing.id = ? AND assigned.annotator = ?"
        )
        for row in log.read(query, item, annotator):
            return row
        raise HTTPException(404)

    @page.middleware("http")
    async def bounded(
        request: Request, answer: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        if (
            request.method == "POST"
            and int(request.headers.get("content-length", _LARGEST_BODY)) >= _LARGEST_BODY
        ):
            return Response(status_code=413)
        response = await answer(request)
        response.headers.update(_HEADERS)
        return response

    @page.exception_handler(RequestValidationError)
    def malformed(request: Request, error: Exception) -> Response:
        return Response(status_code=422)

    @page.get("/api/batches")
    def batches(annotator: Annotated[str, Depends(holder)]) -> Row:
        def described(batch: Row) -> Row:
            src, tgt = (
                {"code": lang.tag, "name": lang.name, "direction": lang.direction}
                for lang in answers.langs_of(workspace, batch)
            )
            actions = [item["action"] for item in log.items(batch["id"])]
            return {
                "id": batch["id"],
                "kind": batch["kind"],
                "src": src,
                "tgt": tgt,
                "open": actions.count(None),
            }

        return {
            "annotator": annotator,
            "batches": [described(b) for b in log.batches() if b["annotator"] == annotator],
        }

    @page.get("/api/batches/{number}")
    def items(annotator: Annotated[str, Depends(holder)], number: int) -> list[Row]:
        if not any(b["id"] == number and b["annotator"] == annotator for b in log.batches()):
            raise HTTPException(404)
        return [
            {k: i[k] for k in _SHOWN} | {"similar": json.loads(i["similar"])}
            for i in log.items(number)
        ]

    @page.post("/api/events")
    def save(annotator: Annotated[str, Depends(holder)], event: answers.Event) -> Response:
        """It answers only when the event is on the disk."""
        item = own_item(annotator, event.item)
        try:
            entry = answers.entry(workspace, annotator, item, event)
        except InputError as error:
            raise HTTPException(422, str(error)) from None
        with (
            writing,
            log.writing() as writer,
        ):  # Threads wait for this lock more fairly than for SQLite's.
            writer.add("events", entry)
        return Response(status_code=204)

    @page.post("/api/warnings")
    def warnings(
        annotator: Annotated[str, Depends(holder)],
        item: Annotated[str, Body(max_length=100)],
        text: Annotated[str, Body(max_length=answers.LONGEST)],
    ) -> list[str]:
        return answers.warnings(workspace, own_item(annotator, item), text)

    page.mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
    return page


@contextmanager
def serving(workspace: Workspace, listener: socket.socket) -> Iterator[None]:
    """Serve the page from a thread."""
    config = uvicorn.Config(
        app(workspace),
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
