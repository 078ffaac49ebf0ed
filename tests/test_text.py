import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bitextile.text.cleaning import clean
from bitextile.text.keys import key
from bitextile.text.languages import language
from bitextile.text.sentences import sentences

TRICKY = st.text('aZ .!?"\t\r\u00a0\u200b\u202f\ufeff\u0301。“”：好ག་།རེདﺏ1\u2028\xad')
LANGUAGES = st.sampled_from(["en", "zh", "bo", "ug", "th", "mn-Mong"])


def cleaned(text, code):
    return clean(pl.Series([text]), language(code)).item()


def split(text, code):
    return pl.select(sentences(pl.lit(text), language(code))).item().to_list()


def key_of(text):
    return pl.select(key(pl.lit(text))).item()


@pytest.mark.parametrize(
    ("code", "text", "expected"),
    [
        ("en", "\ufeff  a\tb\u00a0c\r\u2028d\x85e\x0cf\r", "a b c d e f"),
        ("en", "co\xadop\u200ber\x00ate\u200e", "cooperate"),
        ("en", "\x1b[32mgreen\x1b[0m", "green"),
        ("fr", "e\u0301te\u0301", "été"),
        ("ug", "ﻣﻪﻛﺘﻪﭖ", "مەكتەپ"),
        ("ar", "ﻟﻪ", "له"),
    ],
)
def test_cleaning_removes_what_has_no_meaning(code, text, expected):
    assert cleaned(text, code) == expected


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("mn-Mong", "ᠮᠣᠩᠭᠣᠯ\u202fᠤᠨ ᠬᠠᠷ\u180eᠠ ᠨᠠ\u180bᠢᠮᠠ"),
        ("si", "ශ්\u200dරී"),
        ("fa", "می\u200cخواهم\u200f!"),
        ("km", "ខ្ញុំ\u200bទៅ"),
        ("zh", "ＡＢＣ，①号楼？㎡"),
    ],
)
def test_cleaning_keeps_the_authors_text(code, text):
    assert cleaned(text, code) == text


@given(TRICKY, LANGUAGES)
def test_clean_text_is_one_line_and_stays_as_it_is(text, code):
    once = cleaned(text, code)
    assert cleaned(once, code) == once
    assert len(once.splitlines()) <= 1
    assert "\t" not in once


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (
            "en",
            ["Dr. Li met J. K. Park in the U.S. Senate. ", "It cost 3.5 m! ", '"Why?" Li asked.'],
        ),
        ("de", ["Er kam am 3. Oktober, z. B. mit dem Zug. ", "Es regnete."]),
        ("zh", ["他说：“走吧。”", "天黑了！", "“好。”她回答。"]),
        ("ko", ['"비가 온다." 라고 말했다. ', "집에 갔다."]),
        ("ug", ["ياخشىمۇسىز؟ ", "مەن كەلدىم."]),
        ("bo", ["༄༅། །ང་འགྲོ་བ་ཡིན་ནོ། །", "ཆར་པ་འབབ་ཀྱི་འདུག ", "ཁོ་ཡོང་བ་རེད། ", "ཡག་པོ་རེད།"]),
        ("bo", ["ཇ་དང་། འོ་མ། མར་བཅས་ཉོས་ནས། ནང་ལ་ལོག་པ་རེད།"]),
        ("bo", ['"ང་འགྲོ་གི་ཡིན།"ཟེར།']),
        ("mn-Mong", ["ᠪᠢ ᠢᠷᠡᠪᠡ᠃ ", "ᠲᠡᠷᠡ ᠶᠠᠪᠤᠪᠠ᠃"]),
    ],
)
def test_a_paragraph_splits_into_its_sentences(code, expected):
    assert split("".join(expected), code) == expected


@given(TRICKY, LANGUAGES)
def test_splitting_loses_nothing(text, code):
    text = cleaned(text, code)
    assert "".join(split(text, code)) == text


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("The Straße is long.", "the STRASSE is long"),
        ("这个问题很难。", "這個問題很難！"),
        ("２０２４年，①号", "2024 年 1号"),
        ("ᠨᠠ\u180bᠢᠮᠠ", "ᠨᠠᠢᠮᠠ"),
        ("葛\U000e0100城", "葛城"),
        ("ལོ་༢༠༢༤།", "ལོ་2024"),
    ],
)
def test_one_sentence_has_one_key_however_it_is_written(a, b):
    assert key_of(a) == key_of(b)


def test_vowel_signs_and_accents_tell_sentences_apart():
    assert len({key_of(text) for text in ("ལོ", "ལི", "ma", "má")}) == 4


def test_keys_are_those_that_versions_have_stored():
    from xxhash import xxh3_64_intdigest

    assert key_of("Ｈello, 語言 ༢!") == xxh3_64_intdigest("hello语言2".encode())


@pytest.mark.parametrize(
    ("code", "heading"),
    [("en", "Figure 2.1. The Network"), ("en", "5.2.1. Conflicts"), ("ko", "9장. 유닉스 서비스")],
)
def test_a_heading_keeps_its_number(code, heading):
    assert pl.select(sentences(pl.lit(heading), language(code))).item().to_list() == [heading]
