import gc
import shutil

import pytest
import support
import toy
from hypothesis import settings

import bitextile

gc.set_threshold(50_000)  # With Prefect and torch loaded, each full collection is slow.
settings.register_profile("quick", max_examples=60, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One real Prefect server for the tests that run flows in this process."""
    from bitextile.flows import connection, server

    with (
        server.embedded(tmp_path_factory.mktemp("server")) as child,
        connection.using(child.ready()),
    ):
        yield child.server


@pytest.fixture(scope="session")
def refreshed_example(server, tmp_path_factory):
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
def plain(server, tmp_path):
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
