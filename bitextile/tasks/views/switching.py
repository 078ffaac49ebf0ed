"""Views that switch words into other languages: mRASP and CeMAT."""

from typing import NamedTuple

import numpy as np
import polars as pl

from bitextile.tasks.noise.words import (
    MASK,
    SEPARATOR,
    Counts,
    Flags,
    Words,
    bare,
    listed,
    rounded,
    uniform,
)
from bitextile.tasks.views.view import Setting, tag
from bitextile.text.languages import Language, LanguagePair

_LONGEST = 5  # In words, of a lexicon entry.
_MRASP = 0.3
_CEMAT = 0.15  # The most of a source's words that are switched, as in the paper.


def _with_entries(text: Words, entries: pl.Series, lang: Language) -> Words:
    """Merge each run of words that is a multi-word lexicon entry into one word."""
    lengths = Words.of(entries, lang, text.seeds[:0]).lengths
    return text.merged(entries.filter(lengths > 1), min(lengths.max(initial=1), _LONGEST))


def switched(text: Words, where: Flags, lexicon: pl.DataFrame) -> tuple[Words, Flags]:
    """Replace the words in `where` that the lexicon has. Return the text, and which were replaced."""
    entries = lexicon.group_by("word", maintain_order=True).agg("translation")
    candidates = pl.DataFrame(
        {"word": text.plain, "written": text.words, "draw": text.chance("translation")}
    )
    matches = (
        candidates.with_row_index("at")
        .filter(pl.Series(where))
        .join(entries, on="word", maintain_order="left")
    )
    options, written = pl.col("translation"), pl.col("written")
    new = pl.concat_str(
        written.str.extract(r"^[\p{P}\p{S}]*", 0),
        options.list.get((pl.col("draw") * options.list.len()).cast(pl.Int64)),
        written.str.extract(r"[\p{P}\p{S}]*$", 0).str.replace("་", ""),
    )
    where = text.flags(matches["at"].to_numpy())
    return text.replaced(where, matches.select(new).to_series()).set_apart(where), where


def mrasp(rows: pl.DataFrame, langs: LanguagePair, setting: Setting) -> pl.DataFrame:
    """Lin et al. (2020): each source word that has a translation is swapped, with probability 0.3."""
    lexicon = setting.lexicons[langs[0]]
    src = _with_entries(setting.words(rows, "src", langs[0]), lexicon["word"], langs[0])
    mixed, _ = switched(src, src.chance("switch") < _MRASP, lexicon)
    return pl.DataFrame({"input": f"{tag(langs[1])} " + mixed.joined(), "target": rows["tgt"]})


def _aligned(src: Words, tgt: Words, lexicon: pl.DataFrame) -> pl.DataFrame:
    """A one-to-one word alignment by the lexicon, as indices `src` and `tgt`."""
    a = pl.DataFrame({"row": src.rows, "word": src.plain}).with_row_index("src")
    b = pl.DataFrame({"row": tgt.rows, "translation": tgt.plain}).with_row_index("tgt")
    entries = lexicon.select("word", "translation").unique()
    links = (
        a.join(entries, on="word")
        .join(b, on=["row", "translation"])
        .select("src", "tgt")
        .sort("src", "tgt")
    )
    return links.unique("src", keep="first", maintain_order=True).unique(
        "tgt", keep="first", maintain_order=True
    )


def _random_share(text: Words, low: float, high: float, of: Counts) -> Counts:
    return rounded((low + (high - low) * uniform(text.seeds, "rate")) * of, text.seeds, "count")


class Masking(NamedTuple):
    """Both sides' words, and which of them are masked."""

    src: tuple[Words, Flags]
    tgt: tuple[Words, Flags]

    def rows(self) -> pl.DataFrame:
        a, b = (text.replaced(mask, MASK).joined() for text, mask in self)
        lost_a, lost_b = (
            listed(text.words.filter(mask), text.count(mask)).list.join(" ") for text, mask in self
        )
        return pl.DataFrame(
            {
                "input": a + f" {SEPARATOR} " + b,
                "target": (lost_a + f" {SEPARATOR} " + lost_b).str.strip_chars(" "),
            }
        )

    def enclosed(self) -> pl.DataFrame:
        """The sides as `input` and `target`, with each masked word between two marks."""
        sides = (text.replaced(mask, MASK + text.words.filter(mask) + MASK) for text, mask in self)
        return pl.DataFrame([text.joined() for text in sides], ["input", "target"])


def cemat_pairs(rows: pl.DataFrame, langs: LanguagePair, setting: Setting) -> Masking:
    """Li et al. (2022): aligned words are switched in the source and masked in the target.

    Then 10 to 20% of the source's other words are masked, and 20 to 50% of the target's in all.
    """
    lexicon = setting.lexicons[langs[0]]
    direct = lexicon.filter(pl.col("lang").fill_null(langs[1].code) == langs[1].code)
    direct = direct.with_columns(bare(direct["translation"]))
    src = _with_entries(setting.words(rows, "src", langs[0]), direct["word"], langs[0])
    tgt = _with_entries(setting.words(rows, "tgt", langs[1]), direct["translation"], langs[1])
    links = _aligned(src, tgt, direct)
    src_at, tgt_at = links["src"].to_numpy(), links["tgt"].to_numpy()
    wanted = _random_share(tgt, 0.2, 0.5, tgt.lengths).clip(1)
    most = np.minimum(rounded(_CEMAT * src.lengths, src.seeds, "switched"), wanted)
    mixed, is_switched = switched(src, src.some(most, "switch", src.flags(src_at)), lexicon)
    src_mask = src.some(_random_share(src, 0.1, 0.2, src.count(~is_switched)), "mask", ~is_switched)
    paired = tgt.flags(tgt_at[is_switched[src_at]])
    # The target must be no easier than the source, or the decoder would not need the encoder.
    wanted = np.maximum(wanted, -(-src.count(src_mask) * tgt.lengths // src.lengths.clip(1)))
    tgt_mask = paired | tgt.some(wanted - tgt.count(paired), "mask", ~paired)
    return Masking((mixed, src_mask), (tgt, tgt_mask))


def cemat_texts(rows: pl.DataFrame, lang: Language, setting: Setting) -> Masking:
    """A text is paired with itself, and the same 30 to 40% of both sides is masked."""
    text = setting.words(rows, "text", lang)
    mask = text.some(_random_share(text, 0.3, 0.4, text.lengths).clip(1), "mask")
    return Masking((text, mask), (text, mask))
