import json
import math

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ANSWERS, write
from toy import TRAIN

import bitextile
from bitextile.models.translate import Hypothesis
from bitextile.tasks.select import ngrams
from bitextile.tasks.select.choose import Choice, choose
from bitextile.tasks.select.coverage import Wanted
from bitextile.tasks.select.methods import METHODS, Context
from bitextile.text.languages import language

EN = language("en")


def texts(*lines):
    return ngrams.Texts(pl.Series("text", lines, pl.String), EN)


def grams(line):
    words = line.split()
    return [tuple(words[i : i + n]) for n in (1, 2, 3, 4) for i in range(len(words) - n + 1)]


LINES = st.lists(
    st.lists(st.sampled_from("abcde"), min_size=1, max_size=7).map(" ".join),
    max_size=12,
    unique=True,
)


@given(LINES, LINES, st.integers(1, 25))
def test_the_default_gains_what_counting_by_hand_says_and_keeps_the_budget(pool, seen, budget):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ngrams, "_PART", 5)
        own, known = texts(*pool), texts(*seen)
        picked = choose(Context(own, known), Wanted.of(own, known), Choice(words=budget), known)
    every = [g for line in pool for g in grams(line)]
    covered = {g for line in seen for g in grams(line)}
    for line, gain in picked["text", "gain"].rows():
        new = set(grams(line)) - covered
        assert gain == pytest.approx(
            sum(every.count(g) - 0.9 for g in new if every.count(g) > 1) / len(every)
        )
        covered |= new
    assert sum(len(line.split()) for line in picked["text"]) == picked["words"].sum() <= budget
    assert picked["score"].to_list() == sorted(picked["score"], reverse=True)
    assert set(picked["text"]).isdisjoint(seen)


def test_the_default_discounts_what_the_batch_covers():
    pool = [
        f"{who} crossed the old stone bridge"
        for who in ("Tall young men", "Many loud geese", "Two grey trucks")
    ]
    pool += ["Rain fell all night", "They say rain fell"]
    picked = bitextile.pick(pool, "en", words=12)["text"]
    assert [text.endswith("bridge") for text in picked] == [True, False]


def test_junk_repeats_holdouts_and_what_is_seen_are_never_picked(cli, tmp_path):
    good, seen, held = ANSWERS["en"][:3]
    junk = [
        "<div>Click here</div> to read more",
        "1 2 3 4 5 6 7 a",
        "这是一句中文，不是英文。",
        "",
        good.upper(),
    ]
    near = [line.replace(" ", " very ", 1) for line in (good, seen, held)]
    write(tmp_path / "pool", good, seen, held, f"Yes. {held} {ANSWERS['en'][4]}", *junk, *near)
    write(tmp_path / "seen", seen.lower())
    write(tmp_path / "held", held)
    for method in ("ngram", "random"):
        arguments = (
            "--seen",
            "seen",
            "--holdout",
            "held",
            "--lang",
            "en",
            "--words",
            999,
            "--method",
            method,
        )
        assert cli("pick", "pool", *arguments, "-o", "out.txt")[0] == 0
        assert (tmp_path / "out.txt").read_text() in (f"{good}\n", f"{near[0]}\n")


@pytest.mark.parametrize(
    ("code", "text", "words"), [("zh", "他买了3本iPhone手册。", 8), ("bo", "ང་ཚོ་སློབ་གྲྭར་འགྲོ།", 5)]
)
def test_the_budget_is_in_the_languages_own_units(code, text, words):
    assert bitextile.pick([text], code, words=words)["words"].to_list() == [words]
    assert bitextile.pick([text], code, words=words - 1).is_empty()


def test_a_sample_aims_the_choice():
    wanted = ANSWERS["en"][40]
    sample = [" ".join(reversed(wanted.split())) + " " + wanted[:30]]
    assert bitextile.pick(ANSWERS["en"], "en", words=30, sample=sample)["text"][0] == wanted


