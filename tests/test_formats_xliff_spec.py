import pytest
from support import write

import bitextile

XLIFF = '<xliff version="1.2"><file source-language="en"><body><trans-unit id="1">{}</trans-unit></body></file></xliff>'


def rows(tmp_path, unit, langs=("en", "de")):
    kept, rejected = bitextile.filter(
        write(tmp_path / "a.xlf", XLIFF.format(unit)), langs, rules_only=True
    )
    return kept["src", "tgt"].rows() + rejected["src", "tgt"].rows()


@pytest.mark.parametrize(
    "code",
    ["<ph>&lt;br/&gt;</ph>", "<ph>&amp;nbsp;</ph>", '<x ctype="pb"/>', '<x equiv-text=" "/>'],
)
def test_code_that_parts_words_is_a_space(tmp_path, code):
    unit = f"<source>one{code}two</source><target>ei<ph>&lt;b&gt;</ph>ns</target>"
    assert rows(tmp_path, unit) == [("one two", "eins")]


@pytest.mark.parametrize(
    ("mark", "text"), [('state="needs-adaptation"', "eins"), ('equiv-trans="no"', "")]
)
def test_a_target_counts_if_it_translates_its_source(tmp_path, mark, text):
    assert rows(tmp_path, f"<source>one</source><target {mark}>eins</target>") == [("one", text)]


def test_a_targets_own_language_is_heeded(tmp_path):
    with pytest.raises(bitextile.InputError, match="fr"):
        rows(tmp_path, '<source>one</source><target xml:lang="fr">un</target>')
