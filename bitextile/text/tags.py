"""Inline tags, which style a text and are no part of its wording."""

# Those of HTML, of Pango in software catalogues, and XLIFF's <g>.
_INLINE = (
    "a|abbr|b|bdi|big|cite|code|del|dfn|em|font|g|i|ins|kbd|mark|q|s|samp|small|span|strike|strong"
    "|sub|sup|tt|u|var"
)
_OTHERS = "blockquote|br|dd|div|dt|h[1-6]|hr|img|li|ol|p|td|th|tr|ul|wbr|x"
_ATTRIBUTES = r"""(?: [A-Za-z_:-]+ ?= ?(?:"[^"<>]*"|'[^'<>]*'|[^ "'<>]+))*"""

ANY_TAG = rf"</?(?i:{_INLINE}|{_OTHERS}){_ATTRIBUTES} ?/?>"
