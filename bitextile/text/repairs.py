"""Repairs undo a known accident of typing or of a file format, where only one reading is possible.

They take clean text and give clean text. Repairing twice changes nothing more, and no repair
changes a text's key.
"""

from collections.abc import Callable, Iterator, Mapping
from functools import partial

import polars as pl

from bitextile.text import bullets, chinese, cyrillic, han, tags, tibetan, uyghur
from bitextile.text.cleaning import only
from bitextile.text.languages import Language

Repair = Callable[[pl.Series], pl.Series]
NO_REPAIRS = pl.lit([], pl.List(pl.String))


def _radicals(**own_forms: str) -> dict[str, Repair]:
    """A PDF holds ⼈, the radical, for 人. A text about radicals means them."""

    def repair(texts: pl.Series) -> pl.Series:
        characters = {old: own_forms.get(new, new) for old, new in han.radicals().items()}
        return texts.zip_with(
            texts.str.contains("部首|偏旁|부수"), texts.str.replace_many(characters)
        )

    return {"radicals": lambda texts: only(texts, han.RADICAL, repair)}


def _lookalikes(typed: str = "", meant: str = "", foreign: str = "") -> dict[str, Repair]:
    """The repair of a Cyrillic language, with the letters that only it has look-alikes for."""
    letters = dict(zip(typed, meant, strict=True))
    return {"lookalikes": partial(cyrillic.repaired, letters=letters, foreign=foreign)}


# Spellings with є and ї that Mongolian cannot have, as in Сергіївка, Київ, їжак and Євген.
_UKRAINIAN = "(?i)[іґ]|[аеиоуяю][їє]|ї[ає]|^[єї][бвгджклмнпрстф]+[аео]"
# By script, and by language tag where a language differs from its script.
_REPAIRS: dict[str, dict[str, Repair]] = {
    "Hans": _radicals(戶="户", 黃="黄"),
    "Hant": _radicals(),
    "Hani": _radicals(),
    "Jpan": _radicals(戶="戸", 黃="黄", 黑="黒"),
    "Kore": _radicals(),
    "Tibt": {"tibetan_marks": tibetan.regular},
    "Cyrl": _lookalikes(),
    "be": _lookalikes("iI", "іІ"),
    "cv": _lookalikes("ăĂĕĔçÇÿŸ", "ӑӐӗӖҫҪӳӲ"),
    "kk": _lookalikes("iIəƏɵƟ", "іІәӘөӨ"),
    "mk": _lookalikes("jJ", "јЈ"),
    # Latin y stays, since it is typed for both у and ү.
    "mn": _lookalikes("єЄѳѲθΘɵƟїЇvVyY", "өӨөӨөӨөӨүҮүҮyY", _UKRAINIAN),
    "sr": _lookalikes("jJ", "јЈ"),
    "tt": _lookalikes("əƏɵƟ", "әӘөӨ"),
    "uk": _lookalikes("iIïÏ", "іІїЇ"),
    "ug": {"lookalikes": uyghur.own_letters},
}


def repaired(rows: pl.DataFrame, langs: Mapping[str, Language]) -> pl.DataFrame:
    """Repair the columns of clean text that `langs` names: one for sentences, or two for pairs.

    The name of each repair that changed a row is added to its `repairs`. Rows whose `convert_script`
    is true are also written in their language's own Chinese script.
    """
    texts = rows.select(list(langs))
    convert = rows.get_column("convert_script", default=None)
    made: dict[str, pl.Series] = {}
    settled = False
    while not settled:  # One repair can uncover another, as a tag does the bullet inside it.
        settled = True
        for name, repair in _steps(langs, convert):
            before, texts = texts, repair(texts)
            changed = pl.select(pl.any_horizontal(*(texts != before))).to_series()
            if changed.any():
                made[name], settled = changed | made.get(name, False), False
    names = _names(made) if made else NO_REPAIRS
    if "repairs" in rows:
        names = pl.col("repairs").fill_null(NO_REPAIRS).list.concat(names).list.unique().list.sort()
    return rows.with_columns(*texts, repairs=names).drop("convert_script", strict=False)


def _steps(
    langs: Mapping[str, Language], convert: pl.Series | None
) -> Iterator[tuple[str, Callable[[pl.DataFrame], pl.DataFrame]]]:
    """The repairs that apply to these columns, with their names."""

    def on(column: str, repair: Repair) -> Callable[[pl.DataFrame], pl.DataFrame]:
        return lambda texts: texts.with_columns(repair(texts[column]).alias(column))

    if len(langs) == 2:
        yield "tags", tags.without_shared_tags
    for column, lang in langs.items():
        for name, repair in _REPAIRS.get(lang.tag, _REPAIRS.get(lang.script, {})).items():
            yield name, on(column, repair)
        if convert is not None:
            conversion = partial(chinese.in_own_script, lang=lang)
            yield "script", on(column, partial(only, suspect=convert, change=conversion))
    if len(langs) == 2:
        yield "bullet", bullets.without_lone_bullet


def _names(made: Mapping[str, pl.Series]) -> pl.Expr:
    """Each row's sorted list of names. Lists are slow to build, so each is built once."""
    names = sorted(made)
    lists = [[n for i, n in enumerate(names) if bits >> i & 1] for bits in range(2 ** len(names))]
    chosen = pl.sum_horizontal(made[name].cast(pl.UInt32) * 2**i for i, name in enumerate(names))
    return pl.lit(pl.Series(lists, dtype=pl.List(pl.String))).gather(chosen)
