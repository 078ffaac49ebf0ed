"""Lines of one language become sentences."""

import polars as pl

from bitextile.schemas.tables import with_reasons
from bitextile.text.chinese import in_other_script
from bitextile.text.cleaning import clean
from bitextile.text.hashing import hashed
from bitextile.text.keys import is_empty, key
from bitextile.text.languages import Language
from bitextile.text.repairs import NO_REPAIRS, repaired
from bitextile.text.repeats import repeat_key
from bitextile.text.sentences import sentences


def prepare_sentences(lines: pl.DataFrame, lang: Language, *, split: bool) -> pl.DataFrame:
    """A row for each sentence: `text`, `hash`, `key`, `length`, `repairs`, `reasons`, and its place.

    The place is its `line`, its `part` of that line, and whether it is `spaced` from the next.
    """
    text = pl.col("text")
    ends_line = (pl.col("part").shift(-1, fill_value=0) == 0) & lang.spaced
    cleaned = clean(lines["text"], lang)
    # Lines are repaired first, since the splitter reads their letters.
    rows = (
        repaired(lines.with_columns(text=cleaned), {"text": lang})
        .with_columns(typed=pl.when(text != cleaned).then(cleaned))
        .with_columns(text=sentences(text, lang) if split else pl.concat_list(text))
        .with_columns(part=pl.int_ranges(text.list.len(), dtype=pl.UInt32))
        .explode("text", "part")
        .with_columns(text.str.strip_chars_end(" "), spaced=text.str.ends_with(" ") | ends_line)
        .with_columns(hash=hashed(text), key=key(text), length=lang.length(text).cast(pl.Float32))
    )
    untouched = pl.col("typed").str.contains(text, literal=True)
    rows = rows.with_columns(
        repairs=pl.when(untouched).then(NO_REPAIRS).otherwise("repairs"),
        lang=pl.lit(lang.code),
        repeat_key=repeat_key(text, lang),
        other_script=in_other_script(rows["text"], lang),
    ).drop("typed")
    checks = {"malformed": pl.col("malformed"), "empty": is_empty(pl.col("key"))}
    return with_reasons(rows, checks).select(pl.exclude("malformed", "reasons"), "reasons")
