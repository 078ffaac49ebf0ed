"""Translating files, and judging translations."""

from collections.abc import Iterator, Sequence

import polars as pl

from bitextile.api.job import Job, Texts
from bitextile.errors import InputError
from bitextile.models import translate as translators
from bitextile.models.translate import Decoding, Hypothesis
from bitextile.progress import progress
from bitextile.tasks.metrics import Metric
from bitextile.tasks.metrics import evaluate as compared
from bitextile.tasks.noise.words import SEPARATOR
from bitextile.tasks.views.constraints import share_met
from bitextile.text.languages import UNDETERMINED

_AT_ONCE = 20_000


def translate(
    job: Job,
    model: str | Sequence[str],
    texts: Texts,
    codes: Sequence[str] | None,
    decoding: Decoding,
) -> Iterator[list[list[Hypothesis]]]:
    """The translations of every line in order, some lines at a time."""
    langs = job.pair(codes) if codes else None
    lines = job.models.cache.store(
        own.to_frame("text") for own in job.cleaned(texts, langs[0] if langs else UNDETERMINED)
    )
    translator, count = translators.load(model, langs), 0
    for rows in lines:
        if False in (fits := translator.fits(rows["text"].to_list())):
            raise InputError(
                f"Line {count + fits.index(False) + 1:,} is too long to translate whole.\n"
                "Put each sentence on a line of its own."
            )
        count += len(rows)
    with progress("Translating", count) as advance:
        for part in (part for rows in lines for part in rows.iter_slices(_AT_ONCE)):
            yield translator.translate(part["text"].to_list(), decoding, advance)


def evaluate(
    job: Job,
    hypotheses: Texts,
    references: Texts,
    code: str,
    baseline: Texts | None,
    terms: Texts | None = None,
) -> dict[str, Metric]:
    """The texts are compared as they are written, so that sacreBLEU gives the same figures."""
    lang = job.language(code)

    def read(texts: Texts, role: str) -> tuple[str, pl.Series]:
        found, frames = job.open(texts, (lang,), role)
        return found.names[0], pl.concat(frames)["text"].fill_null("").str.strip_chars_end()

    (name, wanted), *systems = (
        read(texts, role)
        for texts, role in (
            (references, "The reference"),
            (hypotheses, "The translation"),
            (baseline, "The baseline"),
        )
        if texts is not None
    )
    if wanted.is_empty():
        raise InputError(f"{name} is empty, so there is nothing to compare with.")
    required = [] if terms is None else [read(terms, "The terms")]
    for other, own in (*systems, *required):
        if len(own) != len(wanted):
            raise InputError(
                f"{other} has {len(own):,} lines and {name} has {len(wanted):,}, "
                f"so they cannot be compared."
            )
    metrics = compared(systems[0][1], wanted, lang, systems[1][1] if baseline is not None else None)
    for other, inputs in required:
        shares = [share_met(own, inputs, lang) for _, own in systems]
        if shares[0] is None:
            raise InputError(
                f"{other} has no terms. Each comes after {SEPARATOR}, as in the view constraints."
            )
        metrics["Terms"] = Metric(
            100 * shares[0], "case:lc", *(100 * (own or 0) for own in shares[1:])
        )
    return metrics
