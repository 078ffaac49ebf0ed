import json
from xml.etree import ElementTree

import fsspec
import polars as pl
import pytest
from support import configure, published, write

import bitextile


def test_a_folder_gets_aligned_text_for_each_split_either_way_round(
    refreshed_example, cli, tmp_path
):
    assert cli("export", "-C", refreshed_example, "--direction", "bo-zho_Hans", "-o", "out")[0] == 0
    for split in ("train", "dev", "test"):
        stored = published(refreshed_example, f"data/zh-bo/{split}-*")
        for code, side in (("zh", "src"), ("bo", "tgt")):
            assert (tmp_path / f"out/{split}.bo-zh.{code}").read_text().split("\n") == [
                *stored[side],
                "",
            ]
    assert json.loads((tmp_path / "out/export.json").read_text())["version"] == "v0001"


def test_one_file_holds_no_test_pair_unless_asked(refreshed_example, tmp_path):
    bitextile.export(tmp_path / "all.jsonl", refreshed_example)
    assert sorted(pl.read_ndjson(tmp_path / "all.jsonl")["id"]) == sorted(
        published(refreshed_example, "data/*/train-*")["id"]
    )


@pytest.mark.parametrize(
    ("options", "wanted"),
    [
        ({"origin": "given"}, pl.col("origin") == "given"),
        ({"source": "text/b*.txt"}, pl.col("source").str.contains("text/bo.txt")),
        ({"domain": "travel"}, pl.col("domain") == "travel"),
        ({"min_quality": 0.99}, pl.col("quality") >= 0.99),
        (
            {"min_margin": 1.4, "direction": "ko-en"},
            (pl.col("margin") >= 1.4) & (pl.col("src_lang") == "ko"),
        ),
    ],
)
def test_options_choose_pairs(refreshed_example, options, wanted):
    train = published(refreshed_example, "data/*/train-*")
    chosen = bitextile.pairs(refreshed_example, **options)
    assert 0 < len(chosen) < len(train)
    assert sorted(chosen["id"]) == sorted(train.filter(wanted)["id"])


def test_a_pair_under_two_licences_needs_both(example):
    file = example / "bitextile.toml"
    file.write_text(file.read_text().replace("Apache-2.0", "CC-BY-NC-4.0", 1))
    bitextile.refresh(example)
    mined = {"direction": "zh-bo"}
    assert bitextile.pairs(example, licence="Apache-2.0", **mined).is_empty()
    both = bitextile.pairs(example, licence=["Apache-2.0", "CC-BY-NC-4.0"], **mined)
    assert len(both) == len(bitextile.pairs(example, **mined)) > 0


def test_text_stays_text_in_tmx_and_the_translation_shape_loads(plain):
    import datasets

    odd = '当 a < b & "c" ]]> 时。', 'When a < b & "c" ]]> holds.'
    write(plain / "odd.tsv", "\t".join(odd))
    configure(plain, "[[bitext]]", 'path = "odd.tsv"', 'langs = ["zh", "en"]', 'split = "test"')
    bitextile.refresh(plain)
    bitextile.export(plain / "out.tmx", plain, split="test")
    assert tuple(seg.text for seg in ElementTree.parse(plain / "out.tmx").iter("seg")) == odd
    bitextile.export(plain / "hf", plain, format="translation", direction="en-zh")
    loaded = datasets.load_dataset(
        "json", data_files=str(plain / "hf/test.en-zh.jsonl"), cache_dir=str(plain / "c")
    )
    assert loaded["train"][0]["translation"] == {"zh": odd[0], "en": odd[1]}


def test_an_export_goes_to_any_store_that_fsspec_knows(plain):
    bitextile.export("memory://bucket/corpus", plain, format="tsv")
    with fsspec.open("memory://bucket/corpus/dev.zh-en.tsv", "rt", encoding="utf-8") as file:
        assert [tuple(line[:-1].split("\t")) for line in file] == published(plain, "data/*/dev-*")[
            "src", "tgt"
        ].rows()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-o", "memory/a.tsv"], "a source"),
        (["-o", "corpus/v0001/data"], "keeps its own files"),
        (["-o", "x.csv"], "Name a folder"),
        (["-o", "x", "--direction", "zh-bo"], "It has zh-en"),
        (["-o", "x", "--split", "valid"], "'train', 'dev' or 'test'"),
        (["-o", "nowhere://x/y"], "cannot be reached"),
    ],
)
def test_a_mistake_is_refused_and_nothing_is_overwritten(plain, cli, arguments, message):
    before = {file: file.read_bytes() for file in plain.rglob("*") if file.is_file()}
    status, _, errors = cli("export", *arguments)
    assert (status, message in errors) == (2, True), errors
    assert {file: file.read_bytes() for file in plain.rglob("*") if file.is_file()} == before


def test_files_of_an_earlier_export_are_not_left_to_be_mistaken(plain, cli):
    assert [cli("export", "-o", "out")[0] for _ in range(2)] == [0, 0]
    assert "no part of this export" in cli("export", "-o", "out", "--split", "train")[2]
