"""What a workspace refuses before any work is done. The samples are model-written."""

import sys

import pytest
from support import write

from bitextile.errors import InputError
from bitextile.workspace.inputs import matches
from bitextile.workspace.workspace import Workspace


@pytest.mark.parametrize(
    ("link", "pattern"),
    [
        ("data/b.txt", "data/b.txt"),
        ("data/b.txt", "data/*.txt"),
        ("data/2024/b.txt", "data/**/*.txt"),
        ("data/2025", "data/*/*.txt"),
        ("data/v1.2", "data/**/*.txt"),
        ("mounted", "mounted/*.txt"),
        ("data/b.txt", ("data/a.txt", "data/b.txt")),
    ],
)
def test_a_link_to_nothing_is_refused_with_its_target(tmp_path, link, pattern):
    write(tmp_path / "data/a.txt", "One.")
    write(tmp_path / "data/2024/a.txt", "Two.")
    (tmp_path / link).symlink_to("unmounted")
    with pytest.raises(InputError, match=f"{link} is a link to unmounted"):
        matches(tmp_path, pattern)


def test_links_that_work_or_are_no_source_are_no_error(tmp_path):
    write(tmp_path / "data/a.txt", "One.")
    (tmp_path / "cache").mkdir()
    (tmp_path / "data/b.txt").symlink_to("a.txt")
    for name in ("data/notes.pdf", "data/.#a.txt", "cache/old.txt"):
        (tmp_path / name).symlink_to("gone")
    assert matches(tmp_path, "**/*.txt") == [("data/a.txt",), ("data/b.txt",)]


@pytest.mark.parametrize(
    ("code", "module", "extra"),
    [("th", "pythainlp", "thai"), *((c, "icu4py.breakers", "burmese") for c in ("my", "km", "lo"))],
)
@pytest.mark.parametrize("unread", ["own", "other"])
def test_a_missing_segmenter_is_named_before_the_run(
    tmp_path, monkeypatch, code, module, extra, unread
):
    monkeypatch.setitem(sys.modules, module, None)
    write(tmp_path / "a.tsv", "a\tb")
    lines = (
        f'languages = ["en", "{code}"]',
        f'language.{code}.name = "Not loaded before"',
        f'bitext = [{{ path = "a.tsv", langs = ["en", "{code}"] }}]',
    )
    write(tmp_path / "bitextile.toml", *lines)
    Workspace(tmp_path).check()  # The encoder gives `coverage`, and needs no segmenter.
    unencoded = code if unread == "own" else "en"
    write(tmp_path / "bitextile.toml", *lines, f"language.{unencoded}.encoded = false")
    with pytest.raises(InputError, match=rf"words of {code} .*\[{extra}\]"):
        Workspace(tmp_path).check()
