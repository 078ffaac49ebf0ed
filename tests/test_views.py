"""The noise of each view, measured from its output alone."""

import re

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ANSWERS

from bitextile.tasks.views.registry import VIEWS
from bitextile.tasks.views.view import Setting
from bitextile.text.languages import language

EN, DE, FR = map(language, ("en", "de", "fr"))
LEXICON = pl.DataFrame(
    [(f"s{n}", f"{side}{n}", code) for n in range(60) for side, code in (("t", "de"), ("f", "fr"))],
    ["word", "translation", "lang"],
    orient="row",
)


def numbered(side, length):
    return " ".join(f"{side}{n}" for n in range(length))


def viewed(name, lengths=(40, 40), count=1500, on_pairs=True, **setting):
    """Every word is distinct and says its place, so the output tells what was done."""
    src, tgt = numbered("s", lengths[0]), numbered("t", lengths[1])
    rows = pl.DataFrame({"id": map(str, range(count))}).with_columns(
        src=pl.lit(src), tgt=pl.lit(tgt), text=pl.lit(src)
    )
    own = Setting(lexicons={EN: LEXICON}, **setting)
    view = VIEWS[name]
    return view.on_pairs(rows, (EN, DE), own) if on_pairs else view.on_texts(rows, EN, own)


def span_lengths(text, length):
    """The words that each mask stands for."""
    words = [f"s{-1}", *text.split(), f"s{length}"]
    return [
        int(words[n + 1][1:]) - int(words[n - 1][1:]) - 1
        for n, word in enumerate(words)
        if word == "<mask>"
    ]


def test_mbart_masks_35_percent_in_poisson_spans():
    rows = viewed("mbart", on_pairs=False)
    spans = np.array(
        [n for text in rows["input"] for n in span_lengths(text.removeprefix("<2en> "), 40)]
    )
    assert spans.sum() / 40 / len(rows) == pytest.approx(0.35, abs=0.01)
    assert (spans.mean(), spans.var(), (spans == 0).mean()) == pytest.approx(
        (3.5, 3.5, np.exp(-3.5)), rel=0.2
    )
    assert spans.mean() == pytest.approx(3.5, abs=0.1)


def test_mbart_shuffles_sentences():
    rows = pl.DataFrame({"id": map(str, range(300))}).with_columns(
        text=pl.lit("甲乙丙丁戊己庚。子丑寅卯辰巳午。")
    )
    starts = (
        VIEWS["mbart"]
        .on_texts(rows, language("zh"), Setting())["input"]
        .str.extract("[甲-龟子丑寅卯乙丙丁戊己庚辰巳午]", 0)
    )
    assert starts.is_in(list("子丑寅卯辰巳午")).mean() == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize(("on_pairs", "rate", "words"), [(False, 0.15, 40), (True, 0.5, 80)])
def test_deltalm_has_its_rate_and_spans_of_three(on_pairs, rate, words):
    targets = viewed("deltalm", on_pairs=on_pairs)["target"]
    masked = targets.str.count_matches(r"[st]\d+").sum()
    spans = targets.str.count_matches("<extra_id").sum()
    assert (masked / words / len(targets), masked / spans) == pytest.approx((rate, 3), rel=0.03)


@given(st.sampled_from(["zh", "bo", "ko", "en"]), st.integers(0, 999))
def test_the_spans_put_back_give_the_text(code, epoch):
    rows = ANSWERS.select(id=code, text=code).sample(8, seed=epoch)
    setting, lang = Setting(salt=(0, epoch)), language(code)
    for text, noised, target in zip(
        rows["text"], *VIEWS["deltalm"].on_texts(rows, lang, setting), strict=True
    ):
        spans = dict(re.findall(r"(<extra_id_\d+>) (.*?)(?= <extra_id|$)", target))
        assert re.sub(r"<extra_id_\d+>", lambda mark: spans[mark[0]], noised) == text  # noqa: B023
    for noised, text, masked in VIEWS["reconstruct"].on_texts(rows, lang, setting).rows():
        assert noised.replace("<mask>", "{}").format(*masked) == text


def test_reconstruct_masks_the_second_half_and_grows_harder():
    means = []
    for progress in (0, 1):
        rows = viewed("reconstruct", progress=progress)
        assert rows["input"].str.starts_with(f"{numbered('s', 40)} <sep> ").all()
        lengths = rows["masked"].explode().str.count_matches("t")
        means += [lengths.mean(), lengths.sum() / 40 / len(rows)]
    assert means == pytest.approx([2, 0.2, 4, 0.5], rel=0.1)


def test_mrasp_swaps_three_words_in_ten_into_any_language():
    rows = viewed("mrasp")
    counts = [rows["input"].str.count_matches(rf"{side}\d").sum() / 40 / len(rows) for side in "tf"]
    assert counts == pytest.approx([0.15, 0.15], abs=0.01)
    assert (
        rows["input"].str.replace_all(r"[tf](\d)", "s${1}") == f"<2de> {numbered('s', 40)}"
    ).all()


