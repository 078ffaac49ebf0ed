"""How a run starts, and what it leaves for the dashboard."""

import os
import shutil
import threading
from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer

import polars as pl
import psutil
import pytest
from support import forget_steps, history, latest, pair_lines, plain_workspace, start, until, write

import bitextile
from bitextile.engine.steps import step
from bitextile.errors import InputError
from bitextile.flows import server
from bitextile.flows.dependencies import Dependencies
from bitextile.flows.graphs import backtranslate
from bitextile.flows.graphs.refresh import refresh
from bitextile.flows.server import Server
from bitextile.progress import note
from bitextile.text.languages import language
from bitextile.workspace import inputs
from bitextile.workspace.workspace import Workspace

STAGES = 2  # Of the graph that one test makes up.


@pytest.fixture(params=["embedded_server", "lasting_server"])
def runs(request):
    """Flows are recorded in each of the two ways. This gives a workspace's history."""
    lasting = request.getfixturevalue(request.param)
    return partial(history, home=lasting and request.getfixturevalue("server_home"))


def test_a_refresh_with_nothing_new_starts_nothing_and_imports_no_prefect_or_torch(example):
    bitextile.refresh(example)
    # Not even where a server is configured, and would refuse the run.
    with server.listening(server.LOOPBACK, 0) as silent:
        variables = {"PYTHONPROFILEIMPORTTIME": "1", "PREFECT_API_URL": server.address(silent)}
        out, imports = start("refresh", "-C", example, env=os.environ | variables).communicate()
    assert "Nothing changed" in out
    assert [f" {name}\n" in imports for name in ("polars", "prefect", "torch")] == [
        True,
        False,
        False,
    ]
    assert not (example / ".prefect").exists()


def test_the_work_does_not_wait_for_the_server_and_nothing_outlives_it(
    embedded_server, tmp_path, monkeypatch
):
    ready = server.Child.ready

    def only_after_the_work(child):
        until((tmp_path / "corpus/LATEST").exists)
        return ready(child)

    monkeypatch.setattr(server.Child, "ready", only_after_the_work)
    threads, children = set(threading.enumerate()), set(psutil.Process().children())
    plain_workspace(tmp_path, refresh=True)
    assert {thread for thread in threading.enumerate() if not thread.daemon} <= threads
    assert set(psutil.Process().children()) <= children
    assert [run.state for run in history(tmp_path)] == ["COMPLETED"]


def test_a_server_that_cannot_start_costs_only_the_history(embedded_server, cli, tmp_path):
    write(plain_workspace(tmp_path) / ".prefect/prefect.db", "Not a database.")
    status, _, errors = cli("refresh")
    assert (status, latest(tmp_path)) == (0, "v0001")
    assert "history of this run is incomplete. The Prefect server did not start" in errors


def test_a_server_in_prefects_profile_gets_the_run(server_process, tmp_path):
    settings = [f'{name} = "{value}"' for name, value in server_process.environment.items()]
    write(tmp_path / "home/profiles.toml", 'active = "team"', "[profiles.team]", *settings)
    workspace = plain_workspace(tmp_path / "work")
    environment = os.environ | {"PREFECT_HOME": str(tmp_path / "home")}
    assert start("refresh", "-C", workspace, env=environment).wait() == 0
    recorded = server_process.request("POST", "/flow_runs/filter", {})
    assert str(workspace) in [run["parameters"]["workspace"] for run in recorded]
    assert not (workspace / ".prefect").exists()


def test_inline_and_prefect_runs_publish_the_same_files(lasting_server, example):
    inline = bitextile.versions(example)[0].checksums
    shutil.rmtree(example / "corpus")
    forget_steps(example)
    result = bitextile.refresh(example)
    assert (result.published, result.manifest.checksums) == (True, inline)


