import gc
import shutil
from contextlib import nullcontext

import pytest
import support
import toy
from hypothesis import settings

import bitextile
from bitextile.engine.runner import Runner
from bitextile.flows import recording
from bitextile.flows.server import embedded

gc.set_threshold(50_000)  # With Prefect and torch loaded, each full collection is slow.
settings.register_profile("quick", max_examples=60, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")

# A test that takes one of these needs no `slow` marker of its own.
SLOW_FIXTURES = {
    *("embedded_server", "server_process", "served", "chromium"),  # Prefect, and a browser.
    *("refreshed_example", "toy_model", "looped"),  # Mining four languages, and training.
}
RECORDING = recording.recording


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if SLOW_FIXTURES.intersection(item.fixturenames):
            item.add_marker("slow")


@pytest.fixture(scope="session", autouse=True)
def inline():
    """Flows that run in this process use the inline runner, and start no server."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(recording, "recording", lambda root: nullcontext(Runner()))
        yield


@pytest.fixture
def embedded_server(monkeypatch):
    """Flows that run in this process start an embedded server, as they do for a user."""
    monkeypatch.setattr(recording, "recording", RECORDING)


@pytest.fixture(scope="session")
def server_home(tmp_path_factory):
    return tmp_path_factory.mktemp("server")


@pytest.fixture(scope="session")
def server_process(server_home):
    with embedded(server_home) as child:
        yield child.ready()


@pytest.fixture
def lasting_server(server_process):
    """Flows that run in this process run under Prefect, on a real server that tests share."""
    from prefect.logging.handlers import APILogWorker

    from bitextile.flows import connection

    with connection.using(server_process):
        yield server_process
        APILogWorker.drain_all()


@pytest.fixture(scope="session")
def refreshed_example(tmp_path_factory):
    """The example workspace after one refresh with the real encoder. Tests must not change it."""
    folder = tmp_path_factory.mktemp("example")
    bitextile.init(folder, example=True)
    bitextile.refresh(folder)
    return folder


@pytest.fixture
def example(refreshed_example, tmp_path):
    """A copy of the refreshed example."""
    return shutil.copytree(refreshed_example, tmp_path / "example")


@pytest.fixture
def plain(tmp_path):
    """A workspace of given pairs that no model scores, after one quick refresh."""
    return support.plain_workspace(tmp_path, refresh=True)


@pytest.fixture(scope="session")
def toy_model(tmp_path_factory):
    """A translator from English to German, trained on the toy language."""
    folder = tmp_path_factory.mktemp("toy") / "model"
    options = {"epochs": 6, "average": 2, "batch_tokens": 200}
    bitextile.train(toy.TRAIN[:600], ("en", "de"), dev=toy.DEV, output=folder, **options)
    return folder


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path):
    """Run a command in this process, in a temporary folder: its status, output and errors."""
    from bitextile.cli import main

    def run(*arguments):
        monkeypatch.setattr("sys.argv", ["bitextile", *map(str, arguments)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, *capsys.readouterr()

    monkeypatch.chdir(tmp_path)
    return run
