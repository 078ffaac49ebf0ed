"""Text, tables and compression. The samples are model-written."""

import bz2
import csv
import gzip
import io
import json
import lzma

import openpyxl
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bitextile import formats
from bitextile.errors import InputError
from bitextile.formats.rows import ReadOptions
from bitextile.text.languages import language

ZH, EN = ["今天下雨。", "谢谢你。"], ["It rains today.", "Thank you."]
PAIRS = list(zip(ZH, EN, strict=True))
BODY = "今天下雨。\tIt rains today.\n谢谢你。\tThank you.\n"
PACK = {
    "gz": gzip.compress,
    "xz": lzma.compress,
    "bz2": bz2.compress,
    "zst": lambda data: pa.compress(data, "zstd", asbytes=True),
}


def rows(*paths, langs="zh en", **options):
    found = formats.read(paths, [language(code) for code in langs.split()], ReadOptions(**options))
    return pl.concat(found).rows()


def texts(*paths, **options):
    found = rows(*paths, **options)
    assert not any(row[-1] for row in found)
    return [row[1:-1] for row in found]


@pytest.fixture
def file(tmp_path):
    def make(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return make


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for title, table in sheets.items():
        sheet = book.create_sheet(title)
        for row in table:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize("inside", ["\r", "\u2028", "\x85", "\f"])
def test_only_a_line_feed_ends_a_line_of_aligned_files(file, inside):
    found = texts(file("a.zh", f"一{inside}二\n三\n"), file("a.en", "one two\nthree"))
    assert found == [(f"一{inside}二", "one two"), ("三", "three")]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("name", ["a.tsv", "a.CSV", "a.txt"])
def test_line_ends_and_a_bom_change_nothing(file, name, end):
    assert texts(file(name, "\ufeff" + BODY.replace("\n", end))) == PAIRS


def test_lines_are_whole_and_numbered_across_blocks(file, monkeypatch):
    monkeypatch.setattr("bitextile.formats.lines._BLOCK", 4)
    found = rows(file("a.txt", "a\r\n\r\nlong line\r\nend"), langs="")
    assert [row[:2] for row in found] == [(1, "a"), (2, ""), (3, "long line"), (4, "end")]


@pytest.mark.parametrize(("other", "count"), [("a\nb\n", 2), ("", 0)])
def test_aligned_files_of_different_lengths_are_refused_with_both_counts(file, other, count):
    with pytest.raises(InputError, match=rf"has 3 lines and .* has {count},"):
        rows(file("a.zh", "一\n二\n三\n"), file("a.en", other))


def test_a_blank_line_on_one_side_shifts_nothing(file):
    assert texts(file("a.zh", "\n二\n"), file("a.en", "one\ntwo\n")) == [("", "one"), ("二", "two")]


def test_aligned_tables_that_skip_different_rows_are_refused(file):
    with pytest.raises(InputError, match="different lines"):
        rows(file("a.tsv", "一\n\n三\n四\n"), file("b.tsv", "one\ntwo\n\nfour\n"))


@pytest.mark.parametrize(
    "pairs",
    [
        [('"Open', "一"), ("next", "二"), ("last", "三")],
        [('"Open', "一"), ('closed"', "二")],
        [('"Quoted"', '"引用"'), ("plain", "二")],
    ],
)
def test_quotes_in_a_tsv_are_text(file, pairs):
    assert texts(file("a.tsv", "".join(f"{a}\t{b}\n" for a, b in pairs))) == pairs


@pytest.mark.parametrize(
    ("cell", "quoting"),
    [('Say "hi"', csv.QUOTE_MINIMAL), ("a\nb", 0), ("a\tb", 0), ("plain", csv.QUOTE_ALL)],
)
def test_a_tsv_saved_with_quoted_cells_is_unquoted(file, cell, quoting):
    saved, pairs = io.StringIO(), [*PAIRS, ("好", cell)]
    csv.writer(saved, "excel-tab", quoting=quoting).writerows(pairs)
    assert texts(file("a.tsv", saved.getvalue())) == pairs


def test_quoting_can_be_declared(file):
    assert texts(file("a.tsv", '"一"\tone\n'), quoted=True) == [("一", "one")]


@pytest.mark.parametrize("extra", ["", "\t", "\t0.9"])
def test_extra_columns_are_tolerated_and_a_stray_tab_is_rejected(file, extra):
    lines = [f"{line}{extra}" for line in ("一\tone", "二\t二\ttwo", "三\tthree")]
    assert rows(file("a.tsv", "\n".join(lines))) == [
        (1, "一", "one", False),
        (2, lines[1], None, True),
        (3, "三", "three", False),
    ]


def test_a_row_that_lost_a_cell_is_not_shifted(file):
    found = rows(file("a.tsv", "id\tzh\ten\tnote\n1\t一\tone\tx\n二\ttwo\ty\n"))
    assert found == [(2, "一", "one", False), (3, "二\ttwo\ty", None, True)]


@pytest.mark.parametrize("first", ["No\tNein", "is\tist", "it\tes", "Yes.\tJa.", "German\tDeutsch"])
def test_a_first_pair_that_looks_like_codes_is_a_pair(file, first):
    assert texts(file("a.tsv", f"{first}\nYes\tJa\n"), langs="en de")[0] == tuple(first.split())


@pytest.mark.parametrize(
    "header",
    [
        "zh\ten",
        "zho_Hans\teng_Latn",
        "Chinese (Simplified)\tENGLISH ",
        "汉语\t英文",
        "text_zh\tTarget (en-US)",
        "src\ttgt",
        "Source\tTarget",
    ],
)
def test_a_header_is_known_in_any_spelling(file, header):
    assert texts(file("a.tsv", f"{header}\n{BODY}")) == PAIRS


@pytest.mark.parametrize("name", ["藏文", "藏语", "Tibetan", "བོད་སྐད་", "བོད་ཡིག", "bod"])
def test_one_language_is_taken_from_its_column(file, name):
    assert texts(file("a.csv", f"中文,{name}\n水,ཆུ\n"), langs="bo") == [("ཆུ",)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.tsv", f"fr\ten\n{BODY}"),
        ("a.tsv", f"sentence1\tsentence2\n{BODY}"),
        ("a.tsv", f"Chinese\tEnglsh\n{BODY}"),
        ("a.tsv", "1\t一\tone\n2\t二\ttwo\n"),
        ("a.tsv", f"{BODY * 2}en\tzh\n"),
        ("a.csv", "left,right\n一,one\n"),
        ("a.csv", "zh,en-US,en-GB\n色,color,colour\n"),
        ("a.jsonl", '{"a": "一", "b": "one"}\n'),
    ],
)
def test_doubt_about_columns_is_refused(file, name, content):
    with pytest.raises(InputError, match=rf"(?s){name}.*`columns`"):
        rows(file(name, content))


