"""The lexicons that the views which switch words draw on."""

from collections.abc import Iterator, Mapping, Sequence

import polars as pl

from bitextile.schemas.frames import fair_sample
from bitextile.tasks.align.statistical import divided
from bitextile.tasks.lexicon import methods
from bitextile.text.languages import Language, LanguagePair

_LEXICON_PAIRS, _SURE = 10_000, 0.25


def induced(
    pairs: Mapping[LanguagePair, Iterator[pl.DataFrame]], langs: Sequence[Language]
) -> dict[Language, pl.DataFrame]:
    """For each language, its words' sure translations into every language that it has pairs with."""
    found = {
        lang: [pl.DataFrame(schema=dict.fromkeys(("word", "translation", "lang"), pl.String))]
        for lang in langs
    }
    for (a, b), frames in pairs.items():
        sample = fair_sample((rows["id", "src", "tgt"] for rows in frames), _LEXICON_PAIRS)
        if sample.is_empty():
            continue
        src, tgt = divided(sample, (a, b))
        links = methods.statistical_links(src, tgt)
        turned = methods.from_links(tgt, src, links.rename({"i": "j", "j": "i"}))
        for own, other, entries in ((a, b, methods.from_links(src, tgt, links)), (b, a, turned)):
            sure = methods.best(
                entries.filter(pl.col("score") >= _SURE, pl.col("src") != pl.col("tgt")), 3
            )
            found.setdefault(own, []).append(
                sure.select(word="src", translation="tgt", lang=pl.lit(other.code))
            )
    return {lang: pl.concat(own) for lang, own in found.items()}
