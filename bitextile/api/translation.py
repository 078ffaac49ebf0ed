"""Translating sentences, and scoring translations against references."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Unpack

import polars as pl

from bitextile.api.job import Texts, job, split_options
from bitextile.api.options import DecodingKeywords, Keywords
from bitextile.api.outputs import streamable
from bitextile.errors import InputError
from bitextile.models import translate as translators
from bitextile.models.translate import Decoding, Hypothesis
from bitextile.progress import progress
from bitextile.schemas.tables import TRANSLATIONS
from bitextile.tasks import metrics
from bitextile.tasks.noise.words import SEPARATOR
from bitextile.tasks.views.constraints import share_met
from bitextile.text.languages import UNDETERMINED

_BATCH_LINES = 20_000


@streamable
def translate(
    model: str | Path | Sequence[str],
    texts: Texts,
    langs: Sequence[str] | None = None,
    **options: Unpack[DecodingKeywords],
) -> Iterator[pl.DataFrame]:
    """Translate `texts`.

    Args:
        model: A folder or a hub name. Or as a list, a command that reads and writes lines.
        langs: The source and target languages, if the model has several.

    Returns:
        A row for each translation, and so `n_best` for each text: its `line` from 1, `text`,
        `score`, `tokens` and `token_scores`.

    >>> bitextile.translate("model", ["The man buys one red house."], n_best=2)["line"].to_list()
    [1, 1]
    """
    yield TRANSLATIONS.to_frame()
    first_line = 1
    for batch in hypotheses(model, texts, langs, **options):
        rows = [
            (line, h.text, h.score, list(h.tokens), list(h.token_scores))
            for line, n_best in enumerate(batch, first_line)
            for h in n_best
        ]
        first_line += len(batch)
        yield pl.DataFrame(rows, TRANSLATIONS, orient="row")


def hypotheses(
    model: str | Path | Sequence[str],
    texts: Texts,
    langs: Sequence[str] | None = None,
    **options: Unpack[DecodingKeywords],
) -> Iterator[list[list[Hypothesis]]]:
    """Like `translate`, but yield batches that hold an n-best list for each line."""
    decoding, rest = split_options(Decoding, options)
    with job(rest) as work:
        direction = work.pair(langs) if langs else None
        cleaned = work.cleaned(texts, direction[0] if direction else UNDETERMINED)
        shards = work.models.cache.store(lines.to_frame("text") for lines in cleaned)
        translator = translators.load(str(model) if isinstance(model, Path) else model, direction)
        count = 0
        for rows in shards:
            if False in (fits := translator.fits(rows["text"].to_list())):
                raise InputError(
                    f"Line {count + fits.index(False) + 1:,} is too long to translate whole.\n"
                    "Put each sentence on a line of its own."
                )
            count += len(rows)
        with progress("Translating", count) as advance:
            for batch in (batch for rows in shards for batch in rows.iter_slices(_BATCH_LINES)):
                yield translator.translate(batch["text"].to_list(), decoding, advance)


def evaluate(
    hypotheses: Texts,
    references: Texts,
    lang: str,
    *,
    baseline: Texts | None = None,
    terms: Texts | None = None,
    **options: Unpack[Keywords],
) -> dict[str, metrics.Metric]:
    """Score `hypotheses` against `references` in `lang`. Neither is cleaned, as in sacreBLEU.

    Args:
        baseline: Another system's translations, for a paired bootstrap test of the difference.
        terms: The inputs, with each required term after <sep>. Adds the share of them that was met.

    Returns:
        BLEU, chrF, TER and NIST by name, each with `score`, `signature`, `baseline` and `p`.

    >>> bitextile.evaluate(["the cat sat down"], ["the dog sat down"], "en")["TER"].score
    25.0
    """
    with job(options) as work:
        language = work.language(lang)

        def read(texts: Texts, role: str) -> pl.Series:
            """The lines, in a series that is named for their file."""
            source, frames = work.open(texts, (language,), role)
            lines = pl.concat(frames)["text"].fill_null("").str.strip_chars_end()
            return lines.alias(source.names[0])

        wanted, system = read(references, "The reference"), read(hypotheses, "The translation")
        other = None if baseline is None else read(baseline, "The baseline")
        inputs = None if terms is None else read(terms, "The terms")
    if wanted.is_empty():
        raise InputError(f"{wanted.name} is empty, so there is nothing to compare with.")
    for lines in (system, other, inputs):
        if lines is not None and len(lines) != len(wanted):
            raise InputError(
                f"{lines.name} has {len(lines):,} lines and {wanted.name} has {len(wanted):,}, "
                f"so they cannot be compared."
            )
    scores = metrics.evaluate(system, wanted, language, other)
    if inputs is not None:
        if (share := share_met(system, inputs, language)) is None:
            raise InputError(
                f"{inputs.name} has no terms. Each comes after {SEPARATOR}, as in the view "
                "constraints."
            )
        other_share = None if other is None else 100 * (share_met(other, inputs, language) or 0)
        scores["Terms"] = metrics.Metric(100 * share, "case:lc", other_share)
    return scores