@pytest.mark.parametrize("columns", [("right", "left"), ("3", "2"), (3, "left")])
def test_columns_are_given_by_name_or_number(file, columns):
    path = file("a.jsonl", '{"n": 1, "left": "one", "right": "一"}\n')
    assert texts(path, columns=columns) == [("一", "one")]


def test_a_header_is_no_pair_when_columns_are_numbered_or_it_repeats(file):
    assert texts(file("a.tsv", f"zh\ten\n{BODY}"), columns=(1, 2)) == PAIRS
    assert rows(file("a.tsv", f"text_a\ttext_b\n{BODY}"), columns=(1, 2))[0][-1]
    assert rows(file("a.tsv", f"zh\ten\n{BODY}" * 2))[2] == (4, "zh\ten", None, True)


@pytest.mark.parametrize("separator", ",;\t|")
def test_an_untidy_csv_reads_as_the_clean_one(file, separator):
    content = '\ufeffMy corpus\n\nNo.#English#中文\n##\n1#"Yes, ""now""\nplease"#好\n2#No#不\n\n'
    assert rows(file("a.csv", content.replace("#", separator))) == [
        (5, "好", 'Yes, "now"\nplease', False),
        (7, "不", "No", False),
    ]


@pytest.mark.parametrize("last", ["three", '"three"', 'three"'])
def test_an_open_quote_in_a_csv_spoils_one_row(file, last):
    found = rows(file("a.csv", f'zh,en\n"一,one\n二,two\n三,{last}\n'))
    assert found[:2] == [(2, '"一,one', None, True), (3, "二", "two", False)]
    assert len(found) == 3


def test_an_untidy_sheet_reads_as_the_clean_one(tmp_path):
    table = [
        ["My corpus"],
        [],
        [None, "English", "中文"],
        [None, "a\nb", 2024],
        [],
        [1, "#N/A", "无"],
    ]
    path = workbook(tmp_path / "a.xlsx", notes=[["Read me"]], data=table)
    assert rows(path) == [(4, "2024", "a\nb", False), (6, "无", "", False)]


def test_one_of_several_sheets_must_be_named(tmp_path):
    path = workbook(tmp_path / "a.xlsx", a=[["zh", "en"], PAIRS[0]], b=[["zh", "en"], PAIRS[1]])
    assert texts(path, sheet="b") == PAIRS[1:]
    with pytest.raises(InputError, match="`sheet`"):
        rows(path)