@given(st.integers(1, 45), st.integers(1, 45), st.integers(0, 99))
def test_cemat_never_masks_a_switched_word_and_masks_the_target_no_less(m, n, epoch):
    for noised, target in viewed("cemat", (m, n), 6, salt=(0, epoch)).rows():
        src, tgt = (side.split() for side in noised.split(" <sep> "))
        switched = [at for at, word in enumerate(src) if word[0] in "tf"]
        assert all(tgt[at] == "<mask>" for at in switched)
        assert tgt.count("<mask>") / n >= src.count("<mask>") / m
        hidden = [
            [f"{s}{at}" for at, word in enumerate(own) if word == "<mask>"]
            for s, own in (("s", src), ("t", tgt))
        ]
        assert target.split() == [*hidden[0], "<sep>", *hidden[1]]


def test_cemat_has_its_rates():
    src, tgt = viewed("cemat")["input"].str.split_exact(" <sep> ", 1).struct.unnest()
    others = 40 - src.str.count_matches(r"[tf]\d")
    assert (others == 34).all()
    assert (src.str.count_matches("<mask>") / others).mean() == pytest.approx(0.15, abs=0.01)
    rates = tgt.str.count_matches("<mask>") / 40
    assert (rates.min(), rates.mean(), rates.max()) == pytest.approx((0.2, 0.35, 0.5), abs=0.01)
    a, b = viewed("cemat", on_pairs=False)["input"].str.split_exact(" <sep> ", 1).struct.unnest()
    assert (
        (a == b).all(),
        a.str.count_matches("<mask>").min(),
        a.str.count_matches("<mask>").max(),
    ) == (True, 12, 16)


def test_constraints_are_zero_to_four_phrases_of_the_target():
    rows = viewed("constraints", count=4000)
    assert np.bincount(rows["terms"].list.len()) / 4000 == pytest.approx(
        [0.4, 0.1, 0.2, 0.2, 0.1], abs=0.025
    )
    for noised, target, terms in rows.head(200).rows():
        assert noised.split(" <sep> ") == [numbered("s", 40), *terms]
        assert all(f" {term} " in f" {target} " for term in terms)


def test_a_glossarys_terms_are_whole_words_that_the_reference_uses():
    glossary = pl.DataFrame({"src": ["cat", "old cat", "dog"], "tgt": ["猫", "老猫", "犬"]})
    rows = pl.DataFrame(
        {"src": ["The old Cat, a dog.", "A category."], "tgt": ["老猫和狗。", "猫类。"]}
    )
    langs = (EN, language("zh"))
    found = VIEWS["constraints"].on_pairs(rows, langs, Setting(glossary=glossary))
    assert [sorted(own) for own in found["terms"]] == [["猫", "老猫"], []]


@pytest.mark.parametrize("name", VIEWS)
def test_noise_follows_from_the_row_and_the_epoch_alone(name):
    view, langs = VIEWS[name], (language("zh"), language("bo"))
    rows = ANSWERS.select(id="en", src="zh", tgt="bo", text="bo")
    lexicons = {
        langs[0]: pl.DataFrame(
            {"word": ["的", "年"], "translation": ["of", "ལོ"], "lang": ["en", "bo"]}
        )
    }

    def made(rows, epoch):
        setting = Setting((0, epoch), lexicons=lexicons)
        return (
            view.on_pairs(rows, langs, setting)
            if view.on_pairs
            else view.on_texts(rows, langs[1], setting)
        )

    assert pl.concat([made(rows[:1], 0), made(rows[1:].reverse(), 0).reverse()]).equals(
        made(rows, 0)
    )
    assert not made(rows, 1).equals(made(rows, 0))


def test_an_entry_of_several_characters_is_switched_whole():
    zh = language("zh")
    lexicon = pl.DataFrame(
        {"word": ["运动会", "学校"], "translation": ["sports day", "school"], "lang": "en"}
    )
    rows = pl.DataFrame({"id": map(str, range(300))}).with_columns(
        src=pl.lit("学校开运动会。"), tgt=pl.lit("The school holds a sports day.")
    )
    setting = Setting(lexicons={zh: lexicon})
    assert set(VIEWS["mrasp"].on_pairs(rows, (zh, EN), setting)["input"]) == {
        f"<2en> {a}开{b}。" for a in ("学校", "school ") for b in ("运动会", " sports day")
    }
    switched = (
        VIEWS["cemat"]
        .on_pairs(rows, (zh, EN), setting)
        .filter(pl.col("input").str.contains("sports day.*<sep>"))
    )
    assert len(switched)
    assert switched["target"].str.ends_with("sports day.").all()
