import polars as pl
import pytest

from bitextile.tasks.rules.registry import TEXT_RULES, Thresholds
from bitextile.text.cleaning import clean
from bitextile.text.languages import language

TEXTS = {
    "zh": ("gbk", "我们明年要在山下建一所新的学校，大家都很高兴。"),
    "zh-Hant": ("cp950", "我們明年要在山下建一所新的學校，大家都很高興。"),
    "ja": ("cp932", "来年は山のふもとに新しい学校を建てることになりました。"),
    "ko": ("cp949", "우리는 내년에 산 아래에 새 학교를 세우기로 했습니다."),
}


def is_mojibake(text, code):
    lang = language(code)
    texts = clean(pl.Series([text]), lang).to_frame("text")
    return texts.select(TEXT_RULES["mojibake"](pl.col("text"), lang, Thresholds())).item()


@pytest.mark.parametrize(
    ("code", "wrong"),
    [
        *[(code, wrong) for code in TEXTS for wrong in ("gbk", "cp950", "cp932", "cp1252")],
        # Japanese that has become Hangul is left to the rule on scripts.
        *[(code, "cp949") for code in ("zh", "zh-Hant", "ko")],
    ],
)
def test_misread_utf8_is_found_though_bytes_were_dropped(code, wrong):
    assert is_mojibake(TEXTS[code][1].encode().decode(wrong, "ignore"), code)


@pytest.mark.parametrize("wrong", ["gb18030", "cp932", "cp949", "cp1252"])
@pytest.mark.parametrize("code", TEXTS)
def test_a_legacy_encoding_is_found_only_when_read_as_another(code, wrong):
    right, text = TEXTS[code]
    read = text.encode(right).decode(wrong, "ignore")
    assert is_mojibake(read, code) == (read != text)


def test_a_misread_phrase_is_found_inside_a_good_sentence():
    phrase = "图书管理系统".encode().decode("gbk", "ignore")
    assert is_mojibake(f"我们明年要使用新的{phrase}，大家都很高兴。", "zh")


def test_a_curly_quote_read_as_gbk_is_found_in_english():
    assert is_mojibake("It’s a school.".encode().decode("gbk"), "en")


@pytest.mark.parametrize(
    ("code", "text"),
    [
        *[(code, text) for code, (_, text) in TEXTS.items()],
        ("zh-Hant", "唵嘛呢叭咪吽"),
        ("zh-Hant", "唵 缽囉末鄰陀寧 娑婆訶"),
        ("zh", "魑魅魍魉，饕餮貔貅。"),
        ("zh", "氢氦锂铍硼，碳氮氧氟氖。"),
        ("zh-Hant", "鑭鈰鐠釹鉕釤銪釓鋱鏑鈥鉺"),
        ("yue", "佢哋攞咗啲嘢嚟，瞓喺嗰度。"),
        ("ko", "大韓民國 憲法 第一條를 暗誦했다."),
        ("ko", "똠얌꿍 쌰ㅋㅋ"),
        ("ja", "薔薇と檸檬、憂鬱な麒麟。"),
        ("ja", "ｺﾝﾋﾟｭｰﾀｰを買った。"),
        ("fr", "«Été», «ça», «là» : ¼ ½ ¾."),
        ("es", "¿Qué? ¡Sí! ¿Él? ¡Ah!"),
    ],
)
def test_rare_characters_alone_are_not_mojibake(code, text):
    assert not is_mojibake(text, code)
