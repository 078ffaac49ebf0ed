import pytest

from bitextile import InputError
from bitextile.text.languages import Traits, canonical, language

# The languages in the appendix of LaBSE's paper.
LABSE = """af am ar as az be bg bn bo bs ca ceb co cs cy da de el en eo es et eu fa fi fr fy ga gd gl
gu ha haw he hi hmn hr ht hu hy id ig is it ja jv ka kk km kn ko ku ky la lb lo lt lv mg mi mk ml mn
mr ms mt my ne nl no ny or pa pl pt ro ru rw si sk sl sm sn so sq sr st su sv sw ta te tg th tk tl tr
tt ug uk ur uz vi wo xh yi yo zh zu"""


def test_the_table_covers_all_of_labses_languages():
    rows = [language(code) for code in LABSE.split()]
    assert len(rows) == 109
    assert [row.code for row in rows if not (row.group and row.encoded)] == []
    assert len({row.group for row in rows}) == 14


@pytest.mark.parametrize(
    ("code", "tag"),
    [
        *[(code, "zh") for code in ("zho_Hans", "zh-CN", "cmn", "ZH", "chi")],
        *[("zh-TW", "zh-Hant"), ("yue_Hant", "yue"), ("bod_Tibt", "bo"), ("khk_Cyrl", "mn")],
        *[("mn-Mong", "mn-Mong"), ("mvf", "mn-Mong"), ("en-US", "en"), ("nob", "no")],
    ],
)
def test_spellings_of_a_code_are_one_language(code, tag):
    assert (canonical(code), language(code).code) == (tag, code)


@pytest.mark.parametrize("code", ["tibetan", "xx", "", "../zh", "中文"])
def test_what_is_not_a_code_is_refused(code):
    with pytest.raises(InputError, match="not a language code"):
        language(code)


def test_a_language_that_the_table_lacks_has_its_scripts_defaults():
    assert language("chv").letters == r"\p{Cyrillic}"
    assert language("wuu").words == "characters"


def test_a_user_overrides_only_what_they_name():
    tibetan = language("bo", {"bod": Traits(length_factor=2)})
    assert (tibetan.length_factor, tibetan.words) == (2, "syllables")
