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


def _radicals(texts: pl.Series, lang: Language) -> pl.Series:
    """Replace a radical such as ⼈, which PDFs hold for 人, unless the text is about radicals."""

    def repair(suspects: pl.Series) -> pl.Series:
        local = dict(zip(*lang.lookalikes, strict=True))
        characters = {old: local.get(new, new) for old, new in han.radicals().items()}
        about_radicals = suspects.str.contains("部首|偏旁|부수")
        return suspects.zip_with(about_radicals, suspects.str.replace_many(characters))

    return only(texts, han.RADICAL, repair)


# For each `repair` of languages.toml: its name in the `repairs` column, and its function.
_REPAIRS: dict[str, tuple[str, Callable[..., pl.Series]]] = {
    "radicals": ("radicals", _radicals),
    "tibetan": ("tibetan_marks", lambda texts, lang: tibetan.regular(texts)),
    "cyrillic": ("lookalikes", cyrillic.repaired),
    "uyghur": ("lookalikes", lambda texts, lang: uyghur.own_letters(texts)),
}


def repaired(rows: pl.DataFrame, langs: Mapping[str, Language]) -> pl.DataFrame:
    """Repair the columns of clean text that `langs` names: one for sentences, or two for pairs.

    The name of each repair that changed a row is added to its `repairs`. Rows whose `convert_script`
    is true are also written in their language's own Chinese script.
    """
    texts = rows.select(list(langs))
    convert = rows.get_column("convert_script", default=None)
    changed_by: dict[str, pl.Series] = {}
    settled = False
    while not settled:  # One repair can uncover another, as a tag does the bullet inside it.
        settled = True
        for name, repair in _steps(langs, convert):
            before, texts = texts, repair(texts)
            changed = pl.select(pl.any_horizontal(*(texts != before))).to_series()
            if changed.any():
                changed_by[name], settled = changed | changed_by.get(name, False), False
    names = _names(changed_by) if changed_by else NO_REPAIRS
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
        if lang.repair:
            name, repair = _REPAIRS[lang.repair]
            yield name, on(column, partial(repair, lang=lang))
        if convert is not None:
            conversion = partial(chinese.in_own_script, lang=lang)
            yield "script", on(column, partial(only, suspect=convert, change=conversion))
    if len(langs) == 2:
        yield "bullet", bullets.without_lone_bullet


def _names(changed_by: Mapping[str, pl.Series]) -> pl.Expr:
    """Each row's sorted list of names. Lists are slow to build, so each is built once."""
    names = sorted(changed_by)
    lists = [[n for i, n in enumerate(names) if bits >> i & 1] for bits in range(2 ** len(names))]
    chosen = pl.sum_horizontal(
        changed_by[name].cast(pl.UInt32) * 2**i for i, name in enumerate(names)
    )
    return pl.lit(pl.Series(lists, dtype=pl.List(pl.String))).gather(chosen)
