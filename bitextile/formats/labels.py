"""The language that a label names: a column's heading, or a code inside a file."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache

from bitextile.errors import InputError
from bitextile.text.languages import Language, canonical, table

LONGEST = 40
_CODE = re.compile(r"[a-z]{2,3}([-_][a-z0-9]{2,8})*")
# Words that go with a language in a heading: text_zh, Source (English), 藏文译文.
_FILLER = re.compile(
    r"(?<![a-z])(source|target|src|tgt|trg|text|sentence|translation|original)s?(?![a-z])"
    r"|原文|译文|句子|文本"
)
# Usual names that the Unicode CLDR lacks.
_NAMES = {
    "zh": "汉语,漢語,华语,普通话,简体中文,中文 简体,mandarin,simplified chinese,རྒྱ་ཡིག,རྒྱ་སྐད",
    "zh-Hant": "繁体中文,繁體中文,中文 繁体,中文 繁體,traditional chinese,chinese traditional",
    "bo": "བོད་ཡིག",
    "ug": "维语,uighur,ئۇيغۇر تىلى",
    "mn": "蒙语",
    "mn-Mong": "传统蒙古语,traditional mongolian",
}


@lru_cache(maxsize=4096)
def tag_of_code(code: str) -> str | None:
    code = code.strip().lower()
    try:
        return canonical(code) if _CODE.fullmatch(code) else None
    except InputError:
        return None


def tag_of_name(name: str, langs: Sequence[Language]) -> str | None:
    """The tag for a language's name in English, Chinese, itself or one of `langs`."""
    names = _names(tuple(lang.base for lang in langs))
    return names.get(_folded(name)) or names.get(_folded(re.sub(r"[(（].*", "", name)))


def tag_of_heading(heading: str, langs: Sequence[Language]) -> str | None:
    if len(heading.strip()) > LONGEST:
        return None
    label = _FILLER.sub("", heading.lower()).strip(" \t\xa0\ufeff_-.:：()（）[]")
    return tag_of_code(label) or tag_of_name(label, langs)


def matching(tags: Sequence[str | None], lang: Language, langs: Sequence[Language]) -> list[int]:
    """The indices of a language's tag. If it is absent, mn counts as mn-Mong unless both are wanted."""
    wanted = lang.tag if lang.tag in tags or lang.base in (o.tag for o in langs) else lang.base
    return [index for index, tag in enumerate(tags) if tag == wanted]


def spelled_as(labels: Sequence[str], code: str) -> list[int]:
    """The indices of the labels that are exactly this code or name, which tells en-GB from en-US."""
    return [index for index, label in enumerate(labels) if _folded(label) == _folded(code)]


@lru_cache(maxsize=4096)
def _folded(name: str) -> str:
    """Chinese names end in 语 for speech and 文 for writing, and headings use either."""
    return re.sub(r"[-_\s()（）་།\ufeff]+", " ", name.casefold()).strip().replace("文", "语")


@cache
def _names(wanted: tuple[str, ...]) -> dict[str, str]:
    from language_data.names import code_to_names  # type: ignore[import-untyped]

    names = {}
    for base in (*(tag.partition("-")[0] for tag in table()["language"]), *wanted):
        known = code_to_names(base)
        for locale in {"en", "zh", "zh-Hant", base, *wanted} & known.keys():
            names[_folded(known[locale])] = base
    return names | {_folded(name): tag for tag, all_ in _NAMES.items() for name in all_.split(",")}
