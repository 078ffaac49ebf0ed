"""Languages as data: a row of languages.toml, found by any common spelling of its code."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from itertools import combinations
from typing import Any, Literal, Self, TypeVar

import langcodes
import polars as pl
from pydantic import Field, model_validator

from bitextile.errors import InputError
from bitextile.options import Options
from bitextile.text import package_data

_OPENING = '"“‘«„(¿¡'
_CAPITAL = r"\p{Lu}\p{Georgian}"
_SPACED_ENDS = (
    rf"([^.][.!?؟۔।॥։።។။᠃᠉][!?]* )([{_OPENING}]?[{_CAPITAL}\p{{Lo}}])",
    rf"([.][\"”’»)] )([{_OPENING}]|[{_CAPITAL}])",
)
_COMPACT = 0.6
_SLACK = 15  # Added to both lengths, since their ratio means little for short texts.
# Codes that name the same written language as another.
_ALIASES = {"nb": "no", "mvf": "mn-Mong", "zh-yue": "yue", "kor_hang": "ko"}

Value = TypeVar("Value")
Idiom = Literal[
    "hour",
    "half_past",
    "half_to",
    "quarter_past",
    "quarter_to",
    "three_quarters_past",
    "minutes_to_hour",
    "hour_less_minutes",
    "and_a_half",
    "half",
    "tenths",
    "tenths_of_price",
    "percent_off",
]


class Traits(Options):
    """What the table says of a language."""

    name: str = ""
    """Its name in English."""
    letters: str = r"\p{L}"
    """The letters of its script, as the inside of a regex class."""
    words: str = "spaces"
    """The unit that counts as its words, from words.py."""
    spaced: bool = True
    """Whether it writes a space between words."""
    wide_marks: str = ""
    """The full-width punctuation that it writes, which folding makes ASCII."""
    length_factor: float = Field(1.0, gt=0)
    """Its characters per character of English."""
    terseness: float = Field(1.0, ge=1)
    """How many times shorter than that it can be, as in a classical style."""
    digits: dict[str, int] = {}
    """Its digits that Unicode does not count as decimal ones."""
    magnitudes: dict[str, int] = {}
    """Words that multiply the number before them, with their powers of ten."""
    leading_magnitudes: dict[str, int] = {}
    """Those that come before their number."""
    respellings: dict[str, str] = {}
    """Regexes for its own ways of writing figures, each with the plain way."""
    idioms: dict[Idiom, str] = {}
    """Regexes for its ways of telling times, shares and discounts, with `#` for each number."""
    percent_first: bool = False
    """Whether it may write 5% as %5."""
    measures: str = ""
    """A regex for units such as miles, which translators convert."""
    number_words: dict[str, int] = {}
    """Words in lower case that another language may write as figures."""
    sentence_ends: tuple[str, ...] = _SPACED_ENDS
    """Regexes with two groups: a sentence's end with any space after it, and the next one's start."""
    final_marks: str = r".!?…。！？؟۔।॥։።។။᠃᠉:;：；"
    """What a whole sentence ends in, as the inside of a regex class. Empty if it need not."""
    marks_titles: bool = False
    """Whether titles and clauses end in those marks too."""
    romanisations: dict[str, str] = {}
    """Transliterations that are mistaken for it, each with a regex that finds its marks."""
    capitals: dict[str, str] = {}
    """Its letters whose capitals are not Unicode's usual ones."""
    keeps: str = ""
    """Invisible characters that have a meaning in this language and not in most."""
    replacements: dict[str, str] = {}
    """Legacy characters, and what cleaning writes for each."""
    bleu: Literal["13a", "intl", "char", "zh", "ja-mecab", "ko-mecab", "syllables"] = "13a"
    """How metrics divide it: one of sacreBLEU's tokenisers, or into Tibetan syllables."""
    direction: Literal["ltr", "rtl", "vertical"] = "ltr"
    """How it is written."""
    group: str = ""
    """The related languages that it is mined with."""
    bridge: bool = False
    """Whether it is mined with the bridge languages of other groups."""
    encoded: bool = True
    """Whether the encoder can read its script."""
    known: bool = False
    """Whether the encoder was trained on it. If not, it is mined but its pairs get no `quality`."""

    @model_validator(mode="after")
    def _has_regexes(self) -> Self:
        classes = [f"[{chars}]" for chars in (self.letters, self.final_marks) if chars]
        patterns = (
            *classes,
            *self.sentence_ends,
            *self.respellings,
            *self.idioms.values(),
            *self.romanisations.values(),
            self.measures,
        )
        for pattern in patterns if type(self) is Traits else ():  # Only users' rows need it.
            try:
                pl.Series([""]).str.contains(pattern)
            except pl.exceptions.ComputeError:
                raise ValueError(f"{pattern} is not a regular expression") from None
        return self


