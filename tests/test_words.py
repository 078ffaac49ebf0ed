from random import Random

import polars as pl
import pytest
from support import ANSWERS, write

from bitextile.text.cleaning import clean
from bitextile.text.folding import fold, unfold
from bitextile.text.languages import language
from bitextile.text.words import UNITS, unit, words


@pytest.mark.parametrize(
    ("code", "text", "expected"),
    [
        ("zh", "他用iPhone15拍了3.5秒。", "他 用 iPhone15 拍 了 3.5 秒 。"),
        ("en", "It's a well-known fact, 1,000 times.", "It's a well-known fact , 1,000 times ."),
        ("bo", "བཀྲ་ཤིས་བདེ་ལེགས། ལོ་༢༠", "བཀྲ་ ཤིས་ བདེ་ ལེགས ། ལོ་ ༢༠"),
        ("mn-Mong", "ᠮᠣᠩᠭᠣᠯ\u202fᠤᠨ ᠬᠠᠷ\u180eᠠ᠃", "ᠮᠣᠩᠭᠣᠯ\u202fᠤᠨ ᠬᠠᠷ\u180eᠠ ᠃"),
        ("th", "ฉันรักแมว", "ฉัน รัก แมว"),
        ("my", "ကျွန်တော်ကျောင်းသွားတယ်", "ကျွန်တော် ကျောင်း သွား တယ်"),
    ],
)
def test_each_language_has_its_own_words(code, text, expected):
    assert words(pl.Series([text]), language(code)).item().to_list() == expected.split(" ")


@pytest.mark.parametrize(
    ("code", "name", "text", "expected"),
    [
        ("ko", "hangul", "한국 말", "한 국 ▁ 말"),
        ("ko", "jamo", "한 A", "\u1112 \u1161 \u11ab ▁ A"),
        ("ko", "kiwi", "나는 학교에 간다.", "나 는 ▁ 학교 에 ▁ 간다 ."),
        ("zh", "jieba", "我们喜欢音乐。", "我们 喜欢 音乐 。"),
        ("en", "moses", "Don't go, Mr. Li & co!", "Don 't go , Mr. Li & co !"),
    ],
)
def test_units_and_their_reverse(cli, tmp_path, code, name, text, expected):
    for given, printed, flags in ((text, expected, []), (expected, text, ["--reverse"])):
        write(tmp_path / "in.txt", given, "")
        assert (
            cli("tokenize", "in.txt", "--lang", code, "--unit", name, *flags)[1] == f"{printed}\n\n"
        )


@pytest.mark.parametrize(("code", "name"), [("bo", "syllables"), ("ko", "jamo"), ("ko", "hangul")])
def test_syllables_and_jamo_give_the_text_back(code, name):
    lang = language(code)
    chosen = unit(lang, name)
    spaced = chosen.split(ANSWERS[code], lang).list.join(" ")
    assert chosen.join(spaced, lang).to_list() == ANSWERS[code].to_list()


def test_folding_narrows_forms_and_keeps_what_carries_grammar():
    texts = pl.Series(["他说：“ＯＫ，①❶号？”。", "ᠮᠣᠩᠭᠣᠯ\u202fᠤᠨ\u180e می\u200cخ x²"])
    assert fold(texts).to_list() == ["他说:“OK,11号?”。", texts[1]]


def test_unfolding_restores_chinese_marks_and_spacing():
    texts = pl.Series(["他 说 : “ 10:30 到 , 带 1,000 元 ( 现金 ) , 好 吗 ? ”"])
    assert unfold(texts, language("zh")).item() == "他说：“10:30到，带1,000元（现金），好吗？”"
    assert unfold(fold(ANSWERS["zh"]), language("zh")).to_list() == ANSWERS["zh"].to_list()


def tokenized(texts, code, name):
    return unit(language(code), name).split(pl.Series(texts), language(code)).list.join(" ")


def joined(texts, code, name):
    return unit(language(code), name).join(pl.Series(texts), language(code)).to_list()


@pytest.mark.parametrize("name", ["spaces", "moses"])
@pytest.mark.parametrize(
    ("code", "text", "expected"),
    [
        ("ko", "나는 學校 運動場 옆에 산다.", "나는 學校 運動場 옆에 산다 ."),
        ("ko", "부산(Busan)에 갔다.", "부산 ￭ ( Busan ) ￭ 에 갔다 ."),
        ("ko", "정말 ? 5%만!", "정말 ▁ ? 5 % ￭ 만 !"),
        ("en", "Say 고마워 친구 or 谢谢 你.", "Say 고마워 친구 or 谢谢 你 ."),
        ("en", "Tea (green), please.", "Tea ( green ) , please ."),
    ],
)
def test_hangul_and_han_words_keep_their_spacing(code, name, text, expected):
    assert tokenized([text], code, name).to_list() == [expected]
    assert joined([expected], code, name) == [text]


def test_marks_of_spacing_are_no_words():
    assert words(pl.Series(["5%만"]), language("ko")).item().to_list() == ["5", "%", "만"]


@pytest.mark.parametrize("name", ["spaces", "moses"])
@pytest.mark.parametrize("code", ["ko", "en", "mn-Mong"])
def test_any_line_with_hangul_han_or_mongolian_comes_back(code, name):
    random = Random(16)
    scripts = ["학교", "는", "山水", "すし", "ᠬᠠᠷ\u180eᠠ", "ᠭᠡᠷ\u202fᠦᠨ"]
    pieces = [*scripts, "box", "cats", "ǂ", "3.5", *"     ", *"\"'“”()《》%$,.?·-/~。᠃"]
    texts = ["".join([*random.choices(pieces, k=12), random.choice(scripts)]) for _ in range(300)]
    texts = clean(pl.Series(texts), language(code)).to_list()
    assert joined(tokenized(texts, code, name), code, name) == texts


@pytest.mark.parametrize("name", UNITS)
def test_no_unit_cuts_a_mongolian_word(name):
    whole = ["ᠬᠠᠷ\u180eᠠ", "ᠨᠠ\u180bᠢᠮᠠ", "ᠡ\u180cᠳ\u180d", "ᠭᠡᠷ\u202fᠦᠨ"]
    units = tokenized([" ".join(whole)], "mn-Mong", name).item().split(" ")
    assert [own for own in units if own != "▁"] == whole
