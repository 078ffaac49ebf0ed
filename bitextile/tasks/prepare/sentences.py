"""Lines of one language become sentences."""

import polars as pl

from bitextile.schemas.tables import with_reasons
from bitextile.text.cleaning import clean
from bitextile.text.hashing import hashed
from bitextile.text.keys import is_empty, key, repeat_key
from bitextile.text.languages import Language
from bitextile.text.sentences import sentences


def prepare_sentences(lines: pl.DataFrame, lang: Language, *, split: bool) -> pl.DataFrame:
    """A row for each sentence: `text`, `hash`, `key`, `length`, `reasons`, and its place.

    The place is its `line`, its `part` of that line, and whether it is `spaced` from the next.
    """
    text = pl.col("text")
    ends_line = (pl.col("part").shift(-1, fill_value=0) == 0) & lang.spaced
    rows = (
        lines.with_columns(text=clean(lines["text"], lang))
        .with_columns(text=sentences(text, lang) if split else pl.concat_list(text))
        .with_columns(part=pl.int_ranges(text.list.len(), dtype=pl.UInt32))
        .explode("text", "part")
        .with_columns(text.str.strip_chars_end(" "), spaced=text.str.ends_with(" ") | ends_line)
        .with_columns(hash=hashed(text), key=key(text), length=lang.length(text).cast(pl.Float32))
    )
    rows = rows.with_columns(repeat_key=repeat_key(pl.col("key"), text))
    checks = {"malformed": pl.col("malformed"), "empty": is_empty(pl.col("key"))}
    return with_reasons(rows, checks).select(pl.exclude("malformed", "reasons"), "reasons")