class Language(Traits):
    """A language's traits, with its `code` as the user spells it and its one canonical `tag`."""

    code: str
    tag: str
    script: str

    # Only languages.toml sets the rest. They are left out of dumps, whose hashes are stored.
    repair: Literal["", "radicals", "tibetan", "cyrillic", "uyghur"] = Field("", exclude=True)
    """The repair in repairs.py that its script needs."""
    lookalikes: tuple[str, str] = Field(("", ""), exclude=True)
    """For that repair: characters that are typed by mistake, and those that they stand for."""
    foreign_spellings: str = Field("", exclude=True)
    """A regex for another language's words, whose look-alikes must not be repaired."""
    fold: Literal["", "han", "mongolian", "uyghur"] = Field("", exclude=True)
    """The fold in repeats.py that unifies its variant letters when duplicates are sought."""
    same_letters: dict[str, str] = Field({}, exclude=True)
    """Without such a fold, the characters that count as others then."""
    joins_particles: bool = Field(False, exclude=True)
    """Whether it attaches particles to a word, so that a term need not end at a space."""

    def __hash__(self) -> int:
        return hash(self.code)

    def __str__(self) -> str:
        return self.code

    @property
    def base(self) -> str:
        """The tag without its script."""
        return self.tag.partition("-")[0]

    def length(self, text: pl.Expr) -> pl.Expr:
        """About how many characters a text would have in English.

        Names and figures in ASCII are as long inside a compact script as anywhere else.
        """
        characters = text.str.len_chars()
        if self.length_factor > _COMPACT:
            return characters / self.length_factor
        plain = text.str.count_matches("[A-Za-z0-9]")
        return (characters - plain) / self.length_factor + plain

    def unfinished(self, text: pl.Expr) -> pl.Expr:
        """Whether a text lacks the mark that would end a sentence."""
        ending = rf"[{self.final_marks}][\p{{P}}\s]*$" if self.final_marks else ""
        return ~text.str.tail(6).str.contains(ending)


LanguagePair = tuple[Language, Language]


def relative_length(a: pl.Expr, b: pl.Expr) -> pl.Expr:
    """The ratio of two lengths in characters of English, drawn towards 1 if both are short."""
    return (a + _SLACK) / (b + _SLACK)


def length_mismatch(a: pl.Expr, b: pl.Expr) -> pl.Expr:
    """The logarithm of the larger ratio between two lengths in characters of English."""
    return relative_length(a, b).log().abs()


def pair_name(langs: LanguagePair) -> str:
    return f"{langs[0]}-{langs[1]}"


def readings(name: str) -> list[tuple[str, str]]:
    """Every way to split a name such as zh-bo or zh-mn-Mong into two language tags."""
    parts, splits = name.split("-"), []
    for cut in range(1, len(parts)):
        with suppress(InputError):
            splits.append((canonical("-".join(parts[:cut])), canonical("-".join(parts[cut:]))))
    return splits


def named_pair(name: str, among: Sequence[LanguagePair]) -> LanguagePair | None:
    """The language pair that a name such as zh-bo refers to, or None if it is not `among` them."""
    return next((pair for pair in among if (pair[0].tag, pair[1].tag) in readings(name)), None)


def for_direction(named: Mapping[str, Value], langs: LanguagePair) -> Value | None:
    """Look up a direction in a mapping whose keys are names such as zh-bo."""
    return next((value for name, value in named.items() if named_pair(name, [langs])), None)


def table() -> dict[str, Any]:
    return package_data.load(__package__, "languages.toml")


def canonical(code: str) -> str:
    """The tag of a code: zho_Hans, zh-CN and cmn are all zh, and zh-TW is zh-Hant."""
    base, script = _parse(code)
    return base if script == _parse(base)[1] else f"{base}-{script}"


@cache
def _parse(code: str) -> tuple[str, str]:
    spelled = _ALIASES.get(code.lower(), code)
    if not (code.isascii() and langcodes.tag_is_valid(spelled)):
        raise InputError(
            f"{code!r} is not a language code. Use a BCP 47 code such as zh, bo, ug or mn-Mong."
        )
    parsed = langcodes.Language.get(spelled)
    if parsed.language != "yue":  # Cantonese belongs to the macrolanguage zh, but is not zh.
        parsed = parsed.prefer_macrolanguage()
    base = parsed.language or "und"
    return _ALIASES.get(base, base), parsed.maximize().script or "Latn"


def language(code: str, overrides: Mapping[str, Traits] | None = None) -> Language:
    """The row for a code. A language that the table lacks has its script's defaults."""
    tag, (base, script) = canonical(code), _parse(code)
    rows = table()["language"]
    inherited = {k: v for k, v in rows.get(base, {}).items() if k in ("name", "group", "known")}
    user_rows = [row for key, row in (overrides or {}).items() if canonical(key) == tag]
    row = (
        {"name": code, "known": base in rows} | _script_row(script) | inherited | rows.get(tag, {})
    )
    for traits in user_rows:
        row |= traits.model_dump(exclude_unset=True)
    return Language(code=code, tag=tag, script=script, **row)


def _script_row(script: str) -> dict[str, Any]:
    row = dict(table()["script"].get(script, {"encoded": False}))
    return _script_row(row.pop("like")) | row if "like" in row else row


def distinct(codes: Sequence[str], overrides: Mapping[str, Traits] | None = None) -> list[Language]:
    """The languages with these codes. Raises InputError if two codes name the same one."""
    langs = [language(code, overrides) for code in codes]
    for a, b in combinations(langs, 2):
        if a.tag == b.tag:
            raise InputError(f"{a} and {b} are the same language. Name each language once.")
    return langs


UNDETERMINED = Language(code="und", tag="und", script="Zyyy", name="Undetermined", encoded=False)
