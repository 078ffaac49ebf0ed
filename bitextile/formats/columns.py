"""Which columns hold the texts, in every format that has columns."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from bitextile.errors import InputError
from bitextile.formats.labels import matching, spelled_as, tag_of_code, tag_of_heading
from bitextile.formats.rows import ReadOptions, text_columns
from bitextile.text.languages import Language

# In order of preference, since beside src and tgt a `source` is where the pair came from.
_PAIR_ROLES = (
    ("src", "tgt"),
    ("src", "trg"),
    ("src text", "tgt text"),
    ("source text", "target text"),
    ("source sentence", "target sentence"),
    ("source", "target"),
    ("source", "translation"),
    ("original", "translation"),
    ("text", "translation"),
    ("原文", "译文"),
)
_TEXT_ROLES = (("text",), ("sentence",))
ROLES = {name for names in (*_PAIR_ROLES, *_TEXT_ROLES) for name in names}


@dataclass(frozen=True)
class Layout:
    """The positions of the texts, and of `src_lang` and `tgt_lang` if rows name their languages."""

    texts: Sequence[int]
    codes: Sequence[int] = ()

    @property
    def used(self) -> list[int]:
        return [*self.texts, *self.codes]

    def select(
        self, rows: pl.DataFrame, cell: Callable[[int], pl.Expr], langs: Sequence[Language]
    ) -> pl.DataFrame:
        """Build a reader's output from rows with `line`, `malformed` and their `raw` text."""
        texts, bad = [cell(index) for index in self.texts], pl.col("malformed")
        if self.codes:
            src, tgt = (_side(rows, cell(index), langs) for index in self.codes)
            sides = range(len(langs))
            texts = [pl.when(src == i).then(texts[0]).when(tgt == i).then(texts[1]) for i in sides]
            bad |= ~pl.all_horizontal(src.eq_missing(i) | tgt.eq_missing(i) for i in sides)
        texts = [pl.when(bad).then("raw").otherwise(texts[0])] + [
            pl.when(~bad).then(text) for text in texts[1:]
        ]
        named = dict(zip(text_columns(langs), texts, strict=True))
        return rows.lazy().select("line", **named, malformed=bad).collect()


def find(
    path: Path, names: Sequence[str], langs: Sequence[Language], options: ReadOptions
) -> Layout | None:
    """The layout that these headings give, if they name every text."""
    if options.columns:
        return _layout(path, names, [_given(names, column) for column in options.columns])
    with_codes = _layout(
        path, names, [spelled_as(names, n) for n in ("src", "tgt", "src_lang", "tgt_lang")]
    )
    if with_codes and langs:
        return Layout(with_codes.texts[:2], with_codes.texts[2:])
    tags = [tag_of_heading(name, langs) for name in names]
    by_language = [_of_language(names, tags, lang, langs) for lang in langs]
    roles = _PAIR_ROLES if len(langs) > 1 else _TEXT_ROLES
    for candidates in (
        by_language,
        *([spelled_as(names, name) for name in role] for role in roles),
    ):
        if layout := _layout(path, names, candidates):
            return layout
    return None


def require(
    path: Path, names: Sequence[str], langs: Sequence[Language], options: ReadOptions
) -> Layout:
    if layout := find(path, names, langs, options):
        return layout
    raise not_found(str(path), names, langs, options)


def not_found(
    where: str, names: Sequence[str], langs: Sequence[Language], options: ReadOptions
) -> InputError:
    wanted = " and ".join(map(str, options.columns or langs)) or "the text"
    shown = ", ".join(repr(name[:30]) for name in names[:12]) or "none"
    return InputError(
        f"{where}: cannot tell which columns hold {wanted}. Its columns are: {shown}.\n"
        "Head each with its language, or give `columns`: names, or numbers from 1, in the order "
        "of the languages."
    )


def sides(
    path: Path, codes: Sequence[str | None], langs: Sequence[Language], options: ReadOptions
) -> Sequence[int]:
    """For each of `langs`, whether it is a bilingual file's source (0) or target (1).

    `codes` are the source and target languages that the file declares, if it does.
    """
    if options.columns:
        return require(path, ("source", "target"), langs, options).texts
    tags = [tag_of_code(code or "") for code in codes]
    orders = [(0, 1), (1, 0)] if len(langs) > 1 else [(0,), (1,)]
    for assumed in ([], [side for side in (0, 1) if not tags[side]]):
        for order in orders:
            if all(
                side in assumed or side in _of_language([c or "" for c in codes], tags, lang, langs)
                for side, lang in zip(order, langs, strict=False)
            ):
                return order
    raise InputError(
        f"{path} translates {codes[0] or 'its source'} into {codes[1] or 'another language'}, but "
        f"is read for {' and '.join(map(str, langs))}.\nCorrect the languages, or give `columns`: "
        '"source" or "target" for each.'
    )


def _given(names: Sequence[str], column: int | str) -> list[int]:
    if isinstance(column, int):
        return [column - 1] if column <= len(names) else []
    return spelled_as(names, column) or spelled_as(names, f"translation.{column}")


def _of_language(
    names: Sequence[str], tags: Sequence[str | None], lang: Language, langs: Sequence[Language]
) -> list[int]:
    # A bare code gets no preference: beside "Indonesian", id is not the language.
    exact = [] if lang.code.isalpha() else spelled_as(names, lang.code)
    return exact or matching(tags, lang, langs)


def _layout(path: Path, names: Sequence[str], candidates: list[list[int]]) -> Layout | None:
    if not (candidates and all(candidates)):
        return None
    for indices in candidates:
        if len(indices) > 1:
            listed = " and ".join(f"{index + 1} ({names[index]})" for index in indices)
            raise InputError(
                f"{path}: columns {listed} could hold the same text.\n"
                "Choose with `columns`, by name or number."
            )
    return Layout([indices[0] for indices in candidates])


def _side(rows: pl.DataFrame, code: pl.Expr, langs: Sequence[Language]) -> pl.Expr:
    """Which of `langs` each row's code is, or null."""
    order = {lang.tag: side for side, lang in enumerate(langs)}
    codes = rows.select(code.drop_nulls().unique()).to_series()
    known = pl.Series([order.get(tag_of_code(one) or "") for one in codes], dtype=pl.Int8)
    return code.replace_strict(codes, known, default=None, return_dtype=pl.Int8)