def test_a_stream_is_taken_in_order_by_threshold():
    picked = bitextile.pick(ANSWERS["en"], "en", words=9999, method="random", threshold=0.7)
    lines = picked["source"].str.extract(r"\d+", 0).cast(int)
    assert (lines.is_sorted(), picked["score"].min() >= 0.7, 15 < len(picked) < 40) == (
        True,
        True,
        True,
    )


def test_the_one_shot_ratio_drops_the_rare_the_seen_and_the_parts_of_longer_ngrams():
    pool = texts("new york is big", "new york is old", "is it")
    # Frequent and maximal: only "new york is". "is" comes 3 times, which is under twice its 2.
    assert METHODS["ngram-ratio"].score(pool, Context(pool, texts())).tolist() == [0.1, 0.1, 0]
    assert METHODS["ngram-ratio"].score(pool, Context(pool, texts("new york is"))).tolist() == [
        0,
        0,
        0,
    ]


def test_log_frequency_counts_unseen_words():
    pool = texts("a b", "a c")
    scores = METHODS["log-frequency"].score(pool, Context(pool, texts("c")))
    assert scores == pytest.approx([(math.log(3) + math.log(2)) / 2, math.log(3) / 2])


class Fixed:
    def __init__(self, *beam):
        self.beam = [Hypothesis(text, score, text.split()) for text, score in beam]

    def translate(self, texts, decoding, advance):
        return [self.beam[: decoding.n_best]] * len(texts)


def test_the_scores_of_a_beam_are_as_worked_by_hand():
    pool = texts("x")
    context = Context(
        pool, pool, translators=[Fixed(("a b", -0.5), ("a c", -1.0)), Fixed(("z", 0))]
    )
    found = {
        name: METHODS[name].score(pool, context).item()
        for name in ("beam-entropy", "least-confidence", "margin", "committee")
    }
    expected = {
        "beam-entropy": math.log(2) / 2,
        "least-confidence": 1 - math.exp(-0.5),
        "margin": math.exp(-1.5),
        "committee": 1,
    }
    assert found == pytest.approx(expected)


@pytest.mark.parametrize(
    "method",
    ["least-confidence", "margin", "token-entropy", "gradient", "embedding"],
)
def test_a_sentence_unlike_the_training_data_comes_first(toy_model, method):
    odd = "Quarterly exports of frozen shrimp plummeted."
    seen = TRAIN["src"][:20] if method == "embedding" else None
    picked = bitextile.pick(
        [*TRAIN["src"][20:25], odd], "en", words=6, seen=seen, method=method, models=[toy_model]
    )
    assert picked["text"].to_list() == [odd]


def test_methods_combine_and_each_says_why(toy_model, cli, tmp_path):
    write(tmp_path / "pool", *ANSWERS["en"])
    shortlist = bitextile.pick(ANSWERS["en"], "en", words=150)["text"]
    cli(
        "pick",
        "pool",
        "--lang",
        "en",
        "--words",
        50,
        "--method",
        "ngram+beam-entropy",
        "--model",
        toy_model,
        "-o",
        "out.jsonl",
    )
    picked = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    assert picked
    assert all(
        row["text"] in shortlist and "unseen n-gram" in row["why"] and "entropy" in row["why"]
        for row in picked
    )
    assert np.all(np.diff([row["score"] for row in picked]) <= 0)


def test_phrases_are_frequent_unseen_stretches_of_the_text():
    pool = [
        "We met the prime minister, briefly.",
        "Nobody saw the prime minister leave.",
        "Ask the prime minister.",
    ]
    assert bitextile.pick(pool, "en", words=3, method="phrases")["text"].to_list() == [
        "the prime minister"
    ]


def test_a_method_that_cannot_run_is_refused():
    with pytest.raises(bitextile.InputError, match="Choose from ngram"):
        bitextile.pick(["One."], "en", words=5, method="best")
    with pytest.raises(bitextile.InputError, match="needs a translator"):
        bitextile.pick(["One."], "en", words=5, method="margin")
