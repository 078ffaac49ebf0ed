"""Rules on text that is not prose, or should not be published."""

import re

import polars as pl

from bitextile.tasks.rules.registry import Thresholds, text_rule, where
from bitextile.text.addresses import URL
from bitextile.text.languages import Language
from bitextile.text.placeholders import BRACED

# Korean sets titles in angle brackets, so a bare tag must be one of HTML's.
_MARKUP = (
    r"</[a-zA-Z][\w:]*>|<[a-zA-Z][\w:]* ?/>|<[a-zA-Z][\w:]* [a-zA-Z:-]+=[^<>]*>|<!--"
    r"|<(?i:br|hr|p|b|i|u|em|li|ul|td|tr|div|span|strong|script|h[1-6])>"
    r"|&(?:amp|lt|gt|quot|apos|nbsp|#[0-9]+|#x[0-9a-fA-F]+);|\[/(?:url|b|i|img|quote)\]|\]\(https?:"
)
_CODE_MARK = r"[{}=\\|_^$]|\(\)|\);|[a-z]\.[a-z]+\(|&&|::|->"
_EMAIL = r"[A-Za-z0-9._%+-][@＠][A-Za-z0-9-]+\.[A-Za-z]{2}"
_PHONE = (
    r"\+[0-9]{1,3}[ -]?\(?[0-9]{1,4}\)?[ -]?[0-9]{3,4}[ -]?[0-9]{4}|\+[0-9]{2}(?: [0-9]{1,4}){4}"
    r"|\([0-9]{2,4}\) ?[0-9]{3,4}[ -]?[0-9]{4}"
    r"|(?:^|[^0-9,.])(?:[0-9]{2,3}-[0-9]{3,4}-[0-9]{4}|0[0-9]{2,4}[ -][0-9]{3,4} ?[0-9]{3,4}"
    # A Chinese mobile number, unless it is a round amount.
    r"|1[3-9][0-9] ?[0-9]{4} ?(?:[1-9][0-9]{3}|[0-9]{3}[1-9]))(?:$|[^0-9])"
)
_LOOP_LENGTH = 16  # In characters of English. "Ha ha ha ha" is shorter, and is language.


@text_rule("length")
def length(text: pl.Expr, lang: Language, options: Thresholds) -> pl.Expr:
    """It is too short or too long, in characters of English."""
    return ~lang.length(text).is_between(options.min_length, options.max_length)


@text_rule("markup")
def markup(text: pl.Expr, lang: Language, options: Thresholds) -> pl.Expr:
    """It holds tags, entities or links of HTML, BBCode or Markdown."""
    return text.str.contains(_MARKUP)


@text_rule("url")
def url(text: pl.Expr, lang: Language, options: Thresholds) -> pl.Expr:
    """It is mostly web addresses. A sentence that only cites one is kept."""

    def mostly_addresses(texts: pl.Series) -> pl.Series:
        words = pl.select(lang.length(pl.lit(texts).str.replace_all(URL, ""))).to_series()
        addresses = texts.str.extract_all(URL).list.join("").str.len_chars()
        return addresses / (addresses + words) > options.max_url_share

    return where(text.str.contains(URL), text, mostly_addresses)


@text_rule("code")
def code(text: pl.Expr, lang: Language, options: Thresholds) -> pl.Expr:
    """It is dense with the symbols of a programming language."""

    def dense(texts: pl.Series) -> pl.Series:
        # Addresses, prices, the placeholders of software strings and snake_case are not code.
        texts = texts.str.replace_all(rf"{URL}|\$ ?\d|\d ?\$|{BRACED}|%\d\$|_{{3,}}|\B_\B", "")
        marks = texts.str.count_matches(rf"{_CODE_MARK}|;$")
        return (marks >= 3) & (2 * marks / texts.str.len_chars() > options.max_code_share)

    return where(text.str.contains(_CODE_MARK), text, dense)


@text_rule("email")
def email(text: pl.Expr, lang: Language, options: Thresholds) -> pl.Expr:
    """It holds an e-mail address, which a model would learn by heart."""
    return text.str.contains(_EMAIL)


@text_rule("phone")
def phone(text: pl.Expr, lang: Language, options: Thresholds) -> pl.Expr:
    """It holds a telephone number."""
    return text.str.contains(_PHONE)


@text_rule("repetition")
def repetition(text: pl.Expr, lang: Language, options: Thresholds) -> pl.Expr:
    """A word or phrase comes again and again in a row, as when a translator loops."""
    loop = re.compile(rf"(.{{1,100}}?)\1{{{options.max_repeats},}}")

    def loops(text: str) -> bool:
        runs = (run[0] for run in loop.finditer(f"{text} ") if any(map(str.isalpha, run[1])))
        return any(len(run) >= _LOOP_LENGTH * lang.length_factor for run in runs)

    # Polars' regexes cannot refer back. But a loop that matters covers the middle or the end, and
    # a few characters from there then recur.
    size = max(round(6 * lang.length_factor), 3)
    probes = text.str.slice(text.str.len_chars() // 2, size), text.str.slice(-size - 2, size)
    recurs = pl.any_horizontal(text.str.split(p).list.len() > options.max_repeats for p in probes)
    return where(recurs, text, lambda texts: pl.Series([loops(text) for text in texts]))
