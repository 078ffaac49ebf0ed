import hashlib
import json
import os
import shutil

import polars as pl
import pyarrow.parquet as pq
import pytest
from support import ANSWERS, configure, published, write

import bitextile
from bitextile.models import encoder

COLUMNS = """id src tgt src_lang tgt_lang origin source domain licence margin similarity coverage
quality qe reasons document position repairs src_file src_line tgt_file tgt_line annotator"""
NUMBER = {text: number for number, row in enumerate(ANSWERS.rows()) for text in row}


def manifest(workspace, version="v0001"):
    return json.loads((workspace / "corpus" / version / "manifest.json").read_text())


def test_the_examples_translations_are_found_and_right(refreshed_example):
    mined = published(refreshed_example).filter(origin="mined")
    right = sum(NUMBER.get(src, -1) == NUMBER.get(tgt) for src, tgt in mined["src", "tgt"].rows())
    assert right >= 0.98 * len(mined)
    texts = {code: (refreshed_example / f"text/{code}.txt").read_text() for code in ("zh", "bo")}
    possible = sum(zh in texts["zh"] and bo in texts["bo"] for zh, bo in ANSWERS["zh", "bo"].rows())
    assert len(mined.filter(src_lang="zh", tgt_lang="bo")) >= 0.95 * (possible - 3)


def test_a_pair_names_the_lines_that_it_came_from(refreshed_example):
    for pair in published(refreshed_example, "data/bo-ko/*").iter_rows(named=True):
        for place, text in zip(
            pair["source"].split(" + "), (pair["src"], pair["tgt"]), strict=True
        ):
            name, line = place.split(":")
            assert text in (refreshed_example / name).read_text().split("\n")[int(line) - 1]
        assert (pair["domain"], pair["licence"]) == ("news", "Apache-2.0")


def test_planted_faults_are_rejected_with_their_reasons(refreshed_example):
    given = published(refreshed_example, "rejected/zh-en/*").filter(origin="given")
    reasons = {int(source.split(":")[1]): why for source, why in given["source", "reasons"].rows()}
    planted = {8: "numbers", 13: "copy", 18: "empty", 24: "length_ratio", 29: "duplicate"}
    planted |= {34: "numbers", 38: "low_quality", 43: "copy"}
    assert reasons.keys() == planted.keys()
    assert all(reason in reasons[line] for line, reason in planted.items())


def test_holdouts_and_their_translations_are_in_no_language_pair(refreshed_example):
    held = published(refreshed_example, "rejected/*-*/*").filter(
        pl.col("reasons").list.contains("holdout")
    )
    numbers = {NUMBER[text] for text in held["src"]}
    assert len(numbers) == 3
    assert numbers.isdisjoint(NUMBER.get(text) for text in published(refreshed_example)["src"])


def test_every_row_is_accounted_for_and_every_file_has_its_checksum(refreshed_example):
    stored = manifest(refreshed_example)
    for name, counts in stored["pairs"].items():
        assert counts["kept"] == len(published(refreshed_example, f"data/{name}/*"))
        assert counts["read"] - counts["kept"] == len(
            published(refreshed_example, f"rejected/{name}/*")
        )
    folder = refreshed_example / "corpus" / "v0001"
    assert stored["checksums"] == {
        str(file.relative_to(folder)): hashlib.sha256(file.read_bytes()).hexdigest()
        for file in folder.rglob("*.parquet")
    }


def test_a_version_loads_with_pyarrow_and_datasets(refreshed_example, tmp_path):
    import datasets

    folder = refreshed_example / "corpus" / "v0001"
    assert pq.read_table(folder / "data" / "zh-bo").column_names == COLUMNS.split()
    loaded = datasets.load_dataset(str(folder), "zh-bo", cache_dir=str(tmp_path))
    assert loaded.num_rows == manifest(refreshed_example)["pairs"]["zh-bo"]["splits"]
    assert NUMBER[loaded["dev"][0]["src"]] == NUMBER[loaded["dev"][0]["tgt"]]


