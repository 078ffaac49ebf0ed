import polars as pl
import pytest
from support import ANSWERS, write

import bitextile

ZH, EN = "他们在河边建了一所新学校。", "They built a new school by the river."


def reasons(src, tgt, langs="zh en", **rules):
    pairs = pl.DataFrame({"src": [src], "tgt": [tgt]})
    rows = pl.concat(bitextile.filter(pairs, langs.split(), rules_only=True, rules=rules))
    return rows["reasons"].item().to_list()


@pytest.mark.parametrize("code", ["bo", "ko", "en"])
def test_the_examples_translations_all_pass(code):
    assert bitextile.filter(ANSWERS["zh", code], ("zh", code), rules_only=True).rejected.is_empty()


@pytest.mark.parametrize(
    ("src", "tgt", "langs"),
    [
        ("是的。", "Yes.", "zh en"),
        ("好", "That would be fine.", "zh en"),
        ("国立大学", "National University", "zh en"),
        ("我哋今日去飲茶。", "我们今天去喝茶。", "yue zh"),
        ("我們的學校很大。", "我们的学校很大。", "zh-Hant zh"),
        ("新学校建在河边。", "སློབ་གྲྭ་གསར་པ་དེ་གཙང་པོའི་འགྲམ་དུ་བསྐྲུན་པ་རེད།", "zh bo"),
        ("ᠪᠢ ᠰᠤᠷᠭᠠᠭᠤᠯᠢ\u202fᠳᠤ ᠶᠠᠪᠤᠨ\u180eᠠ᠃", "我去学校。", "mn-Mong zh"),
        (
            "他买了 Microsoft Office Professional。",
            "He bought Microsoft Office Professional.",
            "zh en",
        ),
        ("영화 <Parasite>를 보았다.", "I saw the film Parasite.", "ko en"),
        (
            "详情请见我们的网站 www.example.org。",
            "See our site www.example.org for details.",
            "zh en",
        ),
        (
            "已删除 {count} 个文件中的 {n} 个，共 $5。",
            "Deleted {n} of {count} files for $5.",
            "zh en",
        ),
        ("哈哈哈哈，太好了。", "Ha ha ha ha, wonderful.", "zh en"),
        ("收入为13000000000元（2019-2020）。", "Income was 13000000000 yuan (2019-2020).", "zh en"),
        ("Não há maçã em São Paulo.", "Il n'y a pas de pomme à São Paulo.", "pt fr"),
    ],
)
def test_good_pairs_are_kept(src, tgt, langs):
    assert reasons(src, tgt, langs) == []


@pytest.mark.parametrize(
    ("src", "tgt", "langs", "reason"),
    [
        (ZH, "", "zh en", "empty"),
        ("* * *", "---", "zh en", "empty"),
        (ZH * 60, EN * 60, "zh en", "length"),
        (ZH * 3, "A school.", "zh en", "length_ratio"),
        (EN, EN.upper(), "en de", "copy"),
        (ZH, "Они построили новую школу у реки.", "zh en", "script"),
        (ZH, "Sie haben am Fluss eine neue Schule für die Kinder gebaut.", "zh en", "language"),
        ("彼らは川のそばに新しい学校を建てました。", EN, "zh en", "language"),
        (ZH, f"<p>{EN}</p>", "zh en", "markup"),
        (ZH, "They built&nbsp;a new school by the river.", "zh en", "markup"),
        ("见 https://example.org/a/b?c=d", "See https://example.org/a/b?c=d", "zh en", "url"),
        ("如果 (a == b) { run(); }", "if (a == b) { run(); }", "zh en", "code"),
        ("请写信给 info@example.org。", "Please write to info@example.org.", "zh en", "email"),
        ("请拨打 +1 202 555 0143。", "Please call +1 202 555 0143.", "zh en", "phone"),
        ("电话是13800138001。", "The number is 13800138001.", "zh en", "phone"),
        (ZH, "They built a school a school a school a school a school.", "zh en", "repetition"),
        ("他们建了学校学校学校学校学校学校。", EN, "zh en", "repetition"),
        (ZH, "They built a cafÃ© by the river.", "zh en", "mojibake"),
        (ZH.encode().decode("cp1252", "ignore"), EN, "zh en", "mojibake"),
        (ZH.encode().decode("gbk", "replace"), EN, "zh en", "mojibake"),
        (ZH * 2, "They built a new school by the", "zh en", "terminal_punctuation"),
        ("\ue2c1\ue26d\ue281 \ue2f1\ue291\ue2b5", "我去学校。", "mn-Mong zh", "private_use"),
        ("nga slob grwa la 'gro gi yin", "我要去学校。", "bo zh", "wylie"),
        ("Men bügün mektepke barimen.", "我今天去学校。", "ug zh", "latin_uyghur"),
    ],
)
def test_a_fault_is_named(src, tgt, langs, reason):
    assert reason in reasons(src, tgt, langs)


