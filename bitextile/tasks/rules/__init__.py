"""Cheap checks on sentences and pairs, as Polars expressions."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from bitextile.models import identify
from bitextile.schemas.tables import with_reasons
from bitextile.tasks.rules import agreement, content, writing
from bitextile.tasks.rules.custom import CustomRule
from bitextile.tasks.rules.registry import RULES, TEXT_RULES, RuleOptions, Thresholds
from bitextile.text.languages import Language

__all__ = ["RuleOptions", "RuleSet", "Rules", "agreement", "content", "writing"]

_ON_SCORES = {"min_quality", "min_coverage", "min_qe"}
_VERSION = 3  # Raise it when a rule would judge the same text otherwise.


class Rules:
    """The built-in rules, the language identifier and the user's rules, as configured."""

    def __init__(
        self, options: RuleOptions, languages: identify.IdentifyOptions, root: Path
    ) -> None:
        self._options, self._languages = options, languages
        self._custom = [CustomRule(named, root) for named in options.custom]

    @property
    def identifier(self) -> identify.Identifier:
        return identify.load(self._languages)

    def of(self, src: Language, tgt: Language | None = None) -> "RuleSet":
        """The rules for one language's sentences, or for a language pair's pairs."""
        if not tgt:
            return RuleSet((src,), self._options, self._languages)
        options = self._options.of((src, tgt))
        custom = [rule for rule in self._custom if rule.name not in options.off]
        return RuleSet((src, tgt), options, self._languages, custom)


@dataclass(frozen=True)
class RuleSet:
    """Call it on rows, and each gets the name of every rule that it fails, among its `reasons`."""

    langs: tuple[Language, ...]
    options: Thresholds
    identifier: identify.IdentifyOptions
    custom: Sequence[CustomRule] = ()

    @property
    def cache_key(self) -> object:
        options = self.options.model_dump(include=Thresholds.model_fields.keys() - _ON_SCORES)
        custom = [(rule.name, rule.revision) for rule in self.custom]
        identifier = identify.load(self.identifier).revision
        return _VERSION, [*RULES, *TEXT_RULES], self.langs, identifier, options, custom

    def __call__(self, rows: pl.DataFrame) -> pl.DataFrame:
        return self.apply_custom(self.apply_built_in(rows))

    def apply_built_in(self, rows: pl.DataFrame) -> pl.DataFrame:
        if len(self.langs) == 1:
            return self._apply(rows, self._on_text("text", *self.langs))
        src, tgt = self.langs
        on_src, on_tgt = self._on_text("src", src), self._on_text("tgt", tgt)
        checks = {name: check(src, tgt, self.options) for name, check in RULES.items()}
        return self._apply(rows, checks | {name: on_src[name] | on_tgt[name] for name in on_src})

    def apply_custom(self, pairs: pl.DataFrame) -> pl.DataFrame:
        """The user's rules may read any column, and not only the texts."""
        failed = {r.name: r(pairs, self.langs[0], self.langs[1], self.options) for r in self.custom}
        return self._apply(pairs, {name: pl.lit(column) for name, column in failed.items()})

    def _apply(self, rows: pl.DataFrame, checks: dict[str, pl.Expr]) -> pl.DataFrame:
        judged = ~pl.col("reasons").list.contains("empty")  # An empty row needs no other reason.
        used = {name: check for name, check in checks.items() if name not in self.options.off}
        return with_reasons(rows, {name: check & judged for name, check in used.items()})

    def _on_text(self, column: str, lang: Language) -> dict[str, pl.Expr]:
        text, identifier = pl.col(column), identify.load(self.identifier)
        checks = {name: check(text, lang, self.options) for name, check in TEXT_RULES.items()}
        foreign = text.map_batches(lambda texts: identifier.contradicts(texts, lang), pl.Boolean)
        return checks | {"language": foreign}
