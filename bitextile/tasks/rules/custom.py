"""The user's own rules: Python functions named in the configuration."""

import runpy
from importlib import import_module
from pathlib import Path

import polars as pl

from bitextile.errors import InputError
from bitextile.tasks.rules.registry import Rule, Thresholds
from bitextile.text.hashing import file_digest
from bitextile.text.languages import Language


class CustomRule:
    """A function like a built-in rule. Its name is the reason that it gives."""

    def __init__(self, named: str, root: Path) -> None:
        self.named = named
        place, _, self.name = named.rpartition(":")
        try:
            names = (
                runpy.run_path(str(root / place))
                if place.endswith(".py")
                else vars(import_module(place))
            )
            self.function: Rule = names[self.name]
            self.revision = file_digest(Path(names["__file__"]))
        except Exception as error:
            raise self._failure(error) from error

    def __call__(
        self, pairs: pl.DataFrame, src: Language, tgt: Language, options: Thresholds
    ) -> pl.Series:
        try:
            failed = pairs.with_columns(failed=self.function(src, tgt, options))["failed"]
            if failed.dtype != pl.Boolean:
                raise TypeError(f"it gives {failed.dtype}, and not true or false")
        except Exception as error:
            raise self._failure(error) from error
        return failed

    def _failure(self, error: Exception) -> InputError:
        return InputError(
            f"The rule {self.named} failed: {type(error).__name__}: {error}\n"
            "Name it as file.py:function. It takes (src, tgt, options) and returns a Polars "
            "expression that is true of the pairs to reject."
        )
