import hashlib
import json
import shutil

import polars as pl
import pytest
from support import ANSWERS, configure, pair_lines, published, write

import bitextile


def test_a_rejected_pair_is_explained_by_its_line_and_its_threshold(refreshed_example, cli):
    line = (refreshed_example / "memory/zh-en.tsv").read_text().split("\n")[37]
    story = json.loads(
        cli("explain", line.split("\t")[1].upper(), "-C", refreshed_example, "--json")[1]
    )
    (pair,) = [pair for pair in story["pairs"] if pair["source"] == "memory/zh-en.tsv:38"]
    assert (pair["split"], pair["versions"]) == (None, [])
    assert "low_quality" in pair["reasons"]
    assert pair["scores"]["quality"]["value"] < pair["scores"]["quality"]["threshold"] == 0.5
    assert "(below 0.50)" in cli("explain", pair["id"], "-C", refreshed_example)[1]


def test_every_unmined_sentence_has_its_line_and_a_best_candidate(refreshed_example):
    paired = "\n".join(published(refreshed_example, "*/*-*/*")["tgt"])
    lines = (refreshed_example / "text/en.txt").read_text().splitlines()
    stories = {
        n: bitextile.explain(line, refreshed_example)
        for n, line in enumerate(lines, 1)
        if line and line not in paired
    }
    lonely = [
        (n, s)
        for n, story in stories.items()
        if not story.pairs
        for s in story.sentences
        if not s.reasons
    ]
    assert lonely
    for number, sentence in lonely:
        assert sentence.source == f"text/en.txt:{number}"
        assert [best.lang for best in sentence.candidates] == ["zh", "bo", "ko"]
        for best in sentence.candidates:
            file, line = best.source.split(":")
            assert (
                best.text[:10] in (refreshed_example / file).read_text().split("\n")[int(line) - 1]
            )
            assert (best.probability or 0) < best.threshold


def test_a_held_out_sentence_names_its_holdout(refreshed_example):
    held = (refreshed_example / "holdout/test.zh").read_text().splitlines()[0]
    story = bitextile.explain(held, refreshed_example)
    assert story.holdouts == ["holdout/test.zh"]
    assert {reason for pair in story.pairs for reason in pair.reasons} == {"holdout"}


def test_a_removed_pair_names_the_versions_that_hold_it_even_with_no_cache(plain, cli):
    for start in (81, 82):
        write(plain / "memory/b.tsv", *pair_lines(start))
        bitextile.refresh(plain)
    shutil.rmtree(plain / "cache")
    (pair,) = bitextile.explain(ANSWERS["zh"][81], plain).pairs
    assert (pair.versions, pair.source) == (["v0001", "v0002"], "memory/b.tsv:1")
    assert "Not in the latest, v0003" in cli("explain", pair.id)[1]
    assert "No version holds that" in cli("explain", "[unheard of")[1]


def test_diff_tells_an_input_from_an_option(plain, cli):
    write(plain / "memory/b.tsv", *pair_lines(82), "今天没有下雨。\tIt did not rain today.")
    configure(plain, "[rules]", "max_length = 62", "[gates]", "max_shrink = 1")
    bitextile.refresh(plain)
    long = published(plain, "rejected/*/*")["id"]
    found = json.loads(cli("diff", "v0001", "v0002", "--json", "-o", "changed.jsonl")[1])
    assert len(long)
    assert [(row["change"], row["cause"], row["pairs"]) for row in found["pairs"]] == [
        ("added", "input", 1),
        ("removed", "input", 2),
        ("removed", "option", len(long)),
    ]
    assert (found["inputs"], found["options"]) == (
        {"memory/b.tsv": "changed"},
        {"rules.max_length": [2000, 62]},
    )
    assert set(pl.read_ndjson(plain / "changed.jsonl").filter(cause="option")["id"]) == set(long)
    assert "Option rules.max_length went from 2000 to 62." in cli("diff", "1")[1]


