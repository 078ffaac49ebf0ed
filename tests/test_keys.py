"""The key that finds leaks. All examples are model-written."""

import opencc
import polars as pl
import pytest

from bitextile.text.keys import format_1_key, key, skeleton


def of(function, *texts):
    return pl.DataFrame({"text": texts}).select(function(pl.col("text"))).to_series().to_list()


@pytest.mark.parametrize(
    ("plain", "disguised"),
    [
        ("山上的水很清", "⼭上的⽔很清"),
        ("门外风大，鸟飞走了", "⻔外⻛⼤，⻦⻜⾛了"),
        ("他反复检查门户", "他反覆檢查⾨⼾"),
        ("坐䢂上楼", "坐𨋢上樓"),
        ("𩟿", "𩚛"),
        ("这是卫生问题", "這是衞生問題"),
        ("图书馆的经济", "図書館的経済"),
        ("Сосна растёт у реки", "Cocнa pacтëт y peки"),
        ("Нет, не так", "Heт, нe тaк"),
        ("The copper pot", "Тhе соррer рot"),
        ("Tom is at home", "Тоm is аt hоmе"),
        ("Страсбург и Straße", "СТРАСБУРГ И ＳＴＲＡＳＳＥ"),
        ("Өвөл хүйтэн үү", "Євєл хїйтэн її"),
        ("Өвөл хүйтэн үү", "Ѳвθл хvйтэн yy"),
        ("ھەممە كىشى ياخشى", "هہممه کیشي یاخشی"),
        ("ཨོཾ་སྭ་སྟི", "\u0f00་སྭ་ས\u0f72\u0f9f"),
        ("ཀྱི་ཧཱུཾ", "ཀ\u0f72\u0fb1་ཧ\u0f7e\u0f71\u0f74"),
        ("The first office", "ＴＨＥ ﬁrst 𝐎ﬃce"),
        ("ガラス", "ｶﾞﾗｽ"),
        ("한글을 읽다", "ㅎㅏㄴㄱㅡㄹㅇㅡㄹ ㅇㅣㄹㄱㄷㅏ"),
        ("한글", "\u1112 \u1161 \u11ab \u1100 \u1173 \u11af"),
        ("Open the red door", '<p>Open the <span class="x">red</span><br/> <B>door</B></p>'),
    ],
)
def test_a_disguised_sentence_has_the_key_of_the_plain_one(plain, disguised):
    assert len(set(of(key, plain, disguised))) == 1


@pytest.mark.parametrize(
    "texts",
    [
        ("Tom", "Том"),
        ("Mama", "Мама"),
        ("vet", "yet"),
        ("хол", "хөл"),
        ("if a <b and c> d", "if a d"),
    ],
)
def test_different_words_have_different_keys(texts):
    assert len(set(of(key, *texts))) == 2


@pytest.mark.parametrize("conversion", ["s2t", "s2tw", "s2hk"])
def test_every_character_has_the_key_of_its_traditional_form(conversion):
    texts = [*map(chr, range(0x4E00, 0x9FA6)), "凭借", "答复", "了解", "苏醒", "项链", "计划"]
    converted = opencc.OpenCC(conversion).convert("\n".join(texts)).split("\n")
    assert of(key, *converted) == of(key, *texts)


def test_a_skeleton_is_the_letters_and_digits_in_lower_case():
    assert of(skeleton, "<i>Room</i> ２, 這裡!", "?!", None) == ["room2这里", "", None]


def test_the_keys_of_corpus_format_1_can_still_be_computed():
    stored = [18436838148490100038, 14259732750019528233, 2240641948382197698]
    assert of(format_1_key, "Hello, World!", "反覆⼈", "<b>Єнє</b> １") == stored
