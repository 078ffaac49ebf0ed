"""Repairs, and Chinese in the other script. All examples are model-written."""

import random

import polars as pl
import pytest

from bitextile.tasks.mine.spans import Sentences
from bitextile.tasks.prepare.pairs import clean_pairs, join_sides, prepare_pairs
from bitextile.tasks.prepare.sentences import prepare_sentences
from bitextile.tasks.views.texts import Learned, changed
from bitextile.text.cleaning import clean
from bitextile.text.keys import key
from bitextile.text.languages import language


def pairs(src, tgt, codes, **columns):
    langs = tuple(map(language, codes))
    rows = pl.DataFrame({"src": src, "tgt": tgt, "malformed": False, **columns})
    return prepare_pairs(clean_pairs(rows, langs), langs)


def pair(src, tgt, codes=("en", "de")):
    return pairs([src], [tgt], codes)["src", "tgt", "repairs"].row(0)


def sentences(lines, code, **columns):
    rows = pl.DataFrame({"text": lines, "malformed": False, **columns})
    return prepare_sentences(rows, language(code), split=True)


@pytest.mark.parametrize(
    ("code", "typed", "meant", "name"),
    [
        ("zh", "⻔外的⼭很⾼", "门外的山很高", "radicals"),
        ("zh", "⽤⼾", "用户", "radicals"),
        ("zh-Hant", "⽤⼾", "用戶", "radicals"),
        ("ja", "⿊い⼾", "黒い戸", "radicals"),
        ("mn", "Євєл их хїйтэн", "Өвөл их хүйтэн", "lookalikes"),
        ("mn", "Vнэн ѳнгθ, хvv", "Үнэн өнгө, хүү", "lookalikes"),
        ("mn", "Aлтaн нap бyдaa", "Алтан нар бyдаа", "lookalikes"),
        ("ru", "Cтapый дoм y Volvo", "Старый дом y Volvo", "lookalikes"),
        ("uk", "Вiн ïде додому", "Він їде додому", "lookalikes"),
        ("cv", "çăкăр пĕçер", "ҫӑкӑр пӗҫер", "lookalikes"),
        ("ug", "کىتاب ئهمەس", "كىتاب ئەمەس", "lookalikes"),
        ("bo", "\u0f00་སྭ་སྟི", "ཨོཾ་སྭ་སྟི", "tibetan_marks"),
        ("bo", "ཁ\u0f72\u0fb1་ས\u0f74\u0f92\u0fb2ང", "ཁྱི་སྒྲུང", "tibetan_marks"),
        ("dz", "ཧ\u0f7e\u0f74", "ཧ\u0f74\u0f7e", "tibetan_marks"),
    ],
)
def test_an_accident_of_typing_is_undone_and_named(code, typed, meant, name):
    assert pair(typed, "Text", (code, "en")) == (meant, "Text", [name])
    assert pair("Text", typed, ("en", code)) == ("Text", meant, [name])
    assert sentences([typed], code)["text", "repairs"].rows() == [(meant, [name])]


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("uk", "Україна має своє море"),
        ("mn", "Київ хотод Євген ирэв"),
        ("mn", "Volvo, Coca-Cola, BBCгийн Googleийн мэдээ"),
        ("mn", "yс ба θ өнцөг"),  # It may be ус, water, or үс, hair.
        ("ru", "В XХ веке PRщик написал %cраз"),
        ("ru", "Купил Сoca-Cola и iPhoneы"),
        ("ug", "بهش یىل"),
        ("fa", "یک کتاب"),
        ("zh", "部首⼈和⺅同源"),
        ("en", "The radical ⼈ means a person"),
    ],
)
def test_right_text_and_text_that_only_a_guess_could_repair_stay(code, text):
    assert pair(text, "Text", (code, "de")) == (text, "Text", [])


