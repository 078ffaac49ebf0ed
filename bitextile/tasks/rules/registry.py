"""How a rule is declared, and the options of all of them."""

from collections.abc import Callable, Sequence
from typing import Self

import polars as pl
from pydantic import Field, model_validator

from bitextile.options import Options
from bitextile.text.languages import Language, LanguagePair, named_pair, readings


class Thresholds(Options):
    off: tuple[str, ...] = ()
    """Rules that are not applied."""
    min_length: int = Field(0, ge=0)
    """In characters of English."""
    max_length: int = Field(2_000, gt=0)
    """In characters of English."""
    max_length_ratio: float = Field(2.0, gt=1)
    """The longer side's length over the shorter's, after allowing for how compact each script is."""
    max_unfinished_ratio: float = Field(1.5, ge=1)
    """The same, where the shorter side breaks off."""
    min_script_share: float = Field(0.2, ge=0, le=1)
    """The least share of a text's letters that must be in its language's script."""
    max_url_share: float = Field(0.5, ge=0, le=1)
    """The greatest share of a text that may be web addresses."""
    max_code_share: float = Field(0.1, ge=0, le=1)
    """The greatest share of a text that may be symbols of program code."""
    max_repeats: int = Field(3, ge=2)
    """How often a phrase may come in a row."""
    min_quality: float = Field(0.5, ge=0, le=1)
    """For given pairs."""
    min_coverage: float = Field(0.1, ge=0, le=1)
    """The share of words that are linked."""
    min_qe: float | None = None
    """The estimated rating."""


class RuleOptions(Thresholds):
    custom: tuple[str, ...] = ()
    """The user's own rules, each as `file.py:function` or `module:function`."""
    pair: dict[str, Thresholds] = {}
    """What differs for one language pair, by its name."""

    @model_validator(mode="after")
    def _names_rules(self) -> Self:
        known = {
            *RULES,
            *TEXT_RULES,
            "language",
            "duplicate",
            "near_duplicate",
            "low_quality",
            "low_alignment",
            "low_qe",
        }
        known |= {name.rpartition(":")[2] for name in self.custom}
        for off in (self.off, *(override.off for override in self.pair.values())):
            if unknown := set(off) - known:
                raise ValueError(
                    f"`off` names {min(unknown)}. The rules are {', '.join(sorted(known))}"
                )
        for name in self.pair:
            if not readings(name):
                raise ValueError(f"{name} is not the name of a language pair, such as zh-bo")
        return self

    def unused(self, pairs: Sequence[LanguagePair]) -> list[str]:
        """The names under `pair` that are none of these language pairs."""
        return [name for name in self.pair if not any(_names(name, langs) for langs in pairs)]

    def of(self, langs: LanguagePair) -> Thresholds:
        """The thresholds for one language pair."""
        values = self.model_dump(include=set(Thresholds.model_fields))
        for name, override in self.pair.items():
            if _names(name, langs):
                values |= override.model_dump(exclude_unset=True) | {"off": self.off + override.off}
        return Thresholds(**values)


def _names(name: str, langs: LanguagePair) -> bool:
    return bool(named_pair(name, [langs, langs[::-1]]))


Rule = Callable[[Language, Language, Thresholds], pl.Expr]
TextRule = Callable[[pl.Expr, Language, Thresholds], pl.Expr]

RULES: dict[str, Rule] = {}
TEXT_RULES: dict[str, TextRule] = {}


def rule(name: str) -> Callable[[Rule], Rule]:
    """Register an expression that is true of the pairs to reject, with `name` as their reason."""
    return lambda function: RULES.setdefault(name, function)


def text_rule(name: str) -> Callable[[TextRule], TextRule]:
    """Register a rule on one text. It checks sentences before mining, and both sides of a pair."""
    return lambda function: TEXT_RULES.setdefault(name, function)


def where(suspect: pl.Expr, text: pl.Expr, check: Callable[[pl.Series], pl.Series]) -> pl.Expr:
    """A costly check, run only on the texts that a cheap one suspects."""
    return _on_suspects(suspect, [text], check)


def where_pair(suspect: pl.Expr, check: Callable[[pl.Series, pl.Series], pl.Series]) -> pl.Expr:
    """The same for a check on both sides of a pair."""
    return _on_suspects(suspect, [pl.col("src"), pl.col("tgt")], check)


def _on_suspects(
    suspect: pl.Expr, texts: list[pl.Expr], check: Callable[..., pl.Series]
) -> pl.Expr:
    def run(columns: Sequence[pl.Series]) -> pl.Series:
        verdicts, *sides = columns
        rows = verdicts.arg_true()
        if not len(rows):
            return verdicts
        return verdicts.scatter(rows, check(*(side.gather(rows) for side in sides)))

    return pl.map_batches([suspect, *texts], run, pl.Boolean)
