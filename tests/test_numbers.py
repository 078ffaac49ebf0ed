import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bitextile.text.languages import language
from bitextile.text.numbers import conflicting


def conflict(langs, a, b):
    src, tgt = map(language, langs.split())
    one = conflicting(pl.Series([a]), pl.Series([b]), (src, tgt)).item()
    assert conflicting(pl.Series([b]), pl.Series([a]), (tgt, src)).item() == one
    return one


@pytest.mark.parametrize(
    ("langs", "a", "b"),
    [
        *[("en de", "2,000", other) for other in ("2.000", "2 000", "2000", "2'000")],
        ("en de", "at 10:00", "um 10.00 Uhr"),
        ("en de", "at 3 p.m.", "um 15 Uhr"),
        ("en fr", "at 3:30", "à 15h30"),
        ("en de", "06", "6"),
        ("en de", "1,234.5", "1.234,5"),
        ("en hi", "1,200,000", "12,00,000"),
        ("zh de", "2024年3月5日", "am 05.03.2024"),
        *[("en zh", "in 2024", other) for other in ("二〇二四年", "２０２４年")],
        ("bo zh", "ལོ་༢༠༢༤", "2024年"),
        ("mn-Mong zh", "᠒᠐᠒᠔", "二〇二四年"),
        ("fa en", "۲۰۲۴", "2024"),
        ("zh en", "3万", "30,000"),
        ("zh en", "3万5千人", "35,000 people"),
        ("zh en", "三万五千人", "35,000 people"),
        ("zh en", "一百零五人", "105 people"),
        ("zh en", "3万5人报名", "30,005 people"),
        ("ja en", "1億2000万円", "120m yen"),
        ("ko en", "1.2억", "120 million"),
        ("ko zh", "1억 2천만 명", "1.2亿人"),
        ("zh de", "1.2亿", "120 Millionen"),
        ("zh bo", "35万", "ཁྲི་༣༥"),
        ("bo ug", "ཁྲི་35", "350 مىڭ"),
        ("zh ug", "569万", "5 مىليون 690 مىڭ"),
        ("zh en", "550多万人", "over 5.5 million people"),
        ("en de", "2 to 4 inches of rain", "5 bis 10 Zentimeter Regen"),
        ("zh en", "5月", "May"),
        ("zh en", "3", "three"),
        ("zh en", "5月来了三个人", "3 people came in May"),
        ("zh en", "20世纪80年代", "the 1980s"),
        ("zh en", "在2018年，500人", "In 2018 500 people"),
    ],
)
def test_numbers_that_agree(langs, a, b):
    assert not conflict(langs, a, b)


@pytest.mark.parametrize(
    ("langs", "a", "b"),
    [
        ("en zh", "15 people died", "51人死亡"),
        ("en zh", "15 people died in 2020", "2020年51人死亡"),
        ("en zh", "51 people died", "十五人死亡"),
        ("en zh", "in 2024", "二〇二三年"),
        ("en zh", "3 million", "3万"),
        ("en zh", "3,000", "3万"),
        ("en zh", "5 miles", "50英里"),
        ("en de", "15", "150"),
        ("en de", "1.5 kg", "5,1 kg"),
        ("en ko", "12 million", "1.2억"),
        ("bo zh", "ལོ་༢༠༢༤", "2025年"),
    ],
)
def test_numbers_that_conflict(langs, a, b):
    assert conflict(langs, a, b)


@given(st.integers(1, 10**12))
def test_a_number_equals_itself_in_any_notation_and_not_the_next(number):
    high, low = divmod(number, 10_000)
    chinese = f"{high}万{low or ''}" if high else str(low)
    tibetan = str(number).translate({48 + digit: 0xF20 + digit for digit in range(10)})
    assert not conflict("zh en", chinese, f"{number:,}")
    assert not conflict("bo de", tibetan, f"{number:,}".replace(",", "."))
    assert conflict("zh en", chinese, f"{number + 1:,}")


@given(
    *[st.text("0159 .,:/万亿十〇三mkpİ༣𝟗²만", max_size=60)] * 2, st.sampled_from(["zh en", "ko bo"])
)
def test_any_text_can_be_compared_and_agrees_with_itself(a, b, langs):
    assert conflict(langs, a, b) in (True, False)
    assert not conflict("zh yue", a, a)


def test_a_line_of_a_million_digits_can_be_compared():
    assert conflict("de fr", "9" * 999_999, "8" * 999_999)
    assert conflict("bo zh", "ཁྲི" + "9" * 999_997, "7")


def test_thousands_of_numbers_are_not_compared_each_with_each():
    # Each with each would take minutes.
    numbers = range(1, 50_000, 10)
    a, b = (" und ".join(f"{number}{zeros}" for number in numbers) for zeros in ("", "00000"))
    assert not conflict("de fr", a, b)
