"""Inline tags, which style a text and are no part of its wording."""

import re

import polars as pl

# Those of HTML, of Pango in software catalogues, and XLIFF's <g>.
_STYLES = (
    "a|abbr|b|bdi|big|cite|code|dfn|em|font|g|i|ins|kbd|mark|samp|small|span|strong|sub|sup"
    "|tt|u|var"
)
# Blocks, and tags that a text would read differently without.
_OTHERS = "blockquote|br|dd|del|div|dt|h[1-6]|hr|img|li|ol|p|q|s|strike|td|th|tr|ul|wbr|x"
_ATTRIBUTES = r"""(?: [A-Za-z_:-]+ ?= ?(?:"[^"<>]*"|'[^'<>]*'|[^ "'<>]+))*"""

ANY_TAG = rf"</?(?i:{_STYLES}|{_OTHERS}){_ATTRIBUTES} ?/?>"
_TAG = re.compile(ANY_TAG)
_REMOVABLE = {*_STYLES.split("|"), "br"}
_MENTIONED = re.compile(
    r"<\w+> [^<>]* </|<\w+>[ .,…、，/]*</| <br ?/?> "  # As in "between <b> and </b>".
    r"|> ?(?:tags?\b|elements?\b|标签|標籤|タグ|태그)",
    re.IGNORECASE,
)
_POWER = re.compile(r"\d<su[bp]>[-−+]?\d", re.IGNORECASE)  # 10<sup>3</sup> is not 103.


def without_shared_tags(sides: pl.DataFrame) -> pl.DataFrame:
    """The two sides of pairs, without their inline tags where both have the same ones."""
    tagged = sides.select(pl.all_horizontal(pl.all().str.contains(ANY_TAG))).to_series().arg_true()
    shared = [
        row
        for row, (src, tgt) in zip(tagged, sides[tagged].iter_rows(), strict=True)
        if (tags := _styling(src)) and tags == _styling(tgt)
    ]
    if not shared:
        return sides
    return pl.DataFrame([side.clone().scatter(shared, _untagged(side[shared])) for side in sides])


def _styling(text: str) -> list[str]:
    """A text's tags, sorted. None at all unless each is closed and does nothing but style."""
    tags = [tag.lower() for tag in _TAG.findall(text)]
    unclosed: list[str] = []
    for tag in tags:
        name = re.split("[ />]", tag.lstrip("</"))[0]
        if name not in _REMOVABLE:
            return []
        if unclosed and tag == f"</{unclosed[-1]}>":
            unclosed.pop()
        elif name != "br":
            unclosed.append("" if tag.startswith("</") else name)
    doubtful = _MENTIONED.search(text) or _POWER.search(text) or _TAG.search(_TAG.sub("", text))
    return [] if unclosed or doubtful else sorted(tags)


def _untagged(texts: pl.Series) -> pl.Series:
    texts = texts.str.replace_all("(?i)<br ?/?>", " ").str.replace_all(ANY_TAG, "")
    return texts.str.replace_all("  +", " ").str.strip_chars().str.normalize("NFC")
