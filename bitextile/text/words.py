"""Segmenting clean text into words or smaller units, and joining them again."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from importlib import import_module
from itertools import pairwise
from typing import Any

import polars as pl

from bitextile.errors import InputError
from bitextile.text.folding import close_up
from bitextile.text.languages import Language

# Marks where the text had a space, among units that are smaller than a word.
SPACE = "▁"
# Marks where the text had none, among words that Moses' rules would join with one.
JOINER = "￭"

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}"
_HAN = ("characters", "jieba")
# Mongolian's vowel separator, and the space that binds a suffix, are inside a word.
_IN_WORD = r"\w\u180e\u202f"
_WORD, _SPACED_WORD = (
    rf"{letter}+(?:['’-]{letter}+|[.,:]\d+)*|[^ ]\p{{M}}*"
    for letter in (f"[{_IN_WORD}--[{_UNSPACED}]]", f"[{_IN_WORD}]")
)
_SYLLABLE = (
    rf"[\p{{Tibetan}}&&[\p{{L}}\p{{M}}]]+[་༌]?|[{_IN_WORD}--[\p{{Tibetan}}&&\D]]+(?:[.,:]\d+)*་?"
    "|[^ ]"
)
# Libraries cut words at these: Mongolian's letters and form selectors, and U+202F inside a word.
_MONGOLIAN = r"[\u180a-\u180f\u1820-\u18aa]|(?<=\w)\u202f(?=\w)|\u202f(?=[\u1820-\u18aa])"
# Hangul, kana and Han. Moses takes each such letter for a word, and writes no space between them.
_EAST_ASIAN = (
    r"[\u1100-\u11ff\u3005-\u3007\u3041-\u30fa\u30fc-\u318e\u3400-\u9fff\uac00-\ud7ff"
    r"\uf900-\ufaff\U00020000-\U000323af]"
)
# Moses' rules do not know how these scripts space their punctuation: 10%는 has no space.
_BEYOND_MOSES = rf"{_EAST_ASIAN}|[\u1820-\u18aa]"

Cut = Callable[[str], Iterable[str]]


@dataclass(frozen=True)
class Unit:
    cut: Callable[[pl.Series, Language], pl.Series]
    """From texts to the list of each one's units."""
    join: Callable[[pl.Series, Language], pl.Series]
    """From texts with a space between units back to ordinary text."""

    def split(self, texts: pl.Series, lang: Language) -> pl.Series:
        """The list of each text's units, with the marks that `join` needs to give it back."""
        units = self.cut(texts, lang)
        return _marked(units, texts, lang) if self.join is _detokenised and lang.spaced else units


def _matches(pattern: str) -> Callable[[pl.Series, Language], pl.Series]:
    return lambda texts, lang: texts.str.extract_all(pattern)


def _marking_spaces(pattern: str) -> Callable[[pl.Series, Language], pl.Series]:
    return lambda texts, lang: texts.str.replace_all(" ", SPACE).str.extract_all(pattern)


def _joined_at_marks(texts: pl.Series, lang: Language) -> pl.Series:
    return texts.str.replace_all(" ", "").str.replace_all(SPACE, " ").str.normalize("NFC")


def _jamo(texts: pl.Series, lang: Language) -> pl.Series:
    syllables = {chr(p): unicodedata.normalize("NFD", chr(p)) for p in range(0xAC00, 0xD7A4)}
    return _hangul(texts.str.replace_many(syllables), lang)


_hangul = _marking_spaces(rf"\p{{Hangul}}|[{_IN_WORD}--\p{{Hangul}}]+|.")


def _segmenter(load: Callable[[Language], Cut]) -> Callable[[pl.Series, Language], pl.Series]:
    """Splitting by a library, which is loaded once for each language."""
    loaded = cache(load)

    def split(texts: pl.Series, lang: Language) -> pl.Series:
        cut = loaded(lang)
        units = ([word for word in cut(text) if word.strip(" \u200b")] for text in texts)
        return pl.Series(texts.name, units, pl.List(pl.String))

    return split


