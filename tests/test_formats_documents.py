"""TMX, XLIFF, PO, HTML and DOCX. The samples are model-written."""

import zipfile

import pytest
from support import write
from test_formats import rows, texts

from bitextile.errors import InputError


def tmx(*units, prologue=""):
    tuv = '<tuv xml:lang="{}"><note>no</note><seg>{}</seg></tuv>'.format
    body = "".join(f"<tu>{''.join(tuv(*side) for side in unit.items())}</tu>" for unit in units)
    return f'{prologue}<tmx version="1.4"><header/><body>{body}</body></tmx>'


def test_tmx_in_utf_16_with_tags_regions_and_a_missing_language(tmp_path):
    tagged = (
        "A <bpt i='1'>&lt;b></bpt><hi>big</hi><ept i='1'>&lt;/b></ept><ph>x<sub>y</sub></ph>\tcat"
    )
    content = tmx({"EN-us": tagged, "zh-CN": "大猫"}, {"en": "Alone", "zh-TW": "獨"})
    (tmp_path / "a.tmx").write_text(content, "utf-16")
    assert rows(tmp_path / "a.tmx") == [(1, "大猫", "A big\tcat", False), (2, None, "Alone", False)]


def test_tmx_prefers_the_region_that_is_asked_for(tmp_path):
    path = write(tmp_path / "a.tmx", tmx({"en-US": "color", "en-GB": "colour"}))
    assert texts(path, langs="en-GB") == [("colour",)]
    assert texts(path, langs="") == [("color",)]
    with pytest.raises(InputError, match=r"no text in zh.*en-GB, en-US"):
        rows(path)


@pytest.mark.parametrize(
    "declared", ['<!ENTITY e SYSTEM "{}">', '<!ENTITY % p SYSTEM "{}.dtd">%p;']
)
def test_xml_loads_no_external_entity(tmp_path, declared):
    other = write(tmp_path / "other", "outside")
    write(tmp_path / "other.dtd", '<!ENTITY e "outside">')
    prologue = f"<!DOCTYPE tmx [{declared.format(other.as_uri())}]>"
    with pytest.raises(InputError, match="External entities"):
        rows(write(tmp_path / "a.tmx", tmx({"zh": "&e;", "en": "x"}, prologue=prologue)))


def test_xml_that_is_cut_short_is_refused_with_its_line(tmp_path):
    with pytest.raises(InputError, match=r"a.tmx .*line \d"):
        rows(write(tmp_path / "a.tmx", tmx({"zh": "一", "en": "one"})[:-8]))


def test_xliff_1_gives_translated_segments(tmp_path):
    path = write(
        tmp_path / "a.xlf",
        '<xliff xmlns="urn:oasis:names:tc:xliff:document:1.2">',
        '<file source-language="en" target-language="zh-CN"><body>',
        "<trans-unit><source><g>One</g><ph>%s</ph></source><target>一</target>",
        "<alt-trans><target>壹</target></alt-trans></trans-unit>",
        '<trans-unit><source>Two</source><target state="new">Two</target></trans-unit>',
        '<group translate="no"><trans-unit><source>X</source><target>X</target></trans-unit></group>',
        '<trans-unit><source>A. B.</source><seg-source><mrk mtype="seg" mid="1">A.</mrk> ',
        '<mrk mtype="seg" mid="2">B.</mrk></seg-source><target><mrk mtype="seg" mid="2">乙</mrk>',
        '<mrk mtype="seg" mid="1">甲</mrk></target></trans-unit></body></file></xliff>',
    )
    assert texts(path) == [("一", "One"), (None, "Two"), (None, "X"), ("甲", "A."), ("乙", "B.")]


def test_xliff_2_gives_translated_segments(tmp_path):
    path = write(
        tmp_path / "a.xliff",
        '<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" srcLang="en" trgLang="zh"><file><unit>',
        '<segment><source><pc>One</pc><ph subType="xlf:lb"/>up</source><target>一</target></segment>',
        "<ignorable><source> </source></ignorable>",
        '<segment state="initial"><source>Two</source><target>Two</target></segment>',
        "</unit></file></xliff>",
    )
    assert texts(path) == [("一", "One\nup"), (None, "Two")]
    assert texts(path, langs="zh") == [("一",), (None,)]
    with pytest.raises(InputError, match="translates en into zh"):
        rows(path, langs="en bo")


def test_po_gives_only_finished_translations(tmp_path):
    path = write(
        tmp_path / "a.po",
        *('msgid ""', 'msgstr "Language: de_DE\\n"', ""),
        *('msgctxt "menu"', 'msgid "Say "', '"\\"hi\\""', 'msgstr "Gr\\303\\274\\303\\237e\\n"'),
        *("#, c-format, fuzzy", 'msgid "Open"', 'msgstr "Zu"'),
        *("#, fuzzy", '#~ msgid "Old"', '#~ msgstr "Alt"', ""),
        *('msgid "file"', 'msgid_plural "files"', 'msgstr[0] "Datei"', 'msgstr[1] "Dateien"'),
        *('msgid "Broken', 'msgstr "x"', 'msgid "Last"', 'msgstr ""'),
    )
    assert rows(path, langs="de en") == [
        (5, "Grüße\n", 'Say "hi"', False),
        (9, None, "Open", False),
        (15, "Datei", "file", False),
        (15, "Dateien", "files", False),
        (19, 'msgid "Broken\nmsgstr "x"', None, True),
        (21, "", "Last", False),
    ]
    with pytest.raises(InputError, match="into de_DE"):
        rows(path)


@pytest.mark.parametrize(
    ("meta", "encoding"), [("", "utf-8"), ("<meta charset=gb2312>", "gbk"), ("", "utf-16")]
)
def test_html_gives_its_blocks_in_its_own_charset(tmp_path, meta, encoding):
    (tmp_path / "a.html").write_text(
        f"<head>{meta}<title>站</title><style>p{{}}</style></head><h1>镕</h1><p>一<b>二</b>&amp;<br>三"
        "<script>let a = '<p>'</script><!-- 注 --><ul><li>四<li>五</ul>六",
        encoding,
    )
    found = texts(tmp_path / "a.html", langs="zh")
    assert found == [("镕",), ("一二&\n三",), ("四",), ("五",), ("六",)]


def test_docx_gives_paragraphs_with_changes_accepted(tmp_path):
    body = (
        "<p><pPr><tabs><tab/></tabs></pPr><r><t>Kept</t><tab/></r><del><r><delText>gone</delText>"
        "</r></del><moveFrom><r><t>moved</t></r></moveFrom><ins><r><t>new</t></r></ins></p><p/>"
        "<tbl><tr><tc><p><r><t>Cell</t></r></p></tc></tr></tbl>"
        "<p><r><t>Around</t></r><r><txbxContent><p><r><t>Box</t></r></p></txbxContent></r></p>"
    )
    with zipfile.ZipFile(tmp_path / "a.docx", "w") as file:
        file.writestr("word/document.xml", f'<document xmlns="w"><body>{body}</body></document>')
    found = texts(tmp_path / "a.docx", langs="en")
    assert found == [("Kept\tnew",), ("Cell",), ("Box",), ("Around",)]
    with pytest.raises(InputError, match="--documents"):
        rows(tmp_path / "a.docx")


def test_html_with_many_unclosed_tags_is_read_to_its_end(tmp_path):
    path = write(tmp_path / "a.html", "<div><font>Again" * 3000, "<p>End")
    assert texts(path, langs="en") == [("Again",)] * 3000 + [("End",)]
