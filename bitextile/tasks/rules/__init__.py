"""Cheap checks on pairs, as Polars expressions."""

import polars as pl

from bitextile.schemas.tables import with_reasons
from bitextile.tasks.rules import agreement
from bitextile.tasks.rules.registry import RULES, RuleOptions
from bitextile.text.languages import LanguagePair

__all__ = ["RuleOptions", "agreement", "apply_rules"]


def apply_rules(pairs: pl.DataFrame, langs: LanguagePair, options: RuleOptions) -> pl.DataFrame:
    """Give each pair the reasons of all the rules that it fails. An empty pair needs no others."""
    whole = ~pl.col("reasons").list.contains("empty")
    return with_reasons(
        pairs, {name: rule(*langs, options) & whole for name, rule in RULES.items()}
    )
