"""The child process that server.py starts: Prefect's server, on a socket that it is handed."""

import gc
import os
import socket
import sys
import threading

from starlette.datastructures import URL, Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

_LOCAL = ("127.0.0.1", "localhost", "::1")


def _guarded(app: ASGIApp, local_only: bool) -> ASGIApp:
    """Refuse what another site makes a browser send, also by pointing its own name at loopback."""

    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "lifespan":
            headers = Headers(scope=scope)
            host = headers.get("host", "")
            foreign = URL(headers.get("origin", f"//{host}")).netloc != host
            if foreign or (local_only and URL(f"//{host}").hostname not in _LOCAL):
                return await PlainTextResponse("Another site sent this.", 403)(scope, receive, send)
        return await app(scope, receive, send)

    return guard


def _serve(listener: socket.socket, dashboard: bool) -> None:
    """Print a line when ready, and stop when standard input closes."""
    ready, sys.stdout = sys.stdout, sys.stderr
    gc.disable()  # Collecting while Prefect is imported takes a fifth of the time, and frees nothing.
    import uvicorn
    from prefect.server.api.server import create_app

    class Announcing(uvicorn.Server):
        async def startup(self, sockets: list[socket.socket] | None = None) -> None:
            await super().startup(sockets)
            gc.freeze()
            gc.enable()
            if self.started:
                print(file=ready, flush=True)

    def stop_with_parent() -> None:
        sys.stdin.read()
        server.should_exit = True

    app = _guarded(
        create_app(ephemeral=not dashboard), "PREFECT_SERVER_API_AUTH_STRING" not in os.environ
    )
    server = Announcing(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=2))
    threading.Thread(target=stop_with_parent, daemon=True).start()
    server.run([listener])
    os._exit(0)  # The database is closed, and unloading Prefect would take another second.


if __name__ == "__main__":
    _serve(socket.socket(fileno=int(sys.argv[1])), sys.argv[2] == "True")
