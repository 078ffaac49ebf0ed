import json

import numpy as np
import polars as pl
import pytest
from support import ANSWERS, configure, published, write

import bitextile
from bitextile.models import encoder
from bitextile.tasks.score.calibrate import calibrate
from bitextile.tasks.score.features import FEATURES
from bitextile.tasks.score.quality import network, quality

ZH, EN = ANSWERS["zh"].to_list(), ANSWERS["en"].to_list()


@pytest.fixture
def encoded(monkeypatch):
    """Every text that meets the encoder."""
    model, seen = encoder.load(encoder.LABSE), []
    encode = model.encode

    def spy(texts, *arguments, **options):
        seen.extend(texts)
        return encode(texts, *arguments, **options)

    monkeypatch.setattr(model, "encode", spy)
    return seen


@pytest.mark.parametrize("code", ["bo", "ko", "en"])
def test_one_half_parts_translations_from_other_sentences(code):
    right = ANSWERS["zh", code].head(20)
    scores = bitextile.score(
        pl.concat([right, right.with_columns(right[code].reverse())]), ("zh", code)
    )
    assert (scores["quality"] > 0.5).to_list() == [True] * 20 + [False] * 20
    for name in ("similarity", "coverage", "qe"):
        assert scores[name][:20].mean() > scores[name][20:].mean()


def test_quality_is_the_same_whichever_side_comes_first():
    one = bitextile.score(ANSWERS["zh", "en"].head(3), ("zh", "en"))
    other = bitextile.score(ANSWERS["en", "zh"].head(3), ("en", "zh"))
    assert np.allclose(one["quality"], other["quality"], atol=0.01)


def test_score_writes_every_row_in_order_and_applies_no_rule(cli, tmp_path):
    rows = ["死亡15人。\t51 people died.", "空\t", f"{ZH[0]}\t{EN[0]}", f"{ZH[0]}\t{EN[0]}"]
    write(tmp_path / "in.tsv", *rows)
    assert (
        "1 have no scores" in cli("score", "in.tsv", "--langs", "zh", "en", "-o", "out.parquet")[2]
    )
    scores = pl.read_parquet(tmp_path / "out.parquet")
    assert ["\t".join(row) for row in scores["src", "tgt"].rows()] == rows
    assert scores["quality"].is_null().to_list() == [False, True, False, False]
    vectors = bitextile.embed([ZH[0], EN[0]], "en")
    assert scores["similarity"][2] == pytest.approx(vectors[0] @ vectors[1], abs=0.003)


def test_what_a_rule_rejects_never_meets_the_encoder_and_the_rest_meets_it_once(encoded):
    pairs = pl.DataFrame(
        {"src": ["死亡15人。", ZH[1], ZH[1]], "tgt": ["51 people died.", EN[1], EN[3]]}
    )
    kept, rejected = bitextile.filter(pairs, ("zh", "en"))
    assert sorted(encoded) == sorted([ZH[1], EN[1], EN[3]])
    assert kept["tgt"].to_list() == [EN[1]]
    assert [reasons[0] for reasons in rejected["reasons"]] == ["numbers", "low_quality"]


def test_a_new_threshold_republishes_without_the_encoder(example, encoded):
    configure(example, "[rules.pair.zh-en]", "min_quality = 0", "min_coverage = 0")
    assert bitextile.refresh(example).published
    assert "memory/zh-en.tsv:38" in published(example)["source"]
    assert encoded == []


def test_the_card_says_where_qe_was_validated(refreshed_example):
    card = (refreshed_example / "corpus/v0001/README.md").read_text()
    assert "validated only for en-de, en-zh, et-en, ne-en, ro-en, ru-en, si-en" in card


def test_a_corpus_is_cut_to_its_best_words():
    pairs = ANSWERS["en", "zh"].head(12)
    kept, rejected = bitextile.filter(pairs, ("en", "zh"), scoring={"best_words": 50})
    assert 30 < sum(len(text.split()) for text in kept["src"]) <= 50
    assert kept["quality"].min() >= rejected["quality"].max()
    assert set(rejected["reasons"].explode()) == {"over_budget"}


def test_calibration_learns_a_stricter_judge():
    draw = np.random.default_rng(0)
    values = draw.normal(network().mean, network().scale, (3000, len(FEATURES)))
    features = pl.DataFrame(values, FEATURES)
    truth = 1 / (1 + np.exp(2 - network().log_odds(features)))
    fitted = calibrate(features[:500], pl.Series(draw.random(500) < truth[:500]))
    assert np.abs(quality(features, fitted.calibration) - truth)[500:].mean() < 0.05
    half = fitted.table.row(4, named=True)
    assert half["threshold"] == 0.5
    assert half["precision after"] > half["precision before"] + 0.1


def test_calibrate_writes_a_file_that_filter_uses(cli, tmp_path):
    rows = [
        f"{zh}\t{en}\t{'good' if n % 3 == 0 else 'bad'}"
        for n, (zh, en) in enumerate(zip(ZH[:30], EN, strict=False))
    ]
    write(tmp_path / "in.tsv", "zh\ten\tverdict", *rows)
    status, out, _ = cli("calibrate", "in.tsv", "--langs", "zh", "en", "-o", "own.json")
    assert (status, out.splitlines()[5].split()[:3]) == (0, ["0.5", "33.3%", "100.0%"])
    assert json.loads((tmp_path / "own.json").read_text())["langs"] == ["zh", "en"]
    command = "filter", "in.tsv", "--langs", "zh", "en", "-o", "out.tsv"
    assert "low_quality" in cli(*command, "--calibration", "own.json")[2]
    write(tmp_path / "in.tsv", *rows, f"{ZH[0]}\t{EN[0]}\tmaybe")
    status, _, errors = cli("calibrate", "in.tsv", "--langs", "zh", "en", "-o", "own.json")
    assert (status, "line 31: 'maybe' is not a verdict" in errors) == (2, True)


def test_a_language_that_the_encoder_does_not_know_is_left_to_the_rules(cli, tmp_path):
    write(tmp_path / "in.tsv", "Paqarin llaqtaman risaq.\tTomorrow I will go to town.")
    errors = cli("filter", "in.tsv", "--langs", "qu", "en", "-o", "out.parquet")[2]
    assert "does not know qu" in errors
    assert pl.read_parquet(tmp_path / "out.parquet")["quality", "qe"].rows() == [(None, None)]
