"""What each release stored must open whole in every later one. The text is model-written."""

import shutil
from pathlib import Path

from support import published, write

import bitextile
from bitextile.pipeline.workspace import Workspace


def stored(release, tmp_path):
    return shutil.copytree(Path(__file__).with_name("stored") / release, tmp_path / "old")


def test_a_version_of_the_first_release_opens_whole(server, tmp_path):
    folder = stored("0.1.0", tmp_path)
    assert bitextile.verify(folder=folder).ok
    (pair,) = bitextile.explain("明天下午学校要举行运动会。", folder).pairs
    assert pair.source == "pairs.tsv:1"
    assert not bitextile.refresh(folder).published
    write(folder / "pairs.tsv", *(folder / "pairs.tsv").read_text().splitlines()[:-1])
    bitextile.refresh(folder)
    changed = bitextile.diff("v0001", folder=folder)
    assert (changed.options, changed.counts().rows()) == ({}, [("zh-en", "removed", "input", 1)])


def test_a_workspace_with_annotations_and_rounds_opens_whole(server, tmp_path, cli):
    """Its models' weights are left out, for their size."""
    folder = stored("0.2.0", tmp_path)
    assert bitextile.verify(folder=folder).ok
    assert len(bitextile.pairs(folder, version="first")) == 40
    assert Workspace(folder).log.items(1)[3]["typed"] == "Half a"
    assert "unclear" in cli("batches", "-C", folder)[1]
    assert not bitextile.refresh(folder).published
    assert published(folder).filter(origin="human")["tgt", "source"].rows() == [
        ("Milk helps the bones of young children to grow.", "annotator:Dolma (b1-1) + news.zh:52"),
        (
            "Last year 350,000 tourists came to this ancient town.",
            "annotator:Dolma (b1-3) + news.zh:57",
        ),
    ]
    assert published(folder, "rejected/zh-en/*")["reasons"].to_list() == [["verdict"]]
    assert set(published(folder, "synthetic/en-zh/*")["origin"]) == {"synthetic"}
