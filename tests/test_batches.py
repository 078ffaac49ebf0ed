"""From selection, through files, to the next version."""

import json
import re
import sqlite3
from xml.etree import ElementTree

import openpyxl
import polars as pl
import pytest
from support import ANSWERS, REFERENCE, configure, log_of, published, with_text_to_translate, write
from toy import TRAIN

import bitextile
from bitextile.storage.rounds import Result
from bitextile.workspace.workspace import Workspace

FORMULA = "=今天的会议改在下午三点举行。"


@pytest.fixture
def selected(tmp_path):
    """A workspace whose one batch holds all of its free text."""
    bitextile.refresh(with_text_to_translate(tmp_path, FORMULA))
    assert bitextile.select(tmp_path, annotator="Dolma", words=9_999) == [1]
    return tmp_path


def answered(cli, folder, batch, answers, *options):
    """Fill in a batch's spreadsheet with each source's translation and verdict, and import it."""
    file = folder / f"{batch}-{len(list(folder.glob('*.xlsx')))}.xlsx"
    cli("batches", "-C", folder, "export", batch, "-o", file)
    book = openpyxl.load_workbook(file)
    for row in book.active.iter_rows(min_row=2):
        if answer := answers(row[1].value, row[2].value):
            row[2].value, row[3].value = answer
    book.save(file)
    return cli("batches", "import", file, "-C", folder, *options)


def human(folder):
    return published(folder).filter(origin="human")


def test_only_free_text_is_selected_once_and_no_neighbour_is_a_test_sentence(selected, cli):
    items = {
        src: rest
        for src, *rest in log_of(selected, "select src, before, after, source, why from items")
    }
    assert set(items) == {*ANSWERS["zh"][50:], FORMULA} - {ANSWERS["zh"][60]}
    assert items[ANSWERS["zh"][59]][:3] == [ANSWERS["zh"][58], None, "news.zh:60"]
    assert all(why for *_, why in items.values())
    assert "nothing left to translate" in cli("select")[2]


def test_a_spreadsheet_survives_sorting_partial_work_and_a_second_import(selected, cli):
    cli("batches", "export", "b1", "-o", "b1.xlsx")
    book = openpyxl.load_workbook(selected / "b1.xlsx")
    assert {cell.data_type for row in book.active for cell in row if cell.value} == {"s"}
    header, *rows = ([cell.value for cell in row] for row in book.active)
    assert FORMULA in [row[1] for row in rows]
    for row in rows[:5]:
        row[2] = REFERENCE[row[1]]
    rows[-1][2] = "=The meeting is now at three."
    rows[5][:3], rows[6][1:3] = ["b9-9", "?", "Lost."], [rows[7][1], "Shifted."]
    turned = openpyxl.Workbook()
    for row in [header, *reversed(rows)]:
        turned.active.append(row[::-1])
    turned.save(selected / "done.xlsx")
    status, out, errors = cli("batches", "import", "done.xlsx")
    assert (status, out.split(".")[0]) == (1, "Recorded 6 answers")
    assert ("no item has the id 'b9-9'" in errors, "its source is not that of b1-7" in errors) == (
        True,
        True,
    )
    assert cli("batches", "import", "done.xlsx")[1].startswith("Recorded 0 answers. 6 were")
    bitextile.refresh(selected)
    assert dict(human(selected)["src", "tgt"].rows()) == {
        row[1]: row[2] for row in [*rows[:5], rows[-1]]
    }
    assert human(selected).filter(src=rows[0][1])["source", "licence"].row(0) == (
        "annotator:Dolma (b1-1) + news.zh:51",
        "CC0-1.0",
    )
    assert "exists" in cli("batches", "export", "b1", "-o", "done.xlsx")[2]


def test_xliff_and_label_studio_come_back(selected, cli):
    for name in ("b1.xlf", "b1.json"):
        cli("batches", "export", "b1", "-o", name)
        assert cli("batches", "import", name)[1].startswith("Recorded 0 answers")
    tree = ElementTree.parse(selected / "b1.xlf")
    tree.find(".//{*}target").text = "From a <CAT> tool."
    tree.write(selected / "b1.xlf", "utf-16")
    tasks = json.loads((selected / "b1.json").read_text())
    result = {
        "from_name": "translation",
        "to_name": "source",
        "type": "textarea",
        "value": {"text": ["From Label Studio."]},
    }
    tasks[1]["annotations"] = [{"result": [result], "was_cancelled": False}]
    tasks[2]["annotations"] = [{"result": [result], "was_cancelled": True}]
    write(selected / "b1.json", json.dumps(tasks))
    assert [
        cli("batches", "import", name, "--annotator", "Erkin")[0] for name in ("b1.xlf", "b1.json")
    ] == [0, 0]
    assert log_of(selected, "select item, annotator, text from events") == [
        ("b1-1", "Erkin", "From a <CAT> tool."),
        ("b1-2", "Erkin", "From Label Studio."),
    ]


