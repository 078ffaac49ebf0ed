import json
import os
import shutil
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from support import ANSWERS, configure, published, write

import bitextile
from bitextile.api.job import job
from bitextile.refresh.search import divide
from bitextile.tasks import search as searching
from bitextile.tasks.mine import margin
from bitextile.tasks.mine.centring import Offsets, centred, offsets
from bitextile.tasks.mine.decide import estimated
from bitextile.tasks.search.neighbours import Neighbours
from bitextile.text.languages import language

ZH, EN, BO = (ANSWERS[code].to_list() for code in ("zh", "en", "bo"))


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def mined(a, b, langs=("zh", "en")):
    return set(bitextile.mine(a, b, langs).select("src", "tgt").rows())


def test_the_margin_is_the_cosine_over_the_mean_of_the_four_nearest():
    cosines = np.full((4, 4), 0.2, np.float32)
    cosines[0], cosines[1:, 0] = [0.8, 0.4, 0.4, 0.4], [0.3, 0.3, 0.2]
    rows = np.tile(np.arange(4), (4, 1))
    none = Offsets(np.zeros(4, np.float32), np.ones(4, np.float32))
    found = margin.Search((Neighbours(rows, cosines), Neighbours(rows, cosines.T)), (none, none))
    best = margin.with_margins(margin.candidates(found), found).row(0, named=True)
    assert (best["src_row"], best["tgt_row"]) == (0, 0)
    assert best["margin"] == pytest.approx(0.8 / ((0.5 + 0.4) / 2))


def test_the_centred_cosine_is_that_of_the_centred_vectors():
    a, b = unit(np.random.default_rng(0).random((2, 9, 16)).reshape(18, 16)).reshape(2, 9, 16)
    ca, cb = a.mean(0), b.mean(0)
    found = centred((a * b).sum(1), offsets([a], ca, cb), offsets([b], cb, ca))
    assert np.allclose(found, (unit(a - ca) * unit(b - cb)).sum(1), atol=1e-5)


def test_the_same_lead_is_believed_where_translations_are_many_or_weak():
    def probability(translations, strength):
        draw = np.random.default_rng(0)
        leads = [0.22, *draw.normal(0.06, 0.05, 500), *draw.normal(strength, 0.08, translations)]
        return estimated(pl.DataFrame({"lead": leads, "spread": 0.045, "mismatch": 0.15}))[
            "probability"
        ][0]

    assert probability(0, 0) < 0.2
    assert probability(500, 0.55) < 0.5 < probability(500, 0.25)


def test_mine_finds_the_overlap_and_nothing_else(cli, tmp_path):
    write(tmp_path / "a.txt", *ZH[:30])
    write(tmp_path / "b.txt", *reversed(BO[15:45]))
    assert cli("mine", "a.txt", "b.txt", "--langs", "zh", "bo", "-o", "out.parquet")[0] == 0
    pairs = pl.read_parquet(tmp_path / "out.parquet")
    assert set(pairs.select("src", "tgt").rows()) == set(zip(ZH[15:30], BO[15:30], strict=True))
    assert pairs["source"][0] == "a.txt:16 + b.txt:30"


@pytest.mark.slow
@pytest.mark.parametrize("code", ["zh", "ko"])
def test_unrelated_texts_give_nothing(code):
    # Left out are the second half's near misses: wind for a flood, geologists for archaeologists,
    # and screens that harm the eyes for smoke that harms the lungs. The next test has them.
    first, second = ANSWERS[:45], ANSWERS[[n for n in range(45, 90) if n not in (69, 73, 79)]]
    for a, b in ((first, second), (second, first)):
        assert mined(a[code].to_list(), b["en"].to_list(), (code, "en")) == set()


@pytest.mark.slow
def test_texts_with_no_translation_in_common_give_almost_nothing():
    """One pair is within 0.02 of the threshold, so every processor uses the same arithmetic here."""
    program = (
        "import bitextile, json, sys\n"
        "print(sum(len(bitextile.mine(a, b, ('zh', 'en'))) for a, b in json.load(sys.stdin)))"
    )
    found = subprocess.check_output(
        [sys.executable, "-c", program],
        input=json.dumps([(ZH[:45], EN[45:]), (ZH[45:], EN[:45])]).encode(),
        env=os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"},
    )
    assert int(found) <= 1


def test_repeats_do_not_sink_the_margin():
    assert mined(ZH[:5] * 9, EN[:5] * 9) == set(zip(ZH[:5], EN[:5], strict=True))


@pytest.mark.parametrize("count", [0, 1, 2])
def test_fewer_sentences_than_neighbours(count):
    assert mined(ZH[:count], EN[:2]) == set(zip(ZH[:count], EN, strict=False))


def test_mine_reports_its_expected_precision(cli, tmp_path):
    write(tmp_path / "a.txt", *ZH[:12])
    write(tmp_path / "b.txt", *EN[:12])
    errors = cli("mine", "a.txt", "b.txt", "--langs", "zh", "en", "-o", "out.tsv")[2]
    assert float(errors.split("expected precision is ")[1].split("%")[0]) > 95


def test_a_hub_gives_the_pairs_of_a_direction_that_the_plan_skips(example):
    direct = published(example, "data/bo-ko/*")
    configure(example, "[plan]", "all_pairs_up_to = 0", "bridges = []", 'groups = {own = ["bo"]}')
    assert ["bo", "ko"] in [
        [str(x) for x in d.langs] for d in bitextile.plan(example).directions if not d.why
    ]
    bitextile.refresh(example)
    bridged = published(example, "data/bo-ko/*")
    assert bridged["margin"].null_count() == len(bridged) > 0.9 * len(direct)
    assert set(bridged["src", "tgt"].rows()) <= set(ANSWERS["bo", "ko"].rows())


def test_new_text_is_searched_alone_and_gives_the_pairs_of_a_run_from_nothing(example, monkeypatch):
    file = example / "text/zh.txt"
    absent = [text for text in ZH if text not in file.read_text()]
    file.write_text(file.read_text() + "".join(f"{text}\n" for text in absent[:5]))
    searched, search = [], searching.search
    monkeypatch.setattr(
        searching, "search", lambda a, *rest: searched.append(len(a)) or search(a, *rest)
    )
    incremental = bitextile.refresh(example).manifest
    assert searched == [5, 5, 5]
    assert set(absent[:5]) & set(published(example)["src"])
    shutil.rmtree(example / "corpus/v0002")
    for step in (example / "cache").glob("*/"):
        if step.name not in ("vectors", "scores"):
            shutil.rmtree(step)
    configure(example, "[search]", "memory_gb = 0.0002")
    assert bitextile.refresh(example).manifest.checksums == incremental.checksums


def test_many_small_blocks_are_merged():
    with job({}) as work:
        for count in range(1, 13):
            lang = language("zh")
            blocks = divide(work.models.cache, lang, work.sentences(ZH[:count], lang, "a"), 1_000)
            assert sum(block.rows for block in blocks) == count
            assert len(blocks) <= 8
