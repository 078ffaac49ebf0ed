"""Training a translator on files, translating them, and judging translations."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from bitextile.errors import InputError
from bitextile.models import translate as translators
from bitextile.models.translate import Decoding, Hypothesis
from bitextile.pipeline.config import validated
from bitextile.pipeline.files.job import Job, Pairs, Texts
from bitextile.pipeline.files.pairs import drafts
from bitextile.pipeline.translation import training
from bitextile.progress import note, progress
from bitextile.schemas.tables import PASSED
from bitextile.tasks.metrics import Metric
from bitextile.tasks.metrics import evaluate as compared
from bitextile.tasks.noise.words import SEPARATOR
from bitextile.tasks.views.constraints import share_met
from bitextile.text.languages import UNDETERMINED, LanguagePair
from bitextile.training.presets import TrainingOptions

_AT_ONCE = 20_000


def train(
    job: Job,
    pairs: Pairs,
    dev: Pairs,
    codes: Sequence[str],
    output: Path,
    init: str | None,
    word_vectors: Sequence[Texts],
    options: dict[str, Any],
) -> training.Trained:
    langs, chosen = job.pair(codes), validated(TrainingOptions, options, "options")
    if output.exists() and not (output.is_dir() and not any(output.iterdir())):
        raise InputError(f"{output} exists, and is left as it is. Name a new folder.")
    if init and (word_vectors or chosen.size):
        raise InputError(
            "A parent model brings its own size and embeddings. Name one or the other."
        )
    held, rows = _usable(job, dev, langs, "dev"), _usable(job, pairs, langs, "training")
    # Training on them would hide the point where the model starts to learn by heart.
    apart = rows.join(held, on=["src_key", "tgt_key"], how="anti", maintain_order="left")
    if 0 < len(apart) < len(rows):
        note(f"Left out {len(rows) - len(apart):,} training pairs that are also in the dev set.")
        rows = apart
    texts = [pl.concat(job.cleaned(own, UNDETERMINED)) for own in word_vectors]
    return training.train(
        rows, held, langs, output, chosen, training.Start(init, texts, bool(texts))
    )


def _usable(job: Job, pairs: Pairs, langs: LanguagePair, role: str) -> pl.DataFrame:
    rows = pl.concat(
        own.select("src", "tgt", "src_key", "tgt_key", usable=PASSED)
        for own in drafts(job, pairs, langs)
    )
    if (usable := rows.filter("usable")).is_empty():
        raise InputError(f"There are no {role} pairs. Check that both sides have text.")
    if len(usable) < len(rows):
        note(f"Left out {len(rows) - len(usable):,} {role} pairs that are empty or malformed.")
    return usable


def translate(
    job: Job,
    model: str | Sequence[str],
    texts: Texts,
    codes: Sequence[str] | None,
    decoding: Decoding,
) -> Iterator[list[list[Hypothesis]]]:
    """The translations of every line in order, some lines at a time."""
    langs = job.pair(codes) if codes else None
    lines = job.tools.cache.spill(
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
