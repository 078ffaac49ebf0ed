import json

import polars as pl
import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st
from nltk.translate.nist_score import corpus_nist
from support import ANSWERS, write

import bitextile
from bitextile.tasks.noise.backtranslation import noised
from bitextile.tasks.noise.words import MASK
from bitextile.text.languages import language


def spoiled(code):
    return [text[: len(text) // 2] + text[len(text) // 2 + 4 :] for text in ANSWERS[code].head(20)]


@pytest.mark.parametrize(("code", "tokenizer"), [("en", "13a"), ("zh", "zh"), ("ko", "ko-mecab")])
def test_bleu_and_chrf_are_sacrebleus_with_the_languages_tokeniser(code, tokenizer):
    wanted = ANSWERS[code].head(20).to_list()
    found = bitextile.evaluate(spoiled(code), wanted, code)
    assert (
        found["BLEU"].score
        == sacrebleu.corpus_bleu(spoiled(code), [wanted], tokenize=tokenizer).score
    )
    assert found["chrF"].score == sacrebleu.corpus_chrf(spoiled(code), [wanted]).score
    assert f"tok:{tokenizer}" in found["BLEU"].signature


def test_nist_is_nltks():
    wanted = [
        text.replace(",", "").rstrip(".")
        for text in ANSWERS["en"]
        if text[:-1].replace(",", "").replace(" ", "").isalpha()
    ]
    own = [" ".join(text.split()[2:][::-1][:3] + text.split()[3:-1]) for text in wanted]
    expected = corpus_nist([[text.split()] for text in wanted], [text.split() for text in own], 5)
    assert bitextile.evaluate(own, wanted, "en")["NIST"].score == pytest.approx(expected)


def test_unspaced_languages_are_scored_by_their_own_units():
    found = bitextile.evaluate(["ང་ཚོ་སློབ་གྲྭར་འགྲོ་གི་ཡིན།"], ["ང་ཚོ་སློབ་གྲྭར་འགྲོ་གི་རེད།"], "bo")
    assert found["TER"].score == pytest.approx(100 / 8)
    assert found["BLEU"].score == pytest.approx(100 * (7 / 8 * 5 / 7 * 4 / 6 * 3 / 5) ** 0.25)
    assert bitextile.evaluate(["我们去学校"], ["他们去学校"], "zh")["TER"].score == pytest.approx(
        20
    )


def test_the_bootstrap_tells_a_real_difference_from_none(cli, tmp_path):
    write(tmp_path / "ref", *ANSWERS["en"].head(20))
    write(tmp_path / "worse", *spoiled("en"))
    better = json.loads(
        cli("evaluate", "ref", "ref", "--lang", "en", "--baseline", "worse", "--json")[1]
    )
    same = json.loads(
        cli("evaluate", "worse", "ref", "--lang", "en", "--baseline", "worse", "--json")[1]
    )
    assert list(better) == ["BLEU", "chrF", "TER", "NIST"]
    assert all(better[name]["p"] < 0.01 and same[name]["p"] > 0.5 for name in better)


def test_files_of_different_lengths_are_refused(cli, tmp_path):
    write(tmp_path / "a", "One.", "Two.")
    write(tmp_path / "b", "One.")
    assert cli("evaluate", "a", "b", "--lang", "en") == (
        2,
        "",
        "a has 2 lines and b has 1, so they cannot be compared.\n",
    )


def test_each_kind_of_noise_has_its_rate_and_spares_short_sentences():
    words = "a b c d e f g h i j k l m n"
    texts = pl.Series([f"{words} w{n}" for n in range(4000)])
    tokens = noised(texts, language("en"), seed=1).str.split(" ")
    assert tokens.list.contains(MASK).mean() == pytest.approx(0.1, abs=0.02)
    assert (tokens.list.len() < 15).mean() == pytest.approx(0.1, abs=0.02)
    assert tokens.list.len().min() == 12
    plain = tokens.list.filter(pl.element() != MASK)
    assert (plain != plain.list.sort()).mean() == pytest.approx(0.1, abs=0.02)
    short = pl.Series(["one two three four five six seven eight nine ten"])
    assert noised(short, language("en"), 0, probability=1).equals(short)


@given(st.sampled_from(ANSWERS.columns), st.integers(0, 99))
def test_noise_depends_only_on_the_text_and_the_seed(code, seed):
    texts, lang = ANSWERS[code].head(12), language(code)
    assert noised(texts.reverse(), lang, seed, 0.5).equals(noised(texts, lang, seed, 0.5).reverse())
    assert noised(texts, lang, seed, 0).equals(texts)
