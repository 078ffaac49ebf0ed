"""Chinese, Japanese or Korean that was decoded with the wrong encoding.

Such text is still made of letters, but of unlikely ones: 今天 in UTF-8, read as GBK, is 浠婂ぉ. So a
text that does not read well is turned back into bytes and decoded in each other way. If one of
these reads far better, the text was misread. Rare characters alone, as in a mantra, prove nothing.
"""

import re
from collections.abc import Iterator
from functools import cache
from itertools import accumulate, product

import opencc
import polars as pl

from bitextile.text import package_data
from bitextile.text.languages import Language

_LEGACY = ("gb18030", "cp950", "cp932", "cp949", "euc_jp")
# Each national standard sets its everyday characters apart, between these two codes.
_EVERYDAY = {
    "gb2312": (0xB0A1, 0xD7F9),
    "big5": (0xA440, 0xC67E),
    "shift_jis": (0x889F, 0x9872),
    "euc_kr": (0xB0A1, 0xC8FE),
}
# A character's evidence that a text is real: about its log likelihood ratio against random bytes.
_FREQUENT, _ORDINARY, _RARE = 2.0, -0.5, -3.0
_VALID_UTF8 = 3.5  # Added for each character, since three bytes are seldom UTF-8 by chance.
_CONVINCING = 9  # The evidence by which another decoding must beat the text as it is.
_LEAST_FREQUENT = 0.3  # Real text has a share of about 0.75, and random bytes 0.1.
_LONGEST = 500  # Only so many of a text's characters are examined.
_LEAST_CHARACTERS = 5  # Distinct characters. Fewer may have the shape of UTF-8 by chance.
_UTF8_BYTES = bytes([*range(0x80, 0xC0), *range(0xE2, 0xF0)])

_CJK = r"\u3041-\u30ff\u3400-\u9fff\uac00-\ud7a3\ue000-\ufaff\uff61-\uff9f"
# What Latin-1 and Windows-1252 show for characters of two bytes.
_HIGH = "\u00a1-\u00ff€‚ƒ„†‡ˆ‰Š‹ŒŽ˜™š›œžŸ"
_AS_LATIN = f"[{_HIGH}]{{5}}|(?:[¡-¿‚ƒ][@-~{_HIGH}‘’“”•–—…].{{0,2}}){{3}}"

# What the other rows of a legacy encoding show, and the second bytes that a decoder left as ASCII.
_DEBRIS = (
    r"\p{Hiragana}\p{Katakana}",
    r"\p{Bopomofo}",
    r"\p{Cyrillic}\p{Greek}",
    r"\p{Co}",
    r"\u2500-\u257f",
    r"\ufe30-\ufe6f",
    r"@\\\^_`|",
)


def misread(texts: pl.Series, lang: Language) -> pl.Series:
    """Whether each text holds a passage that is real text in another encoding."""
    verdicts = pl.repeat(False, len(texts), eager=True)
    suspect = texts.str.contains(_AS_LATIN)
    # In a language without Han, text that became Han or Hangul is plainly in the wrong script.
    if pl.Series(["字"]).str.contains(f"[{lang.letters}]").item():
        unlikely = _has_few_frequent(texts)
        rare = f"[{_CJK}--[{_everyday()}{_frequent()}]]"
        suspect |= unlikely | texts.str.contains(f"{rare}.{{0,2}}{rare}")
        if len(rows := unlikely.arg_true()):
            verdicts.scatter(rows, _has_debris(texts.gather(rows), lang))
    if len(rows := (suspect & ~verdicts).arg_true()):
        verdicts.scatter(rows, [_is_misread(text) for text in texts.gather(rows)])
    return verdicts


def _has_few_frequent(texts: pl.Series) -> pl.Series:
    frequent = f"[{_frequent()}]"
    # Searching costs far less than counting, and settles all but a few texts.
    few = ~texts.str.contains(f"{frequent}{{3}}") & texts.str.contains(f"[{_CJK}].*[{_CJK}]")
    if len(rows := few.arg_true()):
        counts = [
            texts.gather(rows).str.count_matches(pattern) for pattern in (frequent, f"[{_CJK}]")
        ]
        few.scatter(rows, counts[0] <= _LEAST_FREQUENT * counts[1])
    return few