def test_both_kinds_of_server_record_the_same_run(
    embedded_server, server_process, server_home, tmp_path
):
    from bitextile.flows import connection

    (embedded,) = history(plain_workspace(tmp_path / "a", refresh=True))
    with connection.using(server_process), connection.awaiting_records():
        plain_workspace(tmp_path / "b", refresh=True)
    (lasting,) = history(tmp_path / "b", home=server_home)
    assert embedded.parameters == {"workspace": str(tmp_path / "a"), "accept": False}
    assert (embedded.tasks, embedded.edges) == (lasting.tasks, lasting.edges)
    assert embedded.artifacts.keys() == lasting.artifacts.keys()
    assert all(embedded.artifacts[k] == lasting.artifacts[k] for k in ("funnel", "kept-pairs"))
    assert (embedded.artifacts["progress"], bool(embedded.edges)) == (100, True)
    assert all("Published v0001" in run.log for run in (embedded, lasting))


@pytest.mark.slow
def test_a_gate_fails_the_run_and_shows_what_it_would_have_published(runs, tmp_path, monkeypatch):
    plain_workspace(tmp_path, refresh=True)
    write(tmp_path / "memory/a.tsv", *pair_lines(0, 5))
    hashed, file_digest = Counter(), inputs.file_digest
    monkeypatch.setattr(inputs, "file_digest", lambda p: hashed.update([p]) or file_digest(p))
    with pytest.raises(InputError, match="shrank"):
        bitextile.refresh(tmp_path)
    assert list(hashed.values()) == [1, 1]
    until(lambda: runs(tmp_path)[1].tasks.get("publish") == "FAILED")
    run = runs(tmp_path)[1]
    assert (run.state, "GateError: The corpus shrank" in run.message) == ("FAILED", True)
    assert ("shrank" in run.artifacts["outcome"], "funnel" in run.artifacts) == (True, True)
    assert run.artifacts["progress"] < 100


@pytest.mark.slow
def test_a_subflow_is_a_run_of_its_own_and_light_steps_share_threads(runs, tmp_path, monkeypatch):
    meeting, zh = threading.Barrier(2), language("zh")

    @step(version=1, light=True)
    def meet(number):
        meeting.wait(30)
        note("They met.")
        return pl.DataFrame({"number": [number]})

    def graph(run, workspace):
        run.parts(meet, {zh: [(workspace.cache, 1), (workspace.cache, 2)]})
        return run.subflow(refresh, Workspace(workspace.root), False)

    graph.__name__ = "backtranslate"
    monkeypatch.setattr(backtranslate, "backtranslate", graph)
    bitextile.backtranslate(plain_workspace(tmp_path))
    until(lambda: runs(tmp_path)[0].log.count("They met.") == 2)
    until(lambda: list(runs(tmp_path)[0].tasks.values()) == ["COMPLETED"] * 3)
    parent, child = runs(tmp_path)
    assert (parent.flow, child.flow, child.state) == ("backtranslate", "refresh", "COMPLETED")
    assert {"meet zh, 1 of 2", "meet zh, 2 of 2"} < parent.tasks.keys()
    assert "Published v0001" in child.artifacts["outcome"]


def test_a_task_depends_on_whichever_made_a_part_of_its_arguments():
    @dataclass
    class Piece:
        files: tuple
        lang: object = language("zh")
        rest: tuple = ()

    first, second = Piece((object(),)), Piece((object(),))
    dependencies = Dependencies()
    dependencies.add("read", [first])
    dependencies.add("unrelated", Piece((object(),)))
    dependencies.add("score", passed_on := Piece((*first.files, *second.files)))
    assert dependencies.of([replace(first, files=(*first.files, 1))]) == {"read"}
    assert dependencies.of([{"zh": passed_on}]) == {"score"}
    assert dependencies.of([second]) == {"score"}
    assert dependencies.of([Piece(()), None]) == set()


def test_a_request_is_sent_again_while_the_servers_database_is_locked():
    statuses = [503, 503, 200]

    class Busy(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(statuses.pop(0))
            self.end_headers()
            self.wfile.write(body)

    with HTTPServer(("127.0.0.1", 0), Busy) as mock:
        threading.Thread(target=mock.serve_forever, daemon=True).start()
        answer = Server(f"http://127.0.0.1:{mock.server_port}", None).request("POST", "/", [1])
        mock.shutdown()
    assert (answer, statuses) == ([1], [])
