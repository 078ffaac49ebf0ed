"""Where a row comes from, as columns."""

import shutil
from pathlib import Path

import polars as pl
import pytest
from support import published, write

import bitextile
from bitextile.schemas.provenance import places_from_source


@pytest.mark.parametrize(
    ("source", "places"),
    [
        ("a.tsv:12", ("a.tsv", 12, "a.tsv", 12, None)),
        ("a + b.tsv:3", ("a + b.tsv", 3, "a + b.tsv", 3, None)),
        ("c:2 a.zh:3-4 + c + d.bo:7", ("c:2 a.zh", 3, "c + d.bo", 7, None)),
        (
            "annotator:Li (Na) (b1-2, phrase) + a + b.zh:5",
            ("a + b.zh", 5, "a + b.zh", 5, "Li (Na)"),
        ),
        ("annotator:B (b2-1) + annotator:A (b1-1) + a.zh:5", ("a.zh", 5, "a.zh", 5, "B")),
        ("rounds/1/en-zh, for round 2 + a.zh:1 + b.en:9", ("a.zh", 1, "b.en", 9, None)),
    ],
)
def test_stored_rows_that_have_only_a_source_get_their_places(source, places):
    assert pl.DataFrame({"source": [source]}).select(**places_from_source()).row(0) == places


@pytest.fixture
def back_translated(tmp_path):
    return shutil.copytree(Path(__file__).with_name("stored") / "0.4.0", tmp_path / "work")


def test_a_users_rule_sees_where_a_back_translation_comes_from(back_translated):
    rule = 'def barred(src, tgt, options): return pl.col("tgt_file") == "news.zh"'
    write(back_translated / "own.py", "import polars as pl", rule)
    file = back_translated / "bitextile.toml"
    file.write_text(f'rules.custom = ["own.py:barred"]\n{file.read_text()}')
    assert bitextile.refresh(back_translated).manifest.synthetic["en-zh"].kept == 0
    reasons = published(back_translated, "rejected/en-zh/synthetic-*")["reasons"]
    assert len(reasons) >= 37
    assert reasons.list.count_matches("barred").to_list() == [1] * len(reasons)


def test_a_withdrawn_sources_back_translated_sentences_leave_the_cache(back_translated):
    bitextile.refresh(back_translated)
    sentence = published(back_translated, "synthetic/*/*")["tgt"][0]
    file = back_translated / "bitextile.toml"
    file.write_text(file.read_text().replace('text = [{ path = "news.zh", lang = "zh" }]', ""))
    bitextile.prune(back_translated, source="news.zh", delete=True)
    frames = map(pl.read_ipc, (back_translated / "cache").rglob("*.arrow"))
    assert not any(
        sentence in column for rows in frames for column in rows.select(pl.col(pl.String))
    )