def _has_debris(texts: pl.Series, lang: Language) -> pl.Series:
    """Whether two or more kinds of stray symbols touch each text's Han, as they do in no mantra."""
    kinds = (f"[{kind}--[{lang.letters}]]" for kind in _DEBRIS)
    matches = (texts.str.contains(rf"\p{{Han}}{kind}|{kind}\p{{Han}}") for kind in kinds)
    return pl.select(pl.sum_horizontal(matches) >= 2).to_series()


def _is_misread(text: str) -> bool:
    if _has_shape_of_utf8(text[:_LONGEST]):
        return True
    for passage in _fluent().split(text[:_LONGEST]):
        as_written = _evidence(passage)
        for reading in _other_readings(passage) if len(passage) > 2 else ():
            if _best_run(reading) >= _best_run(as_written) + _CONVINCING:
                return True
            # A short text cannot gather as much evidence, so all of it must read well.
            if passage == text and sum(reading) >= max(
                _CONVINCING / 2, sum(as_written) + _CONVINCING
            ):
                return True
    return False


def _has_shape_of_utf8(text: str) -> bool:
    """Whether a text of unlikely characters has only the bytes that UTF-8 uses for these scripts.

    Decoders drop the bytes that they cannot read, and then too little may be left to read again.
    """
    characters = "".join({character for character in text if not character.isascii()})
    count = sum(_evidence(characters))
    # The fewer the characters, the more unlikely they must be.
    if len(characters) < _LEAST_CHARACTERS or count > min(2 * len(characters) - 2 * _CONVINCING, 0):
        return False
    encoded = (characters.encode(wrong, "replace") for wrong in _LEGACY)
    return any(len(data.translate(None, _UTF8_BYTES)) <= len(data) // 12 for data in encoded)


def _other_readings(text: str) -> Iterator[list[float]]:
    """The evidence of the text after undoing each possible wrong decoding."""
    for wrong in ("cp1252", *_LEGACY):
        data = text.encode(wrong, "replace")
        if 2 * data.count(b"?") > len(text):
            continue
        yield _evidence(data.decode("utf-8", "replace"), _VALID_UTF8)
        # Where a character is one byte, a lost one puts all that follow out of step.
        starts = (0, 1) if wrong in ("cp1252", "cp932") else (0,)
        for right, start in product(_LEGACY, starts):
            if right != wrong:
                yield _evidence(data[start:].decode(right, "replace"))


def _evidence(text: str, bonus: float = 0) -> list[float]:
    """Each character's evidence that the text is real. A repeated character adds none."""
    weights = _weights(bonus)
    steps = (weights.get(character, _RARE) for character in text)
    return [min(step, 0) if text.index(text[at]) < at else step for at, step in enumerate(steps)]


def _best_run(steps: list[float]) -> float:
    """The largest sum of consecutive characters' evidence."""
    return max(accumulate(steps, lambda total, step: max(total + step, 0.0), initial=0.0))


@cache
def _weights(bonus: float) -> dict[str, float]:
    neutral = dict.fromkeys([*map(chr, range(0x20, 0x7F)), *"“”‘’「」《》（）：；！？…·"], 0.0)
    ordinary = dict.fromkeys(_everyday(), _ORDINARY + bonus)
    return neutral | ordinary | dict.fromkeys(_frequent(), _FREQUENT + bonus)


@cache
def _fluent() -> re.Pattern[str]:
    return re.compile(f"[{_frequent()}]{{4,}}")


@cache
def _frequent() -> str:
    """The characters that make up most of any text, Simplified and Traditional."""
    lists = package_data.load(__package__, "misdecoding.toml")
    listed = "\n".join("".join("".join(lists.values()).split()))
    return "".join(sorted(set(listed + opencc.OpenCC("s2tw").convert(listed)) - {"\n"}))


@cache
def _everyday() -> str:
    characters = {chr(point) for point in (*range(0x3041, 0x3094), *range(0x30A1, 0x30F7))}
    for encoding, (first, last) in _EVERYDAY.items():
        decoded = (code.to_bytes(2).decode(encoding, "replace") for code in range(first, last + 1))
        characters |= {character for character in decoded if len(character) == 1}
    return "".join(sorted(characters - {"\ufffd"}))