def _protecting(cut: Cut, letters: str = _MONGOLIAN, stand_in: str = "x") -> Cut:
    """Wrap a segmenter so that it sees `stand_in` for each of `letters`, and keeps them together."""
    disguised, shown = re.compile(letters), re.compile(stand_in)
    originals = re.compile(f"{letters}|{stand_in}")

    def whole(text: str) -> Iterable[str]:
        if not disguised.search(text):
            return cut(text)
        waiting = iter(originals.findall(text))
        units = cut(disguised.sub(stand_in, text))
        return [shown.sub(lambda _: next(waiting), unit) for unit in units]

    return whole


def _import_extra(module: str, extra: str, lang: Language) -> Any:
    try:
        return import_module(module)
    except ImportError:
        raise InputError(
            f"The words of {lang} need {module.partition('.')[0]}. "
            f"Install it, in Bitextile's folder, with: pip install '.[{extra}]'"
        ) from None


def _moses(lang: Language) -> Cut:
    from sacremoses import MosesTokenizer

    cut = partial(MosesTokenizer(lang.base).tokenize, escape=False)
    letters = f"{_MONGOLIAN}|{_EAST_ASIAN}" if lang.spaced else _MONGOLIAN
    # The stand-in has no case, since Moses leaves a stop on a word before a small letter.
    return _protecting(cut, letters, "ǂ")


def _detokenised(texts: pl.Series, lang: Language) -> pl.Series:
    from sacremoses import MosesDetokenizer

    joiner = MosesDetokenizer(lang.base)
    # Moses takes U+202F for a space, and closes up East Asian words. Noncharacters hide both.
    texts = texts.str.replace_all("\u202f", "\ufdd0")
    if lang.spaced:
        texts = texts.str.replace_all(f" ({_EAST_ASIAN})", " \ufdd1${1}")
    tokens = texts.str.split(" ").to_list()
    joined = pl.Series([joiner.detokenize(row, unescape=False) for row in tokens], dtype=pl.String)
    joined = joined.str.replace_many({"\ufdd0": "\u202f", "\ufdd1": ""})
    # It knows none of these marks.
    marks = "[،؛؟۔।॥։።᠂᠃]" if lang.script == "Latn" else "[،؛؟۔।॥։።᠂᠃»]"
    joined = joined.str.replace_all(f" ({marks})", "${1}")
    joined = joined if lang.script == "Latn" else joined.str.replace_all("« ", "«")
    return joined.str.replace_all(f" ?{JOINER} ?", "").str.replace_all(f" ?{SPACE} ?", " ")


def _marked(units: pl.Series, texts: pl.Series, lang: Language) -> pl.Series:
    """Insert SPACE or JOINER wherever Moses' detokeniser would not restore the text's spacing.

    Texts in the scripts that those rules were made for keep Moses' own tokens.
    """
    rows = texts.str.contains(_BEYOND_MOSES).arg_true()
    if rows.is_empty():
        return units
    marked = units.to_list()
    for row, joined in zip(
        rows, _detokenised(units.gather(rows).list.join(" "), lang), strict=True
    ):
        tokens, marked[row] = marked[row], []
        spaces = _spaces_before(tokens, texts[row]), _spaces_before(tokens, joined)
        for token, written, guessed in zip(tokens, *spaces, strict=True):
            marked[row] += [token] if written == guessed else [SPACE if written else JOINER, token]
    return pl.Series(units.name, marked, units.dtype)


def _spaces_before(tokens: list[str], text: str) -> Iterator[bool]:
    """Whether a text has a space before each of its tokens."""
    end = 0
    for token in tokens:
        start = max(text.find(token, end), end)
        yield start > end
        end = start + len(token)


def _icu(lang: Language) -> Cut:
    breakers = _import_extra("icu4py.breakers", "burmese", lang)
    return _protecting(lambda text: breakers.WordBreaker(text, lang.base))


