"""Rows that are no pair: those with a NUL, and headers. The samples are model-written."""

from random import Random

import pytest
import test_formats
from support import write
from test_formats import rows, texts
from test_fuzz import SAVE

import bitextile
from bitextile.errors import InputError

file = test_formats.file  # A fixture.

PAIRS = [
    ("下雨了。", "It is raining."),
    ("门开着。", "The door is open."),
    ("走吧。", "Let us go."),
]
GERMAN = "The door is open.\tDie Tür ist offen.\nIt is raining.\tEs regnet.\n"


@pytest.mark.parametrize("kind", ["txt", "tsv", "csv", "jsonl"])
def test_a_nul_anywhere_in_a_line_spoils_that_row_alone(file, kind):
    langs, lines = "zh" if kind == "txt" else "zh en", SAVE[kind](PAIRS).splitlines()
    for row in range(3):
        at = len(lines) - 3 + row
        for place in range(len(lines[at]) + 1):
            damaged = [*lines[:at], f"{lines[at][:place]}\0{lines[at][place:]}", *lines[at + 1 :]]
            found = rows(file(f"a.{kind}", "\n".join(damaged) + "\n"), langs=langs)
            assert [own[-1] for own in found] == [n == row for n in range(3)]
            assert [own[1] for own in found if not own[-1]] == [
                pair[0] for n, pair in enumerate(PAIRS) if n != row
            ]


def test_a_nul_spoils_one_po_entry_or_html_paragraph(file):
    for kind, gap in (("po", ""), ("html", "\n")):
        content = SAVE[kind](PAIRS).replace("门开", "门\0开").replace("</p>", f"</p>{gap}")
        found = rows(file(f"a.{kind}", content), langs="zh" if gap else "zh en")
        assert [row[-1] for row in found] == [False, True, False]


def test_aligned_files_stay_paired_after_a_nul(file):
    assert rows(file("a.zh", "一\n二\n三\n"), file("a.en", "one\nt\0\0wo\nthree\n")) == [
        (1, "一", "one", False),
        (2, "二", "t\0\0wo", True),
        (3, "三", "three", False),
    ]


def test_one_sound_line_of_two_is_read(file):
    assert [row[-1] for row in rows(file("a.tsv", "水\twater\n火\tfire\0\n"))] == [False, True]


def test_a_nul_in_the_header_does_not_swap_the_columns(file):
    assert texts(file("a.tsv", "en\tz\0h\nwater\t水\nfire\t火\n"))[0] == ("水", "water")


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "utf-32-le"])
@pytest.mark.parametrize(
    "text",
    ["a", "Hi\nthere\n", "Да\nнет\n", "你好\n", "晚上好\n", "你好上\n", "一", "上山\n下山\n"],
)
def test_even_a_short_utf_16_file_is_refused(file, text, encoding):
    with pytest.raises(InputError, match="`encoding`"):
        rows(file("a.txt", text.encode(encoding)), langs="zh")


def test_random_chinese_in_utf_16_and_random_bytes_are_refused(file):
    random, letters = Random(16), "一上下不三中人他你好天山我在有是。"  # All pass for ASCII.
    for _ in range(200):
        lines = ["".join(random.choices(letters, k=random.randint(1, 6))) for _ in range(3)]
        text = "".join(f"{line}\n" for line in lines[: random.randint(1, 3)])
        binary = bytes(random.choices([0] * 20 + [*range(128)], k=300))
        for content in (text.encode(random.choice(["utf-16-le", "utf-16-be"])), binary):
            with pytest.raises(InputError, match="`encoding`"):
                rows(file("a.txt", content), langs="zh")


@pytest.mark.parametrize(
    "header",
    [
        "Question\tAntwort",
        "FRAGE\tAnswer:",
        "Original\tÜbersetzung",
        "Input\tOutput",
        "질문\t답변",
        "Text 1\tText 2",
        "Input\tErgebnis",
    ],
)
def test_a_header_of_ordinary_words_is_rejected_and_so_is_its_repeat(file, header):
    found = rows(file("a.tsv", f"{header}\n{GERMAN}" * 2), langs="en de")
    assert [row[-1] for row in found] == [True, False, False] * 2
    assert found[0] == (1, header, None, True)


@pytest.mark.parametrize("below", [GERMAN, "Dog\tHund\n"])
@pytest.mark.parametrize(
    "first", ["Question\tFrage", "Yes\tJa", "Output\tAusgabe", "Answer!\tAntworte!"]
)
def test_a_first_pair_of_single_words_is_kept(file, first, below):
    assert texts(file("a.tsv", f"{first}\n{below}"), langs="en de")[0] == tuple(first.split("\t"))


def test_a_glossary_keeps_a_heading_with_a_translation_that_is_not_listed(file):
    assert len(texts(file("a.tsv", "Question\tKysymys\nDog\tKoira\n"), langs="en fi")) == 2


@pytest.mark.parametrize("row", ["d1-{n}\t{0}\t{1}", "news\t{0}\t{1}", "{0}\t{n}\t{1}"])
@pytest.mark.parametrize("count", [1, 3])
def test_ids_are_never_taken_for_a_side(file, row, count):
    content = "".join(row.format(*pair, n=n) + "\n" for n, pair in enumerate(PAIRS[:count]))
    with pytest.raises(InputError, match="`columns`"):
        rows(file("a.tsv", content))


def test_a_tmx_that_repeats_an_xml_id_is_read_unless_it_is_also_cut_short(tmp_path):
    sides = '<tuv xml:lang="zh"><seg>是<ph xml:id="a"/>。</seg></tuv><tuv xml:lang="en"><seg>{}<ph xml:id="a"/></seg></tuv>'
    units = "".join(f"<tu>{sides.format(text)}</tu>" for text in ("Yes.", "Right."))
    file = write(tmp_path / "a.tmx", f"<tmx><body>{units}</body></tmx>")
    assert bitextile.filter(file, ("zh", "en"), rules_only=True).kept["tgt"].to_list() == [
        "Yes.",
        "Right.",
    ]
    with pytest.raises(InputError, match="not well-formed"):
        bitextile.filter(write(file, f"<tmx><body>{units}<tu>"), ("zh", "en"), rules_only=True)