@pytest.mark.parametrize(
    ("src", "tgt"),
    [
        ("Open the <b>red</b> door", "Die <B>rote</B> Tür öffnen"),
        ("<i>Open</i> the <b>red</b> door", "Die <b>rote</b> Tür <i>öffnen</i>"),
        ('<a href="x">Open <u>the</u></a> red door', '<a href="x"><u>Die</u> rote Tür öffnen </a>'),
        ("Open the<br/>red door", "Die rote Tür <br/>öffnen"),
    ],
)
def test_tags_that_both_sides_have_are_removed(src, tgt):
    assert pair(src, tgt) == ("Open the red door", "Die rote Tür öffnen", ["tags"])


@pytest.mark.parametrize(
    ("src", "tgt"),
    [
        ("<b>Open</b>", "Öffnen"),
        ("<b>Open</b>", "<i>Öffnen</i>"),
        ("<b>Open</i>", "<b>Öffnen</i>"),
        ("Type <i> first", "Erst <i> tippen"),
        ("Put it between <i> and </i>", "Zwischen <i> und </i> setzen"),
        ("Write <br> for a break", "Mit <br> umbrechen"),
        ("About 10<sup>3</sup> cells", "Etwa 10<sup>3</sup> Zellen"),
        ("It costs <del>9</del> 5", "Es kostet <del>9</del> 5"),
    ],
)
def test_tags_that_differ_or_carry_meaning_stay(src, tgt):
    assert pair(src, tgt) == (src, tgt, [])


@pytest.mark.parametrize("bullet", ["• ", "•", "- ", "– ", "* ", "· ", "\uf0b7 ", "■ "])
def test_a_bullet_on_one_side_is_removed(bullet):
    assert pair(f"{bullet}Wash it", "Waschen") == ("Wash it", "Waschen", ["bullet"])
    assert pair("Wash it", f"{bullet}Waschen") == ("Wash it", "Waschen", ["bullet"])


@pytest.mark.parametrize(
    ("src", "tgt"),
    [
        ("• Wash it", "- Waschen"),
        ("• Wash it", "2. Waschen"),
        ("- Wash it", "-Waschen"),
        ("-5 degrees", "Minus 5 Grad"),
        ("- 5 degrees", "Minus 5 Grad"),
        ("- x is negative", "Minus x ist negativ"),
        ("— Come in", "Herein"),
        ("- Come in, she said", "„Herein“, sagte sie"),
        ("- Ready? - Yes.", "Fertig? Ja."),
        ("■ stops it", "Mit ■ anhalten"),
    ],
)
def test_a_minus_a_speakers_dash_and_a_list_on_both_sides_stay(src, tgt):
    assert pair(src, tgt) == (src, tgt, [])


PIECES = {
    "zh": [*"⼈⼭⻢⼾人山這裡后么。，", "反覆", "部首"],
    "zh-Hant": [*"⼈⼾⿈這这里发后么。"],
    "mn": [*"аоуэөүгйнтжєїѳθvyYVaocpTHiw", "Google"],
    "uk": [*"аоіїєжтнiïaoyTBw"],
    "cv": [*"аӑçăĕÿжтko"],
    "ug": [*"ئهەھکكیىيان\u200c"],
    "bo": [*"ཀས་\u0f00\u0f77\u0f71\u0f72\u0f74\u0f7c\u0f7e\u0f7f\u0f83\u0fb1\u0fb2\u0f39"],
}


