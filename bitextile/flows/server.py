"""A Prefect server as a child process, which ends when its parent does, however that ends.

This imports no Prefect, so a command can start the server first and work while it loads.
"""

import base64
import json
import os
import secrets
import socket
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import urllib3
from filelock import FileLock, Timeout

from bitextile.errors import InputError
from bitextile.progress import note

HISTORY = ".prefect"
LOOPBACK = "127.0.0.1"
_SERVING, _ADDRESS = "serving.lock", "serving.json"
# The server answers 503 while its database is locked, and has then done nothing.
_RETRIES = urllib3.Retry(
    None,
    connect=0,
    read=0,
    status=8,
    allowed_methods=None,
    status_forcelist=[503],
    backoff_factor=0.05,
)

Request = Callable[[str, str, object], Any]
"""Takes the method, path and JSON body of a call to Prefect's REST API, and gives the answer."""


@dataclass(frozen=True)
class Server:
    url: str
    password: str | None

    @property
    def environment(self) -> dict[str, str]:
        """The variables that point another process at it."""
        secret = {"PREFECT_API_AUTH_STRING": self.password} if self.password else {}
        return {"PREFECT_API_URL": self.url, **secret}

    def request(self, method: str, path: str, body: object = None) -> Any:
        """Call its REST API directly, whatever proxy the environment names."""
        headers = {"Content-Type": "application/json"}
        if self.password:
            headers["Authorization"] = f"Basic {base64.b64encode(self.password.encode()).decode()}"
        data = json.dumps(body, default=str) if body is not None else None
        response = urllib3.request(
            method,
            self.url + path,
            body=data,
            headers=headers | {"Connection": "close"},
            retries=_RETRIES,
            timeout=90,
        )
        if response.status >= 400:
            raise OSError(f"The Prefect server answered {path} with status {response.status}.")
        return json.loads(response.data or "null")


@dataclass(frozen=True)
class Child:
    server: Server
    process: subprocess.Popen[bytes]
    log: Path

    def ready(self) -> Server:
        """Wait until it answers."""
        assert self.process.stdout
        if not self.process.stdout.readline():
            raise InputError(f"The Prefect server did not start. Its log is {self.log}.")
        return self.server


def listening(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        raise InputError(f"Cannot listen on {host}:{port}: {error}\nName another port.") from None


def address(listener: socket.socket) -> str:
    """Where this machine reaches a listener."""
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": LOOPBACK, "::": "::1"}.get(host, host)
    return f"http://{f'[{host}]' if ':' in host else host}:{port}"


@contextmanager
def embedded(root: Path) -> Iterator[Child]:
    """Start a server for one command: on loopback, with a random password and no dashboard."""
    note("Starting an embedded Prefect server")
    password = f"bitextile:{secrets.token_urlsafe()}"
    with started(root, listening(LOOPBACK, 0), password, dashboard=False) as child:
        yield child


@contextmanager
def started(
    root: Path, listener: socket.socket, password: str | None, *, dashboard: bool
) -> Iterator[Child]:
    """Start a server whose history is in a workspace."""
    home, server = _home(root), Server(f"{address(listener)}/api", password)
    environment = {name: v for name, v in os.environ.items() if not name.startswith("PREFECT_")} | {
        "PREFECT_HOME": str(home),
        "PREFECT_API_URL": server.url,
        "PREFECT_SERVER_CORS_ALLOWED_ORIGINS": "",
        "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
        "PREFECT_SERVER_UI_API_URL": "/api",
        "PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT": "false",
        "PREFECT_SERVER_UI_STATIC_DIRECTORY": str(home / "ui"),
        "PREFECT_SERVER_SERVICES_SCHEDULER_LOOP_SECONDS": "10",
        "PREFECT_API_BLOCKS_REGISTER_ON_START": str(dashboard),  # Notifications are blocks.
        "PREFECT_MEMOIZE_BLOCK_AUTO_REGISTRATION": str(dashboard),  # It imports every plugin.
        **({"PREFECT_SERVER_API_AUTH_STRING": password} if password else {}),
    }
    log = home / ("server.log" if dashboard else "embedded.log")
    with (
        log.open("wb") as errors,
        subprocess.Popen(
            [sys.executable, "-m", f"{__name__}_process", str(listener.fileno()), str(dashboard)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            pass_fds=[listener.fileno()],
            cwd=home,
            env=environment,
            start_new_session=True,  # It must outlive a Ctrl-C, to record the run's end.
        ) as process,
    ):
        listener.close()
        try:
            yield Child(server, process, log)
        finally:
            assert process.stdin
            process.stdin.close()
            process.wait()  # After Ctrl-C, Popen would not.


@contextmanager
def announced(root: Path, server: Server, page: str) -> Iterator[None]:
    """Tell the commands in a workspace to use a server, for as long as this process lives."""
    from bitextile.formats.atomic import write_text

    lock = FileLock(_home(root) / _SERVING)
    write_text(
        _home(root) / _ADDRESS, json.dumps({"server": vars(server), "page": page}), mode=0o600
    )
    with lock:
        yield


def served(root: Path) -> Server | None:
    """The server that `serve` is running for a workspace."""
    if not (root / HISTORY / _ADDRESS).exists():
        return None
    try:
        with FileLock(root / HISTORY / _SERVING, timeout=0):
            return None
    except Timeout:
        return Server(**json.loads((root / HISTORY / _ADDRESS).read_bytes())["server"])


def page_address(root: Path) -> str:
    """Where `serve` last served the annotators' page, or else where it will by default."""
    file = root / HISTORY / _ADDRESS
    return json.loads(file.read_bytes())["page"] if file.exists() else f"http://{LOOPBACK}:4201"


def _home(root: Path) -> Path:
    (home := (root / HISTORY).resolve()).mkdir(mode=0o700, exist_ok=True)
    return home