def test_english_on_the_tibetan_side_is_not_called_wylie():
    assert "wylie" not in reasons(EN, ZH, "bo zh")


def test_a_pair_carries_all_its_reasons():
    assert set(reasons("15人死亡。", "<b>51</b> people died.")) == {"numbers", "markup"}


def test_a_rule_can_be_tuned_or_turned_off_for_one_language_pair():
    pair = ZH * 3, "They built a school."
    assert reasons(*pair) == ["length_ratio"]
    assert reasons(*pair, max_length_ratio=5) == reasons(*pair, off=["length_ratio"]) == []
    assert reasons(*pair, pair={"eng-zh-CN": {"max_length_ratio": 5}}) == []
    assert reasons(*pair, pair={"zh-bo": {"off": ["length_ratio"]}}) == ["length_ratio"]
    with pytest.raises(bitextile.InputError, match="`off` names lenght"):
        reasons(*pair, off=["lenght"])


def test_of_near_duplicates_one_is_kept_and_never_a_faulty_one():
    pairs = pl.DataFrame({"src": [ZH] * 4, "tgt": [f"{EN}?????", EN, EN.lower(), EN]})
    kept, rejected = bitextile.filter(pairs, ("zh", "en"), rules_only=True)
    assert kept["source"].to_list() == ["pairs:2"]
    assert rejected["reasons"].to_list() == [["mojibake"], ["near_duplicate"], ["duplicate"]]
    repeats = bitextile.filter(pairs, ("zh", "en"), rules_only=True, rules={"off": ["duplicate"]})
    assert repeats.kept["source"].to_list() == ["pairs:2", "pairs:4"]


def test_a_users_function_is_a_rule(cli, tmp_path):
    rule = "def rivers(src, tgt, options):", "    return pl.col('tgt').str.contains('river')"
    write(tmp_path / "own" / "mine.py", "import polars as pl", *rule)
    write(tmp_path / "own" / "options.toml", "[rules]", 'custom = ["mine.py:rivers"]')
    write(tmp_path / "in.tsv", f"{ZH}\t{EN}")
    command = [
        "filter",
        "in.tsv",
        "--langs",
        "zh",
        "en",
        "--rules-only",
        "-o",
        "out.tsv",
        "--config",
        "own/options.toml",
    ]
    assert "Rejected 1: rivers 1." in cli(*command)[2]
    write(tmp_path / "own" / "mine.py", "def rivers(src, tgt, options): return 1 / 0")
    status, _, errors = cli(*command)
    assert (status, "mine.py:rivers failed: ZeroDivisionError" in errors) == (2, True)


def test_a_decimal_point_or_a_minus_tells_pairs_apart():
    numbers = "15", "1.5", "-15"
    pairs = pl.DataFrame(
        [(f"温度是 {n} 度。", f"It is {n} degrees.") for n in numbers], orient="row"
    )
    assert len(bitextile.filter(pairs, ("zh", "en"), rules_only=True).kept) == 3


def test_technical_prose_is_neither_code_nor_a_foreign_script():
    assert (
        reasons(
            "把它加到 smtpd_milters 和 non_smtpd_milters 里面。",
            "Add it to smtpd_milters and non_smtpd_milters.",
        )
        == []
    )
    path = "/etc/apache2/sites-available/www.example.org.conf"
    assert reasons(f"{path} 文件", f"The {path} file") == []


def test_a_tibetan_title_ends_in_a_shad_where_others_have_no_mark():
    title = "རྒྱལ་ཡོངས་སློབ་གྲྭ་ཆུང་བའི་དགེ་རྒན་གྱི་ལོ་འཁོར་ཚོགས་འདུ་ཆེན་མོ།"
    assert reasons("全国小学教师年会", title, "zh bo") == []
    assert reasons(ZH * 2, "ཁོ་ཚོས་གཙང་པོའི་འགྲམ་དུ་སློབ་གྲྭ་གསར་པ་", "zh bo") == ["terminal_punctuation"]


def test_classical_tibetan_may_be_terser_than_news_but_no_wordier():
    english = "Then the monk asked the teacher why it is that all beings must suffer."
    assert reasons("དགེ་སློང་གིས་སྡུག་བསྔལ་ཅི་ཞེས་ཞུས།"[:24] + "།", english, "bo en") == []
    assert reasons("དགེ་སློང་གིས་སྡུག་བསྔལ་ཅི་ཞེས་ཞུས། " * 3, "The monk asked him why.", "bo en") == [
        "length_ratio"
    ]


def test_figures_and_what_they_count_are_no_evidence_of_a_language():
    french = "En 2021, le musée a reçu 2,7 millions d’euros (2020 : 1,2 million d’euros)."
    english = "In 2021 the museum received EUR 2.7 million (2020: EUR 1.2 million)."
    assert reasons(english, french, "en fr") == []
    assert "language" in reasons(french, english, "en fr")


def test_placeholders_in_braces_are_not_code():
    assert reasons("{{user}} 付了 {price:.2f}。", "{{user}} paid {price:.2f}.") == []
