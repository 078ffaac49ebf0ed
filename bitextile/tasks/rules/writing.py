"""Rules on whether a text is written as its language is."""

import polars as pl

from bitextile.tasks.rules.registry import TextRule, Thresholds, text_rule, where
from bitextile.text import misdecoding
from bitextile.text.languages import Language, table

# What Windows-1252 shows for UTF-8's continuation bytes.
_TAIL = "[\u00a1-\u00bf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]"
_MOJIBAKE = (
    f"\ufffd|â€|[a-z]Ã{_TAIL}|Ã{_TAIL}[a-z]|(?:[ÐÑØÙÚÛÎÏ]{_TAIL}){{2}}|(?:[à-í]{_TAIL}{{1,2}}){{3}}"
    r"|\?{5}"
    # UTF-8's replacement character, read as GBK, CP949, Big5, Shift-JIS and Windows-1252.
    "|锟斤拷|占쏙옙|嚙踝蕭|[・ï]ｿｽ|ï¿½"
    # Its 。 ， and curly quotes, read as GBK.
    "|銆[傘併\\s]|銆$|锛[屼屽屾岃]|[a-z] ?鈥[\\p{Han}?]"
)


@text_rule("script")
def script(text: pl.Expr, lang: Language, options: Thresholds) -> pl.Expr:
    """Too few of its letters are in the language's script."""

    def mostly_foreign(texts: pl.Series) -> pl.Series:
        native = (
            texts.str.replace_all(rf"[^{lang.letters}]+", "").str.len_chars() / lang.length_factor
        )
        # Names keep their own script in any language, and have capitals. So do the paths of files.
        words = (
            texts.str.replace_all(r"[A-Z][A-Za-z]*|/[!-~]+", "") if lang.script != "Latn" else texts
        )
        foreign = words.str.replace_all(rf"[\P{{L}}{lang.letters}]+", "").str.len_chars()
        return (native == 0) | (native / (native + foreign) < options.min_script_share)

    return where(text.str.contains(rf"[\p{{L}}--[{lang.letters}]]"), text, mostly_foreign) & (
        options.min_script_share > 0
    )


@text_rule("mojibake")
def mojibake(text: pl.Expr, lang: Language, options: Thresholds) -> pl.Expr:
    """It was once decoded with the wrong encoding."""
    misread = text.map_batches(lambda texts: misdecoding.misread(texts, lang), pl.Boolean)
    return text.str.contains(_MOJIBAKE) | misread


@text_rule("private_use")
def private_use(text: pl.Expr, lang: Language, options: Thresholds) -> pl.Expr:
    """It is in a legacy font's own code points, as much Mongolian and Tibetan is."""
    return text.str.contains(r"\p{Co}{2}")


def _romanised(reason: str) -> TextRule:
    """It has none of its script, and the marks of the transliteration that `reason` names."""

    def check(text: pl.Expr, lang: Language, options: Thresholds) -> pl.Expr:
        if reason not in lang.romanisations:
            return pl.lit(False)
        foreign = ~text.str.contains(f"[{lang.letters}]")
        return where(foreign, text, lambda texts: texts.str.contains(lang.romanisations[reason]))

    return check


for _row in table()["language"].values():
    for _reason in _row.get("romanisations", ()):
        text_rule(_reason)(_romanised(_reason))
