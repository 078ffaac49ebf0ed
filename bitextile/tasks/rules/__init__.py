"""Cheap checks on sentences and pairs, as Polars expressions."""

from pathlib import Path

import polars as pl

from bitextile.models import identify
from bitextile.schemas.tables import with_reasons
from bitextile.tasks.rules import agreement, content, writing
from bitextile.tasks.rules.custom import CustomRule
from bitextile.tasks.rules.registry import RULES, TEXT_RULES, RuleOptions, Thresholds
from bitextile.text.languages import Language, LanguagePair

__all__ = ["RuleOptions", "Rules", "agreement", "content", "writing"]

_ON_SCORES = {"min_quality", "min_coverage", "min_qe"}
_VERSION = 3  # Raise it when a rule would judge the same text otherwise.


class Rules:
    """The built-in rules, the language identifier and the user's rules, as configured."""

    def __init__(
        self, options: RuleOptions, languages: identify.IdentifyOptions, root: Path
    ) -> None:
        self.options = options
        self.custom = [CustomRule(named, root) for named in options.custom]
        self._languages = languages

    @property
    def identifier(self) -> identify.Identifier:
        return identify.load(self._languages)

    def key(self, langs: tuple[Language] | LanguagePair) -> object:
        """All that the reasons for a language's sentences, or a language pair's pairs, depend on."""
        shared = _VERSION, [*RULES, *TEXT_RULES], langs, self.identifier.revision
        if len(langs) == 1:
            return shared, self.options.model_dump(exclude={"custom", "pair", *_ON_SCORES})
        return (
            shared,
            self.options.of(langs).model_dump(exclude=_ON_SCORES),
            [(rule.name, rule.revision) for rule in self.custom],
        )

    def on_sentences(self, sentences: pl.DataFrame, lang: Language) -> pl.DataFrame:
        return _apply(sentences, self._on_text("text", lang, self.options), self.options)

    def on_pairs(self, pairs: pl.DataFrame, langs: LanguagePair) -> pl.DataFrame:
        options = self.options.of(langs)
        src, tgt = self._on_text("src", langs[0], options), self._on_text("tgt", langs[1], options)
        checks = {name: check(*langs, options) for name, check in RULES.items()}
        checks |= {name: src[name] | tgt[name] for name in src}
        used = [rule for rule in self.custom if rule.name not in options.off]
        checks |= {rule.name: pl.lit(rule(pairs, *langs, options)) for rule in used}
        return _apply(pairs, checks, options)

    def _on_text(self, column: str, lang: Language, options: Thresholds) -> dict[str, pl.Expr]:
        text = pl.col(column)
        checks = {name: check(text, lang, options) for name, check in TEXT_RULES.items()}
        foreign = text.map_batches(
            lambda texts: self.identifier.contradicts(texts, lang), pl.Boolean
        )
        return checks | {"language": foreign}


def _apply(rows: pl.DataFrame, checks: dict[str, pl.Expr], options: Thresholds) -> pl.DataFrame:
    """Give each row the reasons of all the checks that it fails."""
    judged = ~pl.col("reasons").list.contains("empty")  # An empty row needs no other reason.
    used = {name: check for name, check in checks.items() if name not in options.off}
    return with_reasons(rows, {name: check & judged for name, check in used.items()})