@pytest.mark.parametrize("code", PIECES)
def test_repairs_keep_the_key_give_clean_text_and_leave_nothing_to_repair(code):
    chance = random.Random(code)

    def text(pieces):
        return "".join(chance.choices([*pieces, " ", " ", "\u200b"], k=chance.randint(1, 7)))

    def dressed(shape, pieces):
        bullet = chance.choice(["", "", "", "• ", "- ", "• - ", "\uf0b7"])
        return bullet + shape.format(text(pieces), text(pieces))

    shapes = chance.choices(["{}{}", "{} <b>{}</b>", "<i>{}</i> {}", "{}<br> {}"], k=3000)
    src, tgt = ([dressed(shape, own) for shape in shapes] for own in (PIECES[code], "abc"))
    codes, lang = (code, "en"), language(code)
    once = pairs(src, tgt, codes, convert_script=True)
    cleaned = clean(pl.Series(src), lang)
    assert (once["src"] != cleaned).sum() > 1000
    assert once["src_key"].to_list() == pl.select(key(pl.lit(cleaned))).to_series().to_list()
    assert clean(once["src"], lang).equals(once["src"])
    assert pairs(cleaned, tgt, codes, convert_script=True).equals(once)
    twice = pairs(once["src"], once["tgt"], codes, convert_script=True)
    assert twice["src", "tgt"].rows() == once["src", "tgt"].rows()


def test_a_pair_that_was_not_repaired_has_an_empty_list_whatever_its_origin():
    rows = pl.DataFrame({"src": ["Good"], "tgt": ["Gut"]})
    assert prepare_pairs(rows, (language("en"), language("de")))["repairs"].to_list() == [[]]


def test_a_line_is_split_as_repaired_and_only_its_repaired_sentences_say_so():
    assert sentences(["天亮了。⼈来了。"], "zh")["text", "repairs"].rows() == [
        ("天亮了。", []),
        ("人来了。", ["radicals"]),
    ]


def test_a_mined_pair_lists_the_repairs_of_its_sentences():
    def spans(line, code):
        rows = sentences(
            [line], code, file="a", line=1, source="a:1", domain="", licence="", document=None
        )
        side = Sentences(continued=None, lengths=None, fetch=rows.__getitem__, embed=None)
        return side.spans(pl.Series([0, 0]), pl.Series([0, 2]))

    joined = join_sides(spans("天亮了。⼈来了。⻢跑了。", "zh"), spans("Үүр. Хїн. Морь.", "mn"))
    assert joined["repairs"].to_list() == [[], ["lookalikes", "radicals"]]


@pytest.mark.parametrize(
    ("code", "text", "other"),
    [
        ("zh", "媽媽買了魚", True),
        ("zh-TW", "妈妈买了鱼", True),
        ("yue-Hans", "佢哋買咗魚", True),
        ("zh", "妈妈买了鱼", False),
        ("zh", "乾隆的著作", False),
        ("zh", "这条鱼的“魚”是繁体", False),
        ("zh-Hant", "皇后在台北住了三天", False),
        ("zh-Hant", "他看着窗户", False),  # As Hong Kong writes it.
        ("yue", "佢哋买咗鱼", False),
        ("ja", "魚を買う", False),
        ("ko", "韓國의 魚", False),
    ],
)
def test_text_that_is_clearly_in_the_other_chinese_script_is_marked_and_kept(code, text, other):
    assert pairs(["Text"], [text], ("en", code))["tgt", "other_script"].row(0) == (text, other)
    assert sentences([text], code)["other_script"].to_list() == [other]


def test_the_other_script_is_converted_only_in_rows_that_ask():
    texts, asked = ["媽媽看著魚", "媽媽看著魚", "妈妈"], [True, None, True]
    expected = [("妈妈看着鱼", ["script"], False), ("媽媽看著魚", [], True), ("妈妈", [], False)]
    found = pairs(texts, ["Text"] * 3, ("zh", "en"), convert_script=asked)
    assert found["src", "repairs", "other_script"].rows() == expected
    found = sentences(texts, "zh", convert_script=asked)
    assert found["text", "repairs", "other_script"].rows() == expected


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("zh", ["头发很长", "头发很长"]),
        ("zh-Hant", ["頭髮很長"] * 2),
        ("yue", ["头发很长", "頭髮很長"]),
    ],
)
def test_the_script_view_writes_chinese_in_its_languages_own_script(code, expected):
    texts = pl.Series(["头发很长", "頭髮很長"])
    assert changed(texts, language(code), ["script"], Learned()).to_list() == expected