def _pythainlp(lang: Language) -> Cut:
    return _protecting(_import_extra("pythainlp", "thai", lang).word_tokenize)


def _jieba(lang: Language) -> Cut:
    jieba = _import_extra("jieba", "chinese", lang)
    jieba.setLogLevel("WARNING")
    return _protecting(jieba.cut)


def _kiwi(lang: Language) -> Cut:
    kiwi = _import_extra("kiwipiepy", "korean", lang).Kiwi()

    def cut(text: str) -> list[str]:
        # Morphemes that fuse in one syllable stay together, so the units spell the text.
        starts, end = [], 0
        for token in kiwi.tokenize(text):
            if token.start >= end:
                starts.append(token.start)
            end = max(end, token.end)
        parts = (text[a:b] for a, b in pairwise([0, *starts[1:], len(text)]))
        return [unit for part in parts for unit in part.replace(" ", f" {SPACE} ").split()]

    return _protecting(cut)


UNITS = {
    # A character of Chinese or Japanese is a word, and a run of other letters or digits is one.
    "characters": Unit(_matches(_WORD), close_up),
    "spaces": Unit(_matches(_SPACED_WORD), _detokenised),
    "syllables": Unit(_marking_spaces(_SYLLABLE), _joined_at_marks),
    "hangul": Unit(_hangul, _joined_at_marks),
    "jamo": Unit(_jamo, _joined_at_marks),
    "moses": Unit(_segmenter(_moses), _detokenised),
    "jieba": Unit(_segmenter(_jieba), close_up),
    "kiwi": Unit(_segmenter(_kiwi), _joined_at_marks),
    "pythainlp": Unit(_segmenter(_pythainlp), close_up),
    "icu": Unit(_segmenter(_icu), close_up),
}


def unit(lang: Language, name: str | None = None) -> Unit:
    """The named unit, or else the language's own."""
    if (name or lang.words) not in UNITS:
        raise InputError(f"{name or lang.words} is not a unit. Choose from: {', '.join(UNITS)}.")
    return UNITS[name or lang.words]


def require_segmenter(lang: Language) -> None:
    """Raise now if a language's words need a library that is not installed."""
    words(pl.Series(dtype=pl.String), lang)


def words(texts: pl.Series, lang: Language) -> pl.Series:
    """The list of each text's words and punctuation marks, in the language's own unit."""
    return unit(lang).cut(texts, lang).list.filter(pl.element() != SPACE)


def word_counts(texts: pl.Series, lang: Language) -> pl.Series:
    """How many words each text has, without its punctuation."""
    return words(texts, lang).list.filter(pl.element().str.contains(r"[\p{L}\p{N}]")).list.len()


def plain_words(texts: pl.Series, lang: Language) -> pl.Series:
    """Each text's words in lower case, without punctuation and without a segmenter's help."""
    tokens = texts.str.to_lowercase().str.replace_all("[་༌]", " ").str.extract_all(_plain(lang))
    return tokens.list.filter(pl.element().str.contains(r"[\p{L}\p{N}]"))


def stretches(texts: pl.Series, lang: Language) -> pl.Series:
    """Each text's words and marks, with the space after each, so that they join back into it."""
    return texts.str.extract_all(f"(?:{_plain(lang)}) ?")


def segmented(texts: pl.Series, lang: Language) -> pl.Series:
    """Like `stretches`, but with a segmenter's words where an unspaced language has one."""
    if lang.spaced or lang.words == "characters":
        return stretches(texts, lang)
    units = unit(lang).cut(texts.str.replace_all(" ", f" {SPACE} "), lang)
    return units.list.join("\x1f").str.replace_all(f"\x1f{SPACE}", " ").str.extract_all("[^\x1f]+")


def _plain(lang: Language) -> str:
    """A regex for a word without a segmenter. Where one would be needed, it matches a letter."""
    if lang.words == "syllables":
        return _SYLLABLE
    return _WORD if lang.spaced or lang.words in _HAN else r"[^ ]\p{M}*"
