"""What each release stored must open whole in every later one. The text is model-written."""

import shutil
from pathlib import Path

import polars as pl
import pytest
from support import published, write

import bitextile
from bitextile.schemas.tables import SCORES
from bitextile.workspace.workspace import Workspace

pytestmark = pytest.mark.slow


def stored(release, tmp_path):
    return shutil.copytree(Path(__file__).with_name("stored") / release, tmp_path / "old")


def upgraded(folder):
    """Refresh into today's format, and give the pairs that came, went or changed their split."""
    before = published(folder)
    assert bitextile.refresh(folder).manifest.format_version == 3
    assert not bitextile.refresh(folder).published
    assert bitextile.verify(folder=folder).ok
    both = pl.concat(rows["src", "tgt", "split"] for rows in (before, published(folder)))
    return both.filter(both.is_unique())


def test_a_version_of_the_first_release_opens_whole(tmp_path):
    folder = stored("0.1.0", tmp_path)
    assert bitextile.verify(folder=folder).ok
    (pair,) = bitextile.explain("明天下午学校要举行运动会。", folder).pairs
    assert pair.source == "pairs.tsv:1"
    assert upgraded(folder).is_empty()
    write(folder / "pairs.tsv", *(folder / "pairs.tsv").read_text().splitlines()[:-1])
    bitextile.refresh(folder)
    changed = bitextile.diff("v0001", folder=folder)
    assert (changed.options, changed.counts().rows()) == ({}, [("zh-en", "removed", "input", 1)])


def test_a_workspace_with_annotations_and_rounds_opens_whole(tmp_path, cli):
    """Its models' weights are left out, for their size."""
    folder = stored("0.2.0", tmp_path)
    assert bitextile.verify(folder=folder).ok
    assert len(bitextile.pairs(folder, version="first")) == 40
    assert Workspace(folder).log.items(1)[3]["typed"] == "Half a"
    assert "unclear" in cli("batches", "-C", folder)[1]
    assert upgraded(folder).is_empty()
    assert published(folder).filter(origin="human")["tgt", "source"].rows() == [
        ("Milk helps the bones of young children to grow.", "annotator:Dolma (b1-1) + news.zh:52"),
        (
            "Last year 350,000 tourists came to this ancient town.",
            "annotator:Dolma (b1-3) + news.zh:57",
        ),
    ]
    assert published(folder, "rejected/zh-en/*")["reasons"].to_list() == [["verdict"]]
    assert set(published(folder, "synthetic/en-zh/*")["origin"]) == {"synthetic"}


def test_the_last_workspace_of_format_1_opens_whole(tmp_path, cli):
    folder = stored("0.3.0", tmp_path)
    assert bitextile.verify(folder=folder).ok
    sizes = [len(bitextile.pairs(folder, version=v, split=["train", "dev", "test"])) for v in "123"]
    assert sizes == [60, 61, 61]
    made = bitextile.pairs(folder, direction="en-zh", synthetic=9).filter(origin="synthetic")
    assert made["document", "position", "repairs"].rows() == [(None, None, [])] * 37
    assert bitextile.diff("v0001", folder=folder).counts()["pairs"].sum() == 42
    assert "Erkin" in cli("batches", "-C", folder)[1]
    assert bitextile.explain("这条河里的水很干净。", folder).pairs[0].reasons == ["verdict"]


def test_its_first_refresh_keeps_every_split_and_applies_every_verdict(tmp_path):
    """Its Mongolian has look-alike letters, so those pairs get new text, new ids and new keys."""
    folder = stored("0.3.0", tmp_path)
    before = published(folder)
    upgraded(folder)
    after = published(folder)
    moved = before.join(after, on="source", how="left").filter(
        pl.col("split").ne_missing(pl.col("split_right"))
    )
    assert moved["source", "split_right"].rows() == [("pairs.tsv:53", None)]
    assert after.filter(source="typed.tsv:8")["tgt", "split", "repairs"].row(0) == (
        "Миний өвөө үхэр малладаг.",
        "test",
        ["lookalikes"],
    )
    assert published(folder, "rejected/zh-en/*")["source", "reasons"].rows() == [
        ("pairs.tsv:4", ["holdout"]),
        *((f"pairs.tsv:{line}", ["verdict"]) for line in (51, 52, 53)),
    ]
    assert (len(after.filter(origin="human")), len(published(folder, "synthetic/*/*"))) == (2, 37)


def test_a_test_sentence_known_only_by_its_old_key_stays_out_of_train(tmp_path):
    folder = stored("0.3.0", tmp_path)
    typed = (folder / "typed.tsv").read_text().splitlines()
    write(folder / "typed.tsv", *typed[:7], *typed[8:])
    bitextile.refresh(folder)
    bitextile.prune(folder, keep=1, delete=True)
    write(
        folder / "typed.tsv",
        *typed[:7],
        *typed[8:],
        "Миний өвөө үхэр малладаг.\tMy grandpa keeps cows.",
    )
    bitextile.refresh(folder)
    assert "My grandpa keeps cows." not in published(folder, "data/*/train-*")["src"]


def test_a_holdout_that_was_emptied_before_the_upgrade_still_holds(tmp_path):
    folder = stored("0.3.0", tmp_path)
    write(folder / "held.zh", "这句话不在任何地方。")
    bitextile.refresh(folder)
    assert "pairs.tsv:4" not in published(folder)["source"]
    assert bitextile.lift("held.zh", folder) == 2
    bitextile.refresh(folder)
    assert "pairs.tsv:4" in published(folder)["source"]


def test_a_holdout_that_only_grew_before_the_upgrade_has_nothing_to_lift(tmp_path, cli):
    folder = stored("0.3.0", tmp_path)
    write(
        folder / "held.zh", *(folder / "held.zh").read_text().splitlines(), "这句话不在任何地方。"
    )
    status, _, errors = cli("refresh", "-C", folder)
    assert (status, "no longer lists" in errors) == (0, False)


def test_a_back_translation_outlasts_the_repair_of_its_real_side(tmp_path):
    folder = stored("0.3.0", tmp_path)
    file, text = folder / "rounds/0001-zh-en/round-1/en-zh.parquet", folder / "news.zh"
    pl.read_parquet(file).with_columns(pl.col("tgt").str.replace_all("一", "⼀")).write_parquet(
        file
    )
    text.write_text(text.read_text().replace("一", "⼀"))
    bitextile.refresh(folder)
    made = published(folder, "synthetic/*/*")
    assert (len(made), ["radicals"] in made["repairs"].to_list()) == (37, True)


def test_a_workspace_of_format_2_opens_whole_and_gets_the_same_places_as_a_refresh_gives(tmp_path):
    folder = stored("0.4.0", tmp_path)
    assert bitextile.verify(folder=folder).ok
    old = bitextile.pairs(folder, split=["train", "dev", "test"], synthetic=9)
    typed = old.filter(source="typed.tsv:8")["src_file", "src_line", "tgt_file", "tgt_line"]
    assert typed.rows() == [("typed.tsv", 8, "typed.tsv", 8)]
    human = bitextile.pairs(folder, split=["train", "dev", "test"], source="annotator:Dolma*")
    assert set(human["origin", "annotator", "src_file"].rows()) == {("human", "Dolma", "news.zh")}
    assert upgraded(folder).is_empty()
    assert (
        bitextile.pairs(folder, split=["train", "dev", "test"], synthetic=9)
        .drop(SCORES)
        .equals(old.drop(SCORES))
    )
    assert bitextile.diff("v0004", folder=folder).counts().is_empty()