def test_bad_json_lines_are_rejected_and_the_rest_read(file):
    lines = ['{"zh": "一\u2028", "en": 1}', "", "{oops", '{"zh": ["二"]}', '{"en": "three"}', "[]"]
    assert rows(file("a.jsonl", "\n".join(lines))) == [
        (1, "一\u2028", "1", False),
        (3, "{oops", None, True),
        (4, lines[3], None, True),
        (5, None, "three", False),
        (6, "[]", None, True),
    ]


@pytest.mark.parametrize(("name", "method"), [("a.jsonl", "ndjson"), ("a.parquet", "parquet")])
def test_hugging_face_translations_are_read(tmp_path, name, method):
    frame = pl.DataFrame({"id": [1, 2], "translation": [{"en": b, "zh": a} for a, b in PAIRS]})
    getattr(frame, f"write_{method}")(tmp_path / name)
    assert texts(tmp_path / name) == PAIRS


@pytest.mark.parametrize("name", ["a.jsonl", "a.jsonl.gz", "a.jsonl.zst", "a.parquet"])
def test_our_own_output_reads_back_in_either_order(tmp_path, name):
    frame = pl.DataFrame(
        {"src": ZH, "tgt": EN, "src_lang": "cmn", "tgt_lang": "en", "source": "a:1"}
    )
    with formats.writer(tmp_path / name, ()) as write:
        write(frame)
    assert texts(tmp_path / name) == PAIRS
    assert texts(tmp_path / name, langs="en zh") == list(zip(EN, ZH, strict=True))
    assert texts(tmp_path / name, langs="en") == [(text,) for text in EN]
    assert [row[-1] for row in rows(tmp_path / name, langs="zh bo")] == [True, True]


TEXT = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0\r"), max_size=12)


@given(
    st.lists(st.tuples(TEXT.map("甲{}".format), TEXT.map("x:{}".format)), min_size=1, max_size=5)
)
def test_any_text_survives_a_round_trip(tmp_path_factory, pairs):
    folder = tmp_path_factory.mktemp("trip")
    with formats.writer(folder / "a.jsonl", ()) as write:
        write(pl.DataFrame(pairs, ["src", "tgt"], orient="row"))
    with (folder / "a.csv").open("w", encoding="utf-8", newline="") as saved:
        csv.writer(saved).writerows([("zh", "en"), *pairs])
    lines = (folder / "a.jsonl").read_text("utf-8").splitlines()
    assert [tuple(json.loads(line).values()) for line in lines] == pairs
    assert texts(folder / "a.jsonl") == texts(folder / "a.csv") == pairs


@pytest.mark.parametrize(("encoding", "line"), [("gb18030", 2), ("utf-16", 1), ("utf-16-le", 1)])
def test_another_encoding_is_refused_until_it_is_named(file, encoding, line):
    path = file("a.tsv", f"zh\ten\n{BODY}".encode(encoding))
    with pytest.raises(InputError, match=rf"(?s)a.tsv, line {line},.*`encoding`"):
        rows(path)
    assert texts(path, encoding=encoding) == PAIRS


@pytest.mark.parametrize("codec", PACK)
def test_compressed_files_are_read_whole_or_refused(file, codec):
    pack = PACK[codec]
    assert texts(file(f"a.tsv.{codec}", pack(BODY.encode()) * 2)) == PAIRS * 2
    assert texts(file(f"a.zh.{codec}", pack("一\n".encode())), file("a.en", "one")) == [
        ("一", "one")
    ]
    with pytest.raises(InputError, match="cannot be read"):
        rows(file(f"a.tsv.{codec}", pack(BODY.encode())[:-9]))


def test_the_limits_are_refused(file):
    with pytest.raises(InputError, match=r"line 2, .* 1,000,000 characters"):
        rows(file("a.txt", "a\n" + "b" * 1_000_001), langs="en")
    with pytest.raises(InputError, match="200 times"):
        rows(file("a.gz", gzip.compress((b"a" * 9999 + b"\n") * 4000)), langs="en")


@pytest.mark.parametrize(
    "kind", ["txt", "tsv", "csv", "jsonl", "xlsx", "parquet", "tmx", "po", "gz"]
)
def test_an_empty_file_has_no_rows(file, kind):
    assert rows(file(f"a.{kind}", "")) == []


@pytest.mark.parametrize(
    "kind",
    ["pdf", "XLS", "json", "tar.gz", "xlsx.gz", "xlsx", "parquet", "docx", "tmx", "jsonl", "zst"],
)
def test_a_file_that_cannot_be_read_is_refused_by_name(file, kind):
    with pytest.raises(InputError, match=f"a.{kind}"):
        rows(file(f"a.{kind}", "not what it claims"), langs="en")


def test_a_last_line_without_an_end_counts_like_any_other(file):
    assert texts(file("a.tsv", "Title\n一\tone")) == [("Title", None), ("一", "one")]
