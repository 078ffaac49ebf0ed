"""Models without the hub. The only hub here is a mock on loopback."""

import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from support import start, write

from bitextile.models import hub
from bitextile.models.encoder import LABSE


@pytest.fixture
def refusing():
    """The address of a hub that drops every connection, and what it was asked for."""
    asked = []

    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)

    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()


def embedding(folder, **environment):
    text, output = write(folder / "a.txt", "It rains."), folder / "a.npy"
    process = start("embed", text, "--lang", "en", "-o", output, env=os.environ | environment)
    return process.communicate()[1], process.returncode


@pytest.mark.slow
def test_a_cached_model_needs_no_hub(refusing, tmp_path):
    hub.locate(LABSE)
    assert (embedding(tmp_path, HF_ENDPOINT=refusing[0])[1], refusing[1]) == (0, [])


def test_a_model_that_is_partly_cached_and_cannot_be_had_says_how_to_supply_it(refusing, tmp_path):
    """These are the files that transformers caches. Without the rest, the vectors would be others."""
    whole, cached = hub.locate(LABSE).folder, tmp_path / "hub/models--sentence-transformers--LaBSE"
    write(cached / "refs/main").write_text(whole.name)
    (snapshot := cached / "snapshots" / whole.name).mkdir(parents=True)
    for name in ("config.json", "tokenizer.json", "model.safetensors"):
        (snapshot / name).symlink_to(whole / name)
    errors, status = embedding(
        tmp_path, HF_ENDPOINT=refusing[0], HF_HUB_CACHE=str(tmp_path / "hub")
    )
    assert (status, f"hf download {LABSE} --local-dir" in errors) == (2, True), errors