def test_diff_blames_a_new_calibration_on_the_model(example):
    from bitextile.tasks.score.quality import Calibration

    pairs = ANSWERS.head(30).select("zh", "en", verdict=pl.lit("bad"))
    pairs = pl.concat([pairs, pairs.with_columns(pl.col("en").reverse(), verdict=pl.lit("good"))])
    fitted = bitextile.calibrate(pairs, ("zh", "en")).calibration
    assert isinstance(fitted, Calibration)
    write(example / "upside-down.json", fitted.model_dump_json())
    configure(example, "[scoring]", 'calibration = "upside-down.json"')
    bitextile.refresh(example, accept=True)
    removed = bitextile.diff("v0001", folder=example).pairs.filter(change="removed", origin="given")
    assert removed.collect()["cause"].unique().to_list() == ["model"]


def test_a_sound_version_verifies(refreshed_example, cli):
    status, out, _ = cli("verify", "-C", refreshed_example, "--json")
    assert (status, json.loads(out)) == (
        0,
        {"ok": True, "versions": ["v0001"], "problems": [], "unchecked": []},
    )


def forged(workspace, change):
    """Change the training file, and give the manifest its new checksum."""
    name, folder = "data/zh-en/train-00000.parquet", workspace / "corpus/v0001"
    change(pl.read_parquet(folder / name)).write_parquet(folder / name)
    manifest = json.loads((folder / "manifest.json").read_text())
    manifest["checksums"][name] = hashlib.sha256((folder / name).read_bytes()).hexdigest()
    (folder / "manifest.json").write_text(json.dumps(manifest))


def with_test_sentence(workspace):
    sentence = published(workspace, "data/*/test-*")["tgt"][0].upper()
    first = pl.int_range(pl.len()) == 0
    forged(
        workspace,
        lambda rows: rows.with_columns(tgt=pl.when(first).then(pl.lit(sentence)).otherwise("tgt")),
    )


HARMS = {
    "checksums": lambda w: (w / "corpus/v0001/data/zh-en/dev-00000.parquet").write_bytes(b"PAR1"),
    "schemas": lambda w: forged(w, lambda rows: rows.with_columns(pl.col("qe").cast(pl.String))),
    "accounting": lambda w: forged(w, lambda rows: rows.head(-1)),
    "leaks": with_test_sentence,
    "manifest": lambda w: (w / "corpus/v0001/manifest.json").write_text("{"),
    "names": lambda w: (w / "corpus/LATEST").write_text("v0009\n"),
}


@pytest.mark.parametrize("check", HARMS)
def test_verify_finds_each_kind_of_harm(plain, cli, check):
    HARMS[check](plain)
    status, out, _ = cli("verify", "--json")
    assert (status, {problem["check"] for problem in json.loads(out)["problems"]}) == (1, {check})


def test_a_newer_format_is_refused(plain, cli):
    file = plain / "corpus/v0001/manifest.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | {"format_version": 99}))
    for command in (
        ["refresh"],
        ["versions"],
        ["explain", "x"],
        ["export", "-o", "x.tsv"],
        ["prune"],
    ):
        status, _, errors = cli(*command)
        assert (status, "format version 99" in errors) == (2, True)


def test_a_damaged_file_is_named_and_a_source_is_never_an_output(plain, cli):
    assert "a source" in cli("diff", "1", "1", "-o", "memory/a.tsv")[2]
    (plain / "corpus/v0001/data/zh-en/train-00000.parquet").write_bytes(b"PAR1")
    for command in (["export", "-o", "x"], ["diff", "1", "1"], ["explain", ANSWERS["zh"][0]]):
        status, _, errors = cli(*command)
        assert (status, "train-00000.parquet is missing or damaged" in errors) == (2, True)


def test_verify_names_a_holdout_that_it_could_not_compare_with(example, cli):
    (example / "holdout/test.zh").unlink()
    status, out, _ = cli("verify", "-C", example)
    assert (status, "not compared with the holdout holdout/test.zh" in out) == (0, True)
