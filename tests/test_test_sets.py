"""What a holdout file protects. The samples are model-written."""

import gzip

import polars as pl
import pytest
import test_formats

from bitextile.errors import InputError
from bitextile.formats.rows import ReadOptions
from bitextile.formats.test_sets import read_test_set
from bitextile.text.languages import language

file = test_formats.file  # A fixture.

A, B = "The ferry left at noon.", "Salt & pepper, please."
SGML = f"""<srcset setid="t" srclang="any">
<DOC docid="d1" genre="news">
<p>
<seg id="1">{A}</seg>
<SEG id=2> Salt &amp; pepper&#44; please. </SEG>
</p>
</DOC>
</srcset>
"""


def protected(*paths, langs="en", **options):
    frames = read_test_set(paths, list(map(language, langs.split())), ReadOptions(**options))
    return pl.concat(frames).rows()


@pytest.mark.parametrize("name", ["a.txt", "a.tsv", "a.en", "a.csv"])
@pytest.mark.parametrize("row", ["{n}\t{}", "{}\t{n}", "src-00{n}\t{}", "doc_a\t{n}\t{}\t0.5"])
def test_the_sentence_beside_an_id_is_protected(file, name, row):
    path = file(name, f"{row.format(A, n=1)}\n{row.format(B, n=2)}\n")
    assert protected(path) == [(1, A, 0), (2, B, 0)]


def test_plain_lines_are_protected_as_they_are(file):
    path = file("a.txt.gz", gzip.compress(f'text\n\n"{A}\nB52\n'.encode()))
    assert protected(path) == [(1, "text", 0), (3, f'"{A}', 0), (4, "B52", 0)]


def test_every_text_of_a_row_is_protected_unless_columns_chooses(file):
    path = file("a.tsv", f"1\t{A}\tDie Fähre fuhr ab.\n")
    assert {A, "Die Fähre fuhr ab."} <= {text for _, text, _ in protected(path)}
    assert protected(path, columns=(2,)) == [(1, A, 0)]


@pytest.mark.parametrize("row", ["{}", "7\t{}", "7\t{}\tSo ist es."])
@pytest.mark.parametrize("text", ["The ferry\tleft.", "The fare was\t12"])
def test_a_sentence_with_a_stray_tab_is_protected_whole(file, row, text):
    path = file("a.txt", "\n".join(row.format(own) for own in (A, text, B)))
    assert (2, text.replace("\t", " "), 0) in protected(path)


@pytest.mark.parametrize("name", ["a.sgm", "a.SGML", "a.xml", "a.en", "a.tsv"])
def test_segments_are_protected_without_their_markup(file, name):
    assert protected(file(name, SGML)) == [(4, A, 0), (5, B, 0)]


def test_segments_may_share_a_line_or_span_several(file):
    path = file("a.xml", "<doc><seg>One.</seg><seg id='2'/><seg>Two\nlines.</seg>\nThree.\n</doc>")
    assert protected(path) == [(1, "One.", 0), (1, "Two\nlines.", 0), (3, "Three.", 0)]


def test_two_files_give_a_side_each(file):
    expected = [(4, A, 0), (5, B, 0), (1, "一", 1), (2, "二", 1)]
    assert protected(file("a.sgm", SGML), file("a.zh", "1\t一\n2\t二"), langs="en zh") == expected


def test_other_formats_are_read_like_any_source(file):
    path = file("a.jsonl", '{"id": "x", "zh": "一", "en": "one"}\n')
    assert protected(path) == [(1, "one", 0)]
    assert protected(path, langs="zh en") == [(1, "一", 0), (1, "one", 1)]
    assert protected(file("empty.txt", "")) == []


def test_a_first_row_that_might_be_a_header_is_protected(file):
    found = protected(file("a.tsv", f"Question\tAntwort\n{A}\tSie fuhr.\n"), langs="en de")
    assert {(1, "Question", 0), (1, "Antwort", 1), (2, A, 0), (2, "Sie fuhr.", 1)} <= set(found)


@pytest.mark.parametrize(
    ("name", "content", "langs", "message"),
    [
        ("a.txt", f"{A}\n{B}\0\n{A}\n", "en", "line 2, cannot be read"),
        ("a.sgm", f"<seg>{A}</seg>\n<seg>{B}\n<seg>{A}</seg>", "en", "line 2, .*</seg>"),
        ("a.xml", f"<doc><s>{A}</s></doc>", "en", "no <seg> elements"),
        ("a.jsonl", '{"en": "one"}\n{oops\n', "en", "line 2, cannot be read"),
        ("a.jsonl", 'oops\n{"en": "one"}\n', "en", "line 1, cannot be read"),
        ("a.tsv", f"{A}\t一。\n{B}\t二\t。\n{A}\t三。\n", "en zh", "line 2, cannot be read"),
        ("a.tsv", f"t1\t{A}\t一。\nt2\t{B}\t二。\n", "en zh", "`columns`"),
        ("a.sgm", SGML, "en zh", "one language"),
        ("a.pdf", A, "en", "not read"),
    ],
)
def test_what_cannot_be_protected_is_refused_with_the_cause(file, name, content, langs, message):
    with pytest.raises(InputError, match=f"(?s){name}.*{message}"):
        protected(file(name, content), langs=langs)


def test_aligned_files_of_different_lengths_are_refused(file):
    with pytest.raises(InputError, match="cannot be paired"):
        protected(file("a.en", f"{A}\n{B}\n"), file("a.zh", "一\n"), langs="en zh")
