"""A Prefect server as a child process, which ends when its parent does, however that ends."""

import os
import secrets
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from bitextile.errors import InputError

HISTORY = ".prefect"


@dataclass(frozen=True)
class Server:
    url: str
    password: str


@contextmanager
def embedded(root: Path) -> Iterator[Server]:
    """Run a server on loopback, with a password of its own and its history in the workspace."""
    home = (root / HISTORY).resolve()
    home.mkdir(mode=0o700, exist_ok=True)
    password = f"bitextile:{secrets.token_urlsafe()}"
    environment = {name: v for name, v in os.environ.items() if not name.startswith("PREFECT_")} | {
        "PREFECT_HOME": str(home),
        "PREFECT_SERVER_API_AUTH_STRING": password,
        "PREFECT_SERVER_CORS_ALLOWED_ORIGINS": "",
        "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
        "PREFECT_API_BLOCKS_REGISTER_ON_START": "false",
    }
    log = home / "server.log"
    with (
        log.open("wb") as errors,
        subprocess.Popen(
            [sys.executable, "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            cwd=home,
            env=environment,
            start_new_session=True,  # It must outlive a Ctrl-C, to record the run's end.
        ) as child,
    ):
        assert child.stdout
        if not (port := child.stdout.readline().decode().strip()):
            raise InputError(f"The Prefect server did not start. Its log is {log}.")
        yield Server(f"http://127.0.0.1:{port}/api", password)


def _serve() -> None:
    """Print the port when ready, and stop when standard input closes."""
    ready, sys.stdout = sys.stdout, sys.stderr
    import uvicorn
    from prefect.server.api.server import create_app

    class Announcing(uvicorn.Server):
        async def startup(self, sockets: list[socket.socket] | None = None) -> None:
            await super().startup(sockets)
            if self.started:
                print(listener.getsockname()[1], file=ready, flush=True)

    def stop_with_parent() -> None:
        sys.stdin.read()
        server.should_exit = True

    listener = socket.create_server(("127.0.0.1", 0))
    app = create_app(ephemeral=True, final=True)
    server = Announcing(uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=2))
    threading.Thread(target=stop_with_parent, daemon=True).start()
    server.run([listener])


if __name__ == "__main__":
    _serve()