def test_a_refresh_that_changes_nothing_publishes_nothing(example, cli, monkeypatch):
    monkeypatch.setattr(encoder, "load", lambda name: pytest.fail("the model was loaded"))
    status, out, _ = cli("refresh", "-C", example)
    assert (status, out) == (0, "Nothing changed, so nothing was published. v0001 is the latest.\n")
    assert sorted(path.name for path in (example / "corpus").iterdir()) == ["LATEST", "v0001"]


def test_neither_the_cache_nor_the_order_of_sources_changes_the_corpus(example):
    file = example / "bitextile.toml"
    head, *sources = file.read_text().split("\n[[")
    file.write_text("\n[[".join([head, *reversed(sources)]))
    for folder in ("cache", "corpus"):
        shutil.move(example / folder, example / f"old-{folder}")
    old = json.loads((example / "old-corpus/v0001/manifest.json").read_text())
    assert bitextile.refresh(example).manifest.checksums == old["checksums"]


def test_a_file_edited_in_place_is_read_again_and_no_pair_changes_split(example, cli):
    file = example / "text" / "en.txt"
    before, times = published(example), file.stat()
    gone = before.filter(origin="mined", tgt_lang="en")["tgt"][0]
    file.write_text(file.read_text().replace(gone, "x" * len(gone)))
    os.utime(file, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert bitextile.refresh(example).manifest.version == "v0002"
    after = published(example)
    assert gone not in after["tgt"]
    both = before.join(after, on="id")
    assert len(both) > 400
    assert (both["split"] == both["split_right"]).all()
    assert published(example, version="v0001").equals(before)
    assert [line.split()[0] for line in cli("versions", "-C", example)[1].splitlines()[1:]] == [
        *("v0001", "v0002")
    ]


def test_two_sentences_are_joined_where_the_translation_has_one(example):
    two = "The night train left the capital an hour late. It still reached the border before dawn."
    write(example / "more.en", two)
    write(example / "more.zh", "夜班列车晚了一个小时才离开首都，但仍在天亮前到达了边境。")
    for code in ("zh", "en"):
        configure(example, "[[text]]", f'path = "more.{code}"', f'lang = "{code}"')
    bitextile.refresh(example)
    assert published(example).filter(source="more.zh:1 + more.en:1")["tgt"].to_list() == [two]


def test_a_test_sentence_inside_a_longer_pair_is_a_leak(example):
    zh, en = "图书馆的借书卡可以免费办理。", "A library card is free of charge."
    write(example / "own.tsv", f"{en}\t{zh}")
    write(example / "memory/long.tsv", f"{zh}请带上一张照片。\t{en} Please bring a photo.")
    configure(example, "[[bitext]]", 'path = "memory/long.tsv"', 'langs = ["zh", "en"]')
    configure(
        example, "[[bitext]]", 'path = "own.tsv"', 'langs = ["en", "zh-CN"]', 'split = "test"'
    )
    bitextile.refresh(example)
    assert published(example, "data/zh-en/test-*")["src", "tgt"].rows() == [(zh, en)]
    long = published(example, "rejected/zh-en/*").filter(source="memory/long.tsv:1")
    assert long["reasons"].to_list() == [["leak"]]


def test_nothing_empty_replaces_a_good_version(example):
    write(example / "bitextile.toml", 'languages = ["zh", "en"]', "[[bitext]]")
    configure(example, 'path = "memory/zh-en.tsv"', 'langs = ["zh", "en"]')
    write(example / "memory/zh-en.tsv", "你好\t", "再见\t")
    with pytest.raises(bitextile.InputError, match=r"all 2 were rejected \(empty 2\)"):
        bitextile.refresh(example)
    assert sorted(path.name for path in (example / "corpus").iterdir()) == ["LATEST", "v0001"]


def test_text_of_no_declared_language_is_sorted(example):
    zh, ko = "博物馆下个月举办古代乐器展览。", "박물관은 다음 달에 고대 악기 전시회를 연다."
    write(example / "mixed.txt", ko, "Музей откроет выставку в следующем месяце.", zh)
    configure(example, "[[text]]", 'path = "mixed.txt"')
    bitextile.refresh(example)
    found = published(example).filter(source="mixed.txt:3 + mixed.txt:1")
    assert found["src", "tgt"].rows() == [(zh, ko)]
    assert published(example, "rejected/und/*")["source", "reasons"].rows() == [
        ("mixed.txt:2", ["language"])
    ]


def test_a_trusted_source_is_flagged_and_not_dropped(example):
    write(example / "sure.tsv", "死亡15人。\t51 people died.", "你好。\t")
    configure(example, "[[bitext]]", 'path = "sure.tsv"', 'langs = ["zh", "en"]', "trusted = true")
    bitextile.refresh(example)
    kept = published(example).filter(pl.col("source").str.starts_with("sure"))
    assert kept["source"].to_list() == ["sure.tsv:1"]
    assert "numbers" in kept["reasons"].item()


def test_traditional_mongolian_is_not_mined_and_the_rules_decide_its_pairs(cli, tmp_path):
    mongolian = "ᠪᠢ ᠰᠤᠷᠭᠠᠭᠤᠯᠢ\u202fᠳᠤ ᠶᠠᠪᠤᠨ\u180eᠠ᠃"
    write(tmp_path / "a.txt", mongolian)
    write(tmp_path / "a.tsv", f"{mongolian}\t我去学校。", "᠑᠕ ᠬᠦᠮᠦᠨ᠃\t51人。")
    write(tmp_path / "bitextile.toml", 'languages = ["mn-Mong", "zh"]')
    configure(tmp_path, "[[text]]", 'path = "a.txt"', 'lang = "mn-Mong"')
    configure(tmp_path, "[[bitext]]", 'path = "a.tsv"', 'langs = ["mn-Mong", "zh"]')
    assert "mn-Mong is not mined" in cli("refresh")[2]
    assert published(tmp_path)["src", "similarity", "quality"].rows() == [(mongolian, None, None)]


def test_a_bad_file_stops_the_run_before_anything_is_published(example):
    (example / "memory/zh-en.tsv").write_bytes("你好。\tHello.\n".encode("gb18030"))
    with pytest.raises(bitextile.InputError, match=r"(?s)zh-en\.tsv.*encoding"):
        bitextile.refresh(example)
    assert [manifest.version for manifest in bitextile.versions(example)] == ["v0001"]


def test_a_holdout_row_that_cannot_be_read_stops_the_run(example):
    write(example / "held.tsv", "一\tone", "二\ttwo", "三\t四\tthree and four")
    configure(example, "[[holdout]]", 'path = "held.tsv"', 'langs = ["zh", "en"]')
    with pytest.raises(bitextile.InputError, match=r"held\.tsv, line 3"):
        bitextile.refresh(example)


def test_a_test_row_that_cannot_be_read_stops_the_run(example):
    write(example / "own.tsv", "一\tone", "二\ttwo", "三\tthree\tstray")
    configure(example, "[[bitext]]", 'path = "own.tsv"', 'langs = ["zh", "en"]', 'split = "test"')
    with pytest.raises(bitextile.InputError, match=r"own\.tsv, line 3"):
        bitextile.refresh(example)


def test_a_holdout_inside_a_quotation_is_held_out_and_its_frame_is_not(example):
    rows = [
        '馆长在采访中对记者说：“博物馆每个星期一都闭馆。”\tThe director told reporters: "The museum closes every Monday."',
        '馆长在采访中对记者说：“新展厅明年开放。”\tThe director told reporters: "The new hall opens next year."',
    ]
    write(example / "quoted.tsv", *rows)
    write(example / "held.zh", "博物馆每个星期一都闭馆。")
    configure(example, "[[bitext]]", 'path = "quoted.tsv"', 'langs = ["zh", "en"]')
    configure(example, "[[holdout]]", 'path = "held.zh"', 'lang = "zh"')
    bitextile.refresh(example)
    assert [s for s in published(example)["source"] if s.startswith("quoted")] == ["quoted.tsv:2"]
