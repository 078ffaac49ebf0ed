"""What makes two texts repeats of each other. All examples are model-written."""

import random

import polars as pl
import pytest

from bitextile.tasks.prepare.pairs import clean_pairs, prepare_pairs
from bitextile.tasks.prepare.sentences import prepare_sentences
from bitextile.text.languages import language


def pair_keys(src, tgt, codes):
    langs = tuple(map(language, codes))
    rows = pl.DataFrame({"src": src, "tgt": tgt, "malformed": False})
    return prepare_pairs(clean_pairs(rows, langs), langs)["repeat_key"]


def distinct(code, texts):
    """How many repeat keys the texts have as sources, as targets and as sentences."""
    same, lines = ["Tekst"] * len(texts), pl.DataFrame({"text": texts, "malformed": False})
    return {
        pair_keys(texts, same, (code, "nl")).n_unique(),
        pair_keys(same, texts, ("nl", code)).n_unique(),
        prepare_sentences(lines, language(code), split=False)["repeat_key"].n_unique(),
    }


@pytest.mark.parametrize(
    ("code", "texts"),
    [
        ("en", ["Pay £7", "Pay ¥7", "Pay 7", "Pay -£7", "Pay 7%", "Pay 7‰", "Pay 7°"]),
        ("en", ["F# or F", "F or F#", "F++ or F", "F or F", "F* or F"]),
        ("en", [f"if a {sign} b" for sign in ("<", ">", "<=", "≥", "=", "!=", "+", "-", "/", "")]),
        ("en", [f"Add 0.5, then {n}" for n in ("34", "3.4", "3,4", "3-4", "3:4", "3/4", "3, 4")]),
        ("en", [f"It is {n} now" for n in ("8", "-8", "+8", "±8", ".8", "-.8", "~8")]),
        ("en", ["v1.2.3", "v1.23", "v12.3", "v123"]),
        ("en", ["1 1/2 cups", "11/2 cups"]),
        ("en", ["Type B- blood", "Type B+ blood", "Type B blood"]),
        ("en", ["Area x²", "Area x2"]),
        ("en", ["It rains. Go.", "It rains? Go.", "It rains. Go?"]),
        ("zh", ["气温-3度", "气温3度", "气温3度？"]),
        ("zh", ["他的画像", "他的划象"]),
        ("el", ["Βρέχει.", "Βρέχει;"]),
        ("ug", ["كەلدى.", "كەلدى؟"]),
        ("ug", ["تاي", "تاى"]),
        ("ar", ["على", "علي"]),
        ("uk", ["мої", "моі", "моу"]),
        ("mn", ["уул", "үүл"]),
        ("tr", ["kır", "kir"]),
        ("ja", ["後", "后"]),
        ("ja", ["机", "機"]),
        ("ko", ["乾", "干"]),
    ],
)
def test_texts_that_differ_in_meaning_are_no_repeats(code, texts):
    assert distinct(code, texts) == {len(texts)}


@pytest.mark.parametrize(
    ("code", "texts"),
    [
        ("en", ['Well, say "no".', "well say “no”", "WELL ,SAY 'NO' !", "Ｗｅｌｌ， say «no»"]),
        ("en", ["It's 5% off?", "It’s 5 ％ off ？", "It`s ５% off??", "• It's 5% off?!"]),
        ("en", ["Ages 3-4", "Ages 3–4.", "Ages 3 - 4", "Ages ３－４"]),
        ("en", ["At -2.5", "At −2.5", "at - 2.5."]),
        ("en", ["On May 5, 2031", "On May 5 2031"]),
        ("en", ["A well-known COVID-19 test", "A well known COVID 19 test"]),
        ("en", ["Room No.5", "Room no. 5"]),
        ("en", ["A copper pot", "A сoрреr pot"]),
        ("fr", ["Il a 2 000 €", "Il a 2000€"]),
        ("tr", ["ılık iş", "ILIK İŞ"]),
        ("zh", ["他反复看着卫星。", "他反覆看著衛星", "他反覆看着衞星."]),
        ("zh", ["他来了。5个人走了。", "他来了.5个人走了"]),
        ("ru", ["Он с нами", "Он c нaми"]),
        ("mn", ["Тэр хүү үү", "Тэр хїї vv"]),
        ("mn", ["Энэ ус үнэтэй", "Энэ yс үнэтэй", "Энэ ус yнэтэй"]),
        ("ug", ["شەھەر يېقىن", "شهههر یېقین"]),
        ("fa", ["یک کتاب", "يك كتاب"]),
        ("bo", ["ལོ་༢༠།", "ལོ༌20"]),
    ],
)
def test_texts_that_are_only_set_differently_are_repeats(code, texts):
    assert distinct(code, texts) == {1}


def test_a_pairs_repeat_key_follows_only_from_its_texts_and_languages():
    chance = random.Random(0)
    src, tgt = (
        ["".join(chance.choices(f"{letters}12 .,-?$", k=8)) for _ in range(300)]
        for letters in ("ab", "這这⼈")
    )
    keys = pair_keys(src, tgt, ("en", "zh")).to_list()
    assert pair_keys(tgt[::-1], src[::-1], ("zho_Hans", "eng")).to_list() == keys[::-1]
    assert [pair_keys([src[i]], [tgt[i]], ("en", "zh")).item() for i in range(10)] == keys[:10]
