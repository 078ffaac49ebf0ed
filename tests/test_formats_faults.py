"""Damaged and outsized files that fuzzing has shown to matter. The samples are model-written."""

import json
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from test_formats import rows, texts
from test_fuzz import SAVE, sheet, unzipped, valid, zipped

from bitextile.errors import InputError
from bitextile.formats import batches


def edited(old, new):
    members = unzipped(sheet([("MARK", "x")]))
    assert any(old in content for content in members.values())
    return zipped({name: content.replace(old, new) for name, content in members.items()})


@pytest.mark.parametrize("old", ["下雨", "备注"])
def test_parquet_text_or_names_that_are_not_utf_8_are_refused(tmp_path, old):
    path = tmp_path / "a.parquet"
    pq.write_table(pa.table({"zh": ["下雨"], "备注": [1]}), path, compression="none")
    path.write_bytes(path.read_bytes().replace(old.encode(), b"\xff" * 6))
    with pytest.raises(InputError, match=r"a.parquet cannot be read"):
        rows(path, langs="zh")


def test_a_repeated_parquet_value_counts_each_time_towards_the_limit(tmp_path):
    repeated = pa.DictionaryArray.from_arrays([0] * 4000, ["a" * 10_000])
    pq.write_table(pa.table({"en": repeated}), tmp_path / "a.parquet", store_schema=False)
    with pytest.raises(InputError, match="200 times"):
        rows(tmp_path / "a.parquet", langs="en")


@pytest.mark.parametrize("kind", ["html", "tmx", "xlf", "docx"])
def test_markup_is_limited_for_each_row_and_not_for_the_file(tmp_path, monkeypatch, kind):
    monkeypatch.setattr("bitextile.formats.limits.MAX_MARKUP", 40_000)
    monkeypatch.setattr("bitextile.formats.lines._BLOCK", 10_000)
    path = tmp_path / f"a.{kind}"
    save = path.write_bytes if kind == "docx" else path.write_text
    save(SAVE[kind]([("a" * 1000, "x")] * 200))
    assert len(rows(path, langs="zh")) == 200
    save(SAVE[kind]([("a" * 200_000, "x")]))
    with pytest.raises(InputError, match="in one segment or paragraph"):
        rows(path, langs="zh")


def test_a_segment_too_long_for_the_xml_parser_is_not_called_ill_formed(tmp_path):
    (tmp_path / "a.tmx").write_text(SAVE["tmx"]([("a" * 11_000_000, "x")]))
    with pytest.raises(InputError, match="1,000,000 characters"):
        rows(tmp_path / "a.tmx")


def test_a_po_entry_is_refused_before_its_end_is_read(tmp_path):
    lines = f'"{"a" * 9999}"\n' * 1300
    (tmp_path / "a.po").write_text(f'msgid "a"\nmsgstr ""\n{lines}\0')
    with pytest.raises(InputError, match=r"line 1, .*1,000,000 characters"):
        rows(tmp_path / "a.po")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b'<row r="2"', b'<row r="99999999999"', "at most 1,048,576 rows"),
        (b"MARK", b"a" * 1_000_001, r"line 2, .*1,000,000 characters"),
    ],
    ids=["row", "cell"],
)
def test_a_sheet_past_a_limit_is_refused(tmp_path, old, new, message):
    (tmp_path / "a.xlsx").write_bytes(edited(old, new))
    with pytest.raises(InputError, match=message):
        rows(tmp_path / "a.xlsx")


def test_escapes_in_a_cell_are_utf_16(tmp_path):
    (tmp_path / "a.xlsx").write_bytes(edited(b"MARK", b"_xD83D__xDE00_ _xD83D_"))
    assert texts(tmp_path / "a.xlsx") == [("😀 \ufffd", "x")]


@pytest.mark.parametrize("name", ["a.xlsx", "a.docx"])
@pytest.mark.parametrize(("key", "value"), [("flag_bits", 1), ("compress_type", 9)])
def test_an_encrypted_or_oddly_packed_member_is_refused(tmp_path, name, key, value):
    with zipfile.ZipFile(tmp_path / name, "w") as archive:
        for member, content in unzipped(valid(name)).items():
            archive.writestr(member, content)
            setattr(archive.getinfo(member), key, value)
    with pytest.raises(InputError, match=f"{name} cannot be read"):
        rows(tmp_path / name, langs="zh")


def test_a_row_wider_than_any_sheet_is_not_searched_for_a_header(tmp_path, monkeypatch):
    monkeypatch.setattr("bitextile.formats.columns.find", None)
    (tmp_path / "a.tsv").write_text("Ja.\tYes.\t" * 10_000)
    assert texts(tmp_path / "a.tsv", langs="de en") == [("Ja.", "Yes.")]


@pytest.mark.parametrize("name", ["deep.json", "missing.json", "missing.xlf"])
def test_a_batch_that_is_missing_or_nested_too_deeply_is_refused(tmp_path, name):
    (tmp_path / "deep.json").write_text("[" * 100_000)
    with pytest.raises(InputError, match=name):
        batches.read(tmp_path / name)


def test_half_a_character_in_a_batch_is_replaced(tmp_path):
    (tmp_path / "a.json").write_text(json.dumps([{"item": "a", "translation": "ok\ud83d"}]))
    assert batches.read(tmp_path / "a.json")[0].text == "ok\ufffd"