def test_a_check_only_flags_a_persons_translation_and_a_test_set_says_why_it_is_out(selected, cli):
    odd, leaking = ANSWERS["zh"][50:52]
    answers = {odd: ("No.", None), leaking: (published(selected, "data/*/test-*")["tgt"][0], None)}
    answered(cli, selected, "b1", lambda src, tgt: answers.get(src))
    configure(selected, "splits.share = 0")
    cli("refresh")
    (kept,) = human(selected).filter(pl.col("split") == "train").iter_rows(named=True)
    assert (kept["src"], "length_ratio" in kept["reasons"]) == (odd, True)
    write(selected / "held.zh", odd)
    out = cli("refresh")[1]
    assert "Human translations left out" in out
    assert "annotator:Dolma (b1-1)" in out


def test_work_can_be_reviewed_corrected_counted_and_retracted(selected, cli):
    a, b, c = ANSWERS["zh"][50:53]
    answered(cli, selected, "b1", lambda src, tgt: src in (a, b, c) and (REFERENCE[src], None))
    assert "/#" in cli("batches", "review", "Dolma", "--by", "Erkin")[1]
    verdicts = {a: (REFERENCE[a], "good"), b: (REFERENCE[b], "bad"), c: ("Put right.", None)}
    answered(cli, selected, "b2", lambda src, tgt: verdicts[src])
    bitextile.refresh(selected)
    assert dict(human(selected)["src", "tgt"].rows()) == {a: REFERENCE[a], c: "Put right."}
    words = str(len(re.findall(r"\d+|\w", a + b + c)))
    assert [
        line.split()
        for line in cli("batches")[1].splitlines()
        if line.startswith(("Dolma", "Erkin"))
    ] == [["Dolma", words, "0", "0"], ["Erkin", "0", "0", words]]
    cli("batches", "retract", "Erkin")
    bitextile.refresh(selected)
    assert dict(human(selected)["src", "tgt"].rows()) == {
        text: REFERENCE[text] for text in (a, b, c)
    }
    assert log_of(selected, "select count(*) from events") == [(6,)]


def test_the_log_refuses_changes_and_newer_formats(selected, cli):
    for change in ("update items set src = ''", "delete from batches"):
        with pytest.raises(sqlite3.IntegrityError, match="append-only"):
            log_of(selected, change)
    log_of(selected, "pragma user_version = 9")
    assert "format version 9" in cli("batches")[2]


def test_a_corpus_can_start_from_text_in_one_language(cli, tmp_path):
    write(tmp_path / "news.zh", *ANSWERS["zh"][:9])
    write(
        tmp_path / "bitextile.toml",
        'languages = ["zh", "en"]',
        "language.zh.encoded = false",
        'text = [{ path = "news.zh", lang = "zh" }]',
    )
    assert "batches assign b1 NAME" in cli("select")[1]
    assert (
        "assigned to nobody"
        in answered(cli, tmp_path, "b1", lambda src, tgt: (REFERENCE[src], None))[2]
    )
    answered(cli, tmp_path, "b1", lambda src, tgt: (REFERENCE[src], None), "--annotator", "Dolma")
    assert bitextile.refresh(tmp_path).manifest.total.origins == {"human": 9}


def test_verdicts_on_the_least_certain_pairs_override_scores_and_calibrate(example, cli):
    before = published(example, "*/zh-en/*")
    (low,) = before.filter(pl.col("reasons") == ["low_quality"]).iter_rows(named=True)
    bitextile.select(example, review=True, directions=["en-zh"], annotator="Erkin")
    asked = log_of(example, "select tgt, src from items")
    quality = {(src, tgt): q for src, tgt, q in before["src", "tgt", "quality"].rows()}
    doubts = [abs(quality[pair] - 0.5) for pair in asked]
    assert doubts == sorted(doubts)
    assert set(asked).isdisjoint(
        before.filter(pl.col("split").is_in(["dev", "test"]))["src", "tgt"].rows()
    )
    bad = [pair for pair in asked if pair != (low["src"], low["tgt"])][:10]
    answered(cli, example, "b1", lambda src, tgt: (tgt, "bad" if (tgt, src) in bad else "good"))
    manifest = bitextile.refresh(example).manifest
    kept = published(example, "data/zh-en/*")["src", "tgt"].rows()
    assert (low["src"], low["tgt"]) in kept
    assert set(bad).isdisjoint(kept)
    assert manifest.models["quality for zh-en"].name == "verdicts"
    assert (
        published(example, "data/zh-en/*")
        .join(before, on="id")
        .filter(pl.col("quality") != pl.col("quality_right"))
        .height
        > 50
    )


def test_a_flag_never_costs_a_translation(selected, cli):
    a, b = ANSWERS["zh"][50:52]
    answered(
        cli, selected, "b1", lambda src, tgt: {a: (None, "flag"), b: (REFERENCE[b], None)}.get(src)
    )
    answered(
        cli,
        selected,
        "b1",
        lambda src, tgt: {a: (REFERENCE[a], "flag"), b: (None, "flag")}.get(src),
    )
    bitextile.refresh(selected)
    assert set(human(selected)["src"]) == {a, b}


