"""Sorting lines of mixed languages."""

from collections.abc import Sequence

import polars as pl

from bitextile.models.identify import Identifier
from bitextile.schemas.tables import with_reasons
from bitextile.text.cleaning import clean
from bitextile.text.languages import UNDETERMINED, Language


def identified(identifier: Identifier, lines: pl.DataFrame) -> pl.DataFrame:
    """Add the `tag` of each line's language."""
    return lines.with_columns(tag=identifier.identify(clean(lines["text"], UNDETERMINED)))


def in_language(lines: pl.DataFrame, lang: Language, among: Sequence[Language]) -> pl.DataFrame:
    """The lines of one language. Lines in none of `among` go to UNDETERMINED, and are rejected."""
    # The identifier does not tell Traditional from Simplified, so zh stands for zh-Hant too.
    homes = {other.base: other.code for other in among} | {other.tag: other.code for other in among}
    chosen = lines.filter(pl.col("tag").replace_strict(homes, default="und") == lang.code)
    foreign = pl.col("text").str.contains(r"[\p{L}\p{N}]")  # The rest is `empty`.
    return with_reasons(chosen.drop("tag"), {"language": foreign} if lang == UNDETERMINED else {})
