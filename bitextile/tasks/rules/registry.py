"""How a rule is declared."""

from collections.abc import Callable

import polars as pl
from pydantic import Field

from bitextile.options import Options
from bitextile.text.languages import Language


class RuleOptions(Options):
    max_length_ratio: float = Field(2.0, gt=1)


Rule = Callable[[Language, Language, RuleOptions], pl.Expr]
RULES: dict[str, Rule] = {}


def rule(name: str) -> Callable[[Rule], Rule]:
    """Register an expression that is true of the pairs to reject, with `name` as their reason."""

    def register(function: Rule) -> Rule:
        RULES[name] = function
        return function

    return register
