import numpy as np
import polars as pl
import pytest
from support import ANSWERS, write

import bitextile
from bitextile.tasks.mine import margin, search
from bitextile.tasks.mine.centring import Offsets, centred, offsets
from bitextile.tasks.mine.decide import with_probabilities

ZH, EN, BO = (ANSWERS[code].to_list() for code in ("zh", "en", "bo"))


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def mined(a, b, langs=("zh", "en")):
    return set(bitextile.mine(a, b, langs).select("src", "tgt").rows())


def test_blocked_search_finds_the_true_neighbours_both_ways(monkeypatch):
    monkeypatch.setattr(search, "_BLOCK", 16)
    a, b = (np.random.default_rng(n).integers(-127, 128, (n, 64), np.int8) for n in (50, 37))
    cosines = unit(a.astype(float)) @ unit(b.astype(float)).T
    for found, exact in zip(
        search.search(a, b, 5, lambda n: None), (cosines, cosines.T), strict=True
    ):
        assert np.array_equal(found.rows, np.argsort(-exact)[:, :5])
        assert np.allclose(found.cosines, -np.sort(-exact)[:, :5], atol=1e-6)


def test_the_margin_is_the_cosine_over_the_mean_of_the_four_nearest():
    cosines = np.full((4, 4), 0.2, np.float32)
    cosines[0], cosines[1:, 0] = [0.8, 0.4, 0.4, 0.4], [0.3, 0.3, 0.2]
    rows = np.tile(np.arange(4), (4, 1))
    none = Offsets(np.zeros(4, np.float32), np.ones(4, np.float32))
    found = margin.Search(
        (margin.Neighbours(rows, cosines), margin.Neighbours(rows, cosines.T)), (none, none)
    )
    best = margin.with_margins(margin.candidates(found), found).row(0, named=True)
    assert (best["src_row"], best["tgt_row"]) == (0, 0)
    assert best["margin"] == pytest.approx(0.8 / ((0.5 + 0.4) / 2))


def test_the_centred_cosine_is_that_of_the_centred_vectors():
    a, b = unit(np.random.default_rng(0).random((2, 9, 16)).reshape(18, 16)).reshape(2, 9, 16)
    ca, cb = a.mean(0), b.mean(0)
    found = centred((a * b).sum(1), offsets([a], ca, cb), offsets([b], cb, ca))
    assert np.allclose(found, (unit(a - ca) * unit(b - cb)).sum(1), atol=1e-5)


def test_the_same_scores_are_believed_less_where_translations_are_rare():
    def probability(others):
        leads = [0.25] + [others] * 500
        scores = pl.DataFrame({"lead": leads}).with_columns(
            centred=pl.col("lead") + 0.3, mismatch=0.1, scarcity=0.03
        )
        return with_probabilities(scores)["probability"][0]

    assert probability(others=0.05) < 0.2 < 0.9 < probability(others=0.45)


def test_mine_finds_the_overlap_and_nothing_else(cli, tmp_path):
    write(tmp_path / "a.txt", *ZH[:30])
    write(tmp_path / "b.txt", *reversed(BO[15:45]))
    assert cli("mine", "a.txt", "b.txt", "--langs", "zh", "bo", "-o", "out.parquet")[0] == 0
    pairs = pl.read_parquet(tmp_path / "out.parquet")
    assert set(pairs.select("src", "tgt").rows()) == set(zip(ZH[15:30], BO[15:30], strict=True))
    assert pairs["source"][0] == "a.txt:16 + b.txt:30"


def test_texts_with_no_translation_in_common_give_nothing():
    assert mined(ZH[:40], EN[40:80]) == set()


def test_repeats_do_not_sink_the_margin():
    assert mined(ZH[:5] * 9, EN[:5] * 9) == set(zip(ZH[:5], EN[:5], strict=True))


@pytest.mark.parametrize("count", [0, 1, 2])
def test_fewer_sentences_than_neighbours(count):
    assert mined(ZH[:count], EN[:2]) == set(zip(ZH[:count], EN, strict=False))
