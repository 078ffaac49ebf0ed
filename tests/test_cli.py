import json
import subprocess
import sys

import polars as pl
import pytest
from support import ANSWERS, write

import bitextile

GOOD, BAD = "今天下雨。\tIt is raining today.", "死亡15人。\t51 people died."
FILTER = ("filter", "in.tsv", "--langs", "zh", "en", "--rules-only")


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "bitextile", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "refresh" in done.stdout
    assert imported.isdisjoint({"torch", "prefect", "polars", "pydantic"})


def test_filter_writes_the_kept_and_the_rejected(cli, tmp_path):
    write(tmp_path / "in.tsv", GOOD, BAD, GOOD)
    status, out, errors = cli(*FILTER, "-o", "kept.tsv", "--rejected", "rest.jsonl")
    assert (status, out) == (0, "")
    assert "Kept 1 of 3 pairs" in errors
    assert (tmp_path / "kept.tsv").read_text() == f"{GOOD}\n"
    rest = map(json.loads, (tmp_path / "rest.jsonl").read_text().splitlines())
    assert [(row["source"], row["reasons"]) for row in rest] == [
        ("in.tsv:2", ["numbers"]),
        ("in.tsv:3", ["duplicate"]),
    ]


@pytest.mark.parametrize("lines", [(), (BAD,)])
def test_keeping_nothing_writes_an_empty_file_and_succeeds(cli, tmp_path, lines):
    write(tmp_path / "in.tsv", *lines)
    status, _, errors = cli(*FILTER, "-o", "kept.parquet")
    assert (status, "kept.parquet is empty" in errors) == (0, True)
    assert pl.read_parquet(tmp_path / "kept.parquet").shape == (0, 23)


@pytest.mark.parametrize(
    ("output", "message"), [("in.tsv", "would be overwritten"), ("out.xyz", ".tsv, .jsonl")]
)
def test_a_bad_output_is_refused_and_nothing_is_lost(cli, tmp_path, output, message):
    write(tmp_path / "in.tsv", GOOD, BAD)
    status, _, errors = cli(*FILTER, "-o", output)
    assert (status, message in errors) == (2, True)
    assert (tmp_path / "in.tsv").read_text() == f"{GOOD}\n{BAD}\n"


def test_an_id_depends_on_neither_the_order_nor_the_spelling_of_languages():
    pairs = pl.DataFrame([GOOD.split("\t")], ["zh", "en"], orient="row")
    one = bitextile.filter(pairs, ("zh", "en")).kept
    other = bitextile.filter(pairs["en", "zh"], ("eng", "zh-CN")).kept
    assert one["id"].item() == other["id"].item()
    assert other["src_lang", "tgt_lang"].rows() == [("eng", "zh-CN")]


def test_a_compressed_output_reads_back(cli, tmp_path):
    write(tmp_path / "in.tsv", GOOD, BAD)
    cli(*FILTER, "-o", "kept.jsonl.gz")
    again = bitextile.filter("kept.jsonl.gz", ("en", "zh"), rules_only=True).kept
    assert again["tgt", "src"].rows() == [tuple(GOOD.split("\t"))]


def test_identify_prints_a_code_for_every_line(cli, tmp_path):
    write(tmp_path / "in.txt", "오늘은 비가 온다.", "", "佢哋喺度食緊飯。", "བཀྲ་ཤིས་བདེ་ལེགས།")
    assert cli("identify", "in.txt")[:2] == (0, "ko\nund\nyue\nbo\n")


def test_a_trained_specialist_decides_between_its_languages(cli, tmp_path):
    write(tmp_path / "zh.txt", *(f"{text}吗" for text in ANSWERS["zh"]))
    write(tmp_path / "wuu.txt", *(f"侬晓得{text}伐" for text in ANSWERS["zh"]))
    write(tmp_path / "in.txt", "侬晓得今天下雨伐")
    assert (
        cli(
            "train-identifier", "zh.txt", "wuu.txt", "--lang", "zh", "--lang", "wuu", "-o", "m.bin"
        )[0]
        == 0
    )
    assert cli("identify", "in.txt", "--specialist", "m.bin")[1] == "wuu\n"
