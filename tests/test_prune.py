import polars as pl
import pytest
from support import ANSWERS, configure, latest, pair_lines, write

import bitextile
from bitextile.models import encoder


def cached_text(workspace):
    frames = (pl.read_ipc(file) for file in (workspace / "cache").rglob("*.arrow"))
    return {text for rows in frames for column in rows.select(pl.col(pl.String)) for text in column}


def cached_vectors(workspace):
    return sum(len(pl.read_ipc(file)) for file in workspace.glob("cache/vectors/*/*.arrow"))


def test_prune_shows_first_and_spares_the_latest_the_newest_and_the_tagged(plain, cli):
    for start in range(81, 85):
        write(plain / "memory/b.tsv", *pair_lines(start))
        bitextile.refresh(plain)
    cli("tag", "v0001", "paper")
    cli("rollback", "v0003")
    before = sorted(plain.rglob("*"))
    assert "versions: v0002, v0004" in cli("prune", "--keep", "1")[1]
    assert sorted(plain.rglob("*")) == before
    assert ANSWERS["en"][82] in cached_text(plain)
    cli("prune", "--keep", "1", "--yes")
    assert [m.version for m in bitextile.versions(plain)] == ["v0001", "v0003", "v0005"]
    assert ANSWERS["en"][82] not in cached_text(plain)
    assert (latest(plain), bitextile.verify(folder=plain).ok) == ("v0003", True)


def test_after_pruning_a_refresh_computes_nothing_again(example, monkeypatch):
    bitextile.prune(example, delete=True)
    monkeypatch.setattr(encoder, "load", lambda name: pytest.fail("the model was loaded"))
    configure(example, "[rules]", "min_quality = 0.51")
    assert bitextile.refresh(example).manifest.total.kept > 400


def test_a_withdrawn_source_leaves_the_cache_and_its_versions_are_named(example, cli):
    secret = "The tenant of flat nine owes four months of rent."
    write(example / "private.en", secret, secret)
    file = example / "bitextile.toml"
    before = file.read_text()
    configure(example, "[[text]]", 'path = "private.en"', 'lang = "en"')
    bitextile.refresh(example)
    assert "still a source" in cli("prune", "-C", example, "--source", "private.en", "--yes")[2]
    file.write_text(before)
    bitextile.refresh(example)
    vectors = cached_vectors(example)
    assert secret in cached_text(example)
    assert "Check its name" in cli("prune", "-C", example, "--source", "privat.en")[2]
    out = cli("prune", "-C", example, "--source", "example/private.en", "--yes")[1]
    assert "still hold text of example/private.en: v0002 (1 row)" in out
    assert secret not in cached_text(example)
    assert cached_vectors(example) == vectors - 1
    assert not bitextile.refresh(example).published


def test_unchanged_files_are_shared_between_versions(example):
    with (example / "memory/zh-en.tsv").open("a") as file:
        file.write("今天没有下雨。\tIt did not rain today.\n")
    bitextile.refresh(example)
    one, two = (example / "corpus" / name / "data" for name in ("v0001", "v0002"))
    assert (one / "bo-ko/train-00000.parquet").samefile(two / "bo-ko/train-00000.parquet")
    assert not (one / "zh-en/train-00000.parquet").samefile(two / "zh-en/train-00000.parquet")
