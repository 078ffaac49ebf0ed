"""The lexicons for code-switching views, induced from the training pairs."""

from collections.abc import Iterator, Mapping, Sequence

import polars as pl

from bitextile.schemas.frames import fair_sample
from bitextile.tasks.align.statistical import divided
from bitextile.tasks.lexicon import methods
from bitextile.text.languages import Language, LanguagePair

_LEXICON_PAIRS, _MIN_SCORE = 10_000, 0.25


def induced(
    pairs: Mapping[LanguagePair, Iterator[pl.DataFrame]], langs: Sequence[Language]
) -> dict[Language, pl.DataFrame]:
    """For each language, its words' confident translations into the languages it is paired with."""
    lexicons = {
        lang: [pl.DataFrame(schema=dict.fromkeys(("word", "translation", "lang"), pl.String))]
        for lang in langs
    }
    for (a, b), frames in pairs.items():
        sample = fair_sample((rows["id", "src", "tgt"] for rows in frames), _LEXICON_PAIRS)
        if sample.is_empty():
            continue
        src, tgt = divided(sample, (a, b))
        links = methods.statistical_links(src, tgt)
        backward = methods.from_links(tgt, src, links.rename({"i": "j", "j": "i"}))
        for lang, other, entries in ((a, b, methods.from_links(src, tgt, links)), (b, a, backward)):
            confident = methods.best(
                entries.filter(pl.col("score") >= _MIN_SCORE, pl.col("src") != pl.col("tgt")), 3
            )
            lexicons.setdefault(lang, []).append(
                confident.select(word="src", translation="tgt", lang=pl.lit(other.code))
            )
    return {lang: pl.concat(parts) for lang, parts in lexicons.items()}