def test_retracted_work_comes_back_only_under_another_name(selected, cli):
    def one(src, tgt):
        return src == ANSWERS["zh"][50] and ("One.", None)

    answered(cli, selected, "b1", one)
    cli("batches", "retract", "Dolma")
    assert "was retracted" in answered(cli, selected, "b1", one)[2]
    assert answered(cli, selected, "b1", one, "--annotator", "Erkin")[1].startswith("Recorded 1 ")


def test_a_correction_can_be_corrected_back(selected, cli):
    a = ANSWERS["zh"][50]
    answered(cli, selected, "b1", lambda src, tgt: src == a and (REFERENCE[a], None))
    for batch, (name, reviewer, text) in enumerate(
        [("Dolma", "Erkin", "Other."), ("Erkin", "Li", REFERENCE[a])], 2
    ):
        cli("batches", "review", name, "--by", reviewer)
        answered(cli, selected, f"b{batch}", lambda src, tgt, text=text: (text, None))
    bitextile.refresh(selected)
    assert human(selected)["tgt"].to_list() == [REFERENCE[a]]


def test_test_sets_and_bitext_that_no_refresh_has_seen_are_not_selected(tmp_path):
    file = with_text_to_translate(tmp_path) / "bitextile.toml"
    write(tmp_path / "test.tsv", f"{ANSWERS['zh'][70]}\tA test.")
    file.write_text(
        file.read_text().replace(
            "bitext = [", 'bitext = [{ path = "test.tsv", langs = ["zh", "en"], split = "test" }, '
        )
    )
    bitextile.select(tmp_path, words=9_999)
    assert {src for (src,) in log_of(tmp_path, "select src from items")} == set(
        ANSWERS["zh"][50:]
    ) - set(ANSWERS["zh"][[60, 70]])


def test_drafts_and_similar_pairs_are_shown_and_phrases_stay_in_train(toy_model, cli, tmp_path):
    write(tmp_path / "pairs.tsv", *map("\t".join, TRAIN[:5].rows()))
    write(tmp_path / "text.en", *TRAIN["src"][5:300])
    write(
        tmp_path / "bitextile.toml",
        'languages = ["en", "de"]',
        "language.en.encoded = false",
        "splits.share = 0.3",
    )
    configure(
        tmp_path,
        'text = [{ path = "text.en", lang = "en" }]',
        'bitext = [{ path = "pairs.tsv", langs = ["en", "de"] }]',
    )
    bitextile.refresh(tmp_path)
    cli("select", "--words", 60, "--drafts", "--model", toy_model, "--annotator", "Li")
    items = log_of(tmp_path, "select src, draft, similar from items")
    assert sum((src, draft) in TRAIN.rows() for src, draft, _ in items) >= 0.8 * len(items)
    assert {tuple(pair) for *_, similar in items for pair in json.loads(similar)} <= set(
        TRAIN[:5].rows()
    )
    assert any(json.loads(similar) for *_, similar in items)
    cli("select", "--words", 60, "--method", "phrases", "--annotator", "Li")
    answered(cli, tmp_path, "b2", lambda src, tgt: (src[::-1], None))
    bitextile.refresh(tmp_path)
    assert (len(human(tmp_path)) > 10, set(human(tmp_path)["split"])) == (True, {"train"})


def test_verdicts_calibrate_the_budget_of_words_and_back_translations(example, cli):
    """The encoder is told that it does not know English, so only verdicts give a `quality`."""
    bitextile.select(example, review=True, directions=["zh-en"], annotator="Erkin")
    bad = log_of(example, "select src from items")[:10]
    answered(cli, example, "b1", lambda src, tgt: (tgt, "bad" if (src,) in bad else "good"))
    configure(example, "[language.en]", "known = false", "[scoring]", "best_words = 600")
    rounds = Workspace(example).rounds
    result = Result(model="m", chrf=1, bleu=1, synthetic=1)
    described = {"version": "v0001", "options": "", "data": "", "adopted": 1}
    results = [{"zh-en": result.model_copy(update={"synthetic": 0}), "en-zh": result}]
    loop = rounds.begin("zh-en", TRAIN[:1], langs=("zh", "en"), rounds=results, **described)
    real = published(example, "data/zh-en/train-*").filter(origin="mined")["src"][0]
    made = {
        "src": ["A machine wrote this."],
        "tgt": real,
        "round_trip": False,
        "model": "m",
        "round": 1,
    }
    rounds.store(rounds.rows(loop, 0, "en-zh"), pl.DataFrame(made))
    counts = bitextile.refresh(example, accept=True).manifest.pairs
    assert ["over_budget" in counts[name].reasons for name in ("zh-en", "ko-en")] == [True, False]
    assert "low_quality" in published(example, "rejected/en-zh/synthetic-*")["reasons"].item()
