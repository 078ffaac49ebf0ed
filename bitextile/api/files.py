"""The Python API on files and frames. Other keyword options are those of bitextile.toml."""

from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from bitextile.api import alignment, calibration, lexicons, selection
from bitextile.api import pairs as on_pairs
from bitextile.api import texts as on_texts
from bitextile.api.job import Pairs, Texts, job
from bitextile.models.translate import Decoding
from bitextile.schemas.manifest import Manifest
from bitextile.schemas.tables import PAIRS, PASSED, TRANSLATIONS, conform
from bitextile.tasks.score.calibrate import Calibrated
from bitextile.tasks.select.choose import Choice
from bitextile.training.presets import TrainingOptions
from bitextile.workspace.config import Model, validated
from bitextile.workspace.workspace import Workspace

if TYPE_CHECKING:
    from bitextile.backtranslation.training import Trained
    from bitextile.tasks.metrics import Metric


class Filtered(NamedTuple):
    kept: pl.DataFrame
    rejected: pl.DataFrame


def embed(texts: Texts, lang: str, **options: Any) -> NDArray[np.float32]:
    """One unit vector for each sentence, or each line of a file."""
    with job(options) as work:
        return on_texts.embed(work, texts, lang)


def identify(texts: Texts, **options: Any) -> pl.Series:
    """The code of each sentence's language, or "und"."""
    with job(options) as work:
        return pl.concat(on_texts.identify(work, texts)).alias("lang")


def mine(
    a: Texts, b: Texts, langs: Sequence[str], *, documents: bool = False, **options: Any
) -> pl.DataFrame:
    """The translations between two collections of sentences that pass the default checks.

    With `documents`, one translates the other in order, and every aligned group is given.
    """
    with job(options) as work:
        return conform(pl.concat(on_pairs.mine(work, a, b, langs, documents)).filter(PASSED), PAIRS)


def filter(
    pairs: Pairs, langs: Sequence[str], *, rules_only: bool = False, **options: Any
) -> Filtered:
    """The pairs that pass every check, and the rest with their reasons."""
    with job(options) as work:
        rows = conform(pl.concat(on_pairs.filter(work, pairs, langs, rules_only)), PAIRS)
    return Filtered(rows.filter(PASSED), rows.filter(~PASSED))


def score(pairs: Pairs, langs: Sequence[str], **options: Any) -> pl.DataFrame:
    """Every pair in order, with its scores."""
    with job(options) as work:
        return conform(pl.concat(on_pairs.score(work, pairs, langs)), PAIRS)


def align(
    pairs: Pairs,
    langs: Sequence[str],
    *,
    tokenized: bool = False,
    method: str = "context",
    layer: int | None = None,
    model: str | Path | None = None,
    **options: Any,
) -> pl.DataFrame:
    """For every pair in order: `src_words`, `tgt_words` and the `links` between them, from 0."""
    with job(options) as work:
        return pl.concat(
            alignment.align(
                work, pairs, langs, tokenized, method, layer, str(model) if model else None
            )
        )


def calibrate(
    verdicts: calibration.Labelled,
    langs: Sequence[str],
    *,
    column: str | None = None,
    **options: Any,
) -> Calibrated:
    """Fit `quality` to pairs with a verdict of good or bad, by default in the third column."""
    with job(options) as work:
        return calibration.calibrate(work, verdicts, langs, column)


def train(
    pairs: Pairs,
    langs: Sequence[str],
    *,
    dev: Pairs,
    output: str | Path,
    init: str | Path | None = None,
    objective: str = "cross-entropy",
    teacher: str | Path | None = None,
    word_vectors: Sequence[Texts] = (),
    text: Mapping[str, Texts] = {},
    mix: Mapping[tuple[str, str], Pairs] = {},
    **options: Any,
) -> "Trained":
    """Train a translator into a new folder. The options are those of [backtranslate.training].

    `text` is for pre-training, by language. `mix` has further directions' pairs, by their languages.
    """
    from bitextile.api import training

    chosen = _taken(TrainingOptions, options)
    parent, guide = (str(model) if model else None for model in (init, teacher))
    request = training.Request(objective, parent, guide, word_vectors, text, mix)
    with job(options) as work:
        return training.train(work, pairs, dev, langs, Path(output), request, chosen)


def translate(
    model: str | Path | Sequence[str],
    texts: Texts,
    langs: Sequence[str] | None = None,
    **options: Any,
) -> pl.DataFrame:
    """Translate with a model, or with a command's arguments. The options are those of decoding.

    Each translation has a row: its `line` from 1, `text`, `score`, `tokens` and `token_scores`.
    """
    from bitextile.api import translation

    named = str(model) if isinstance(model, Path) else model
    decoding = _taken(Decoding, options)
    with job(options) as work:
        found = chain.from_iterable(translation.translate(work, named, texts, langs, decoding))
        rows = [
            (n, h.text, h.score, list(h.tokens), list(h.token_scores))
            for n, own in enumerate(found, 1)
            for h in own
        ]
    return pl.DataFrame(rows, TRANSLATIONS, orient="row")


def evaluate(
    hypotheses: Texts,
    references: Texts,
    lang: str,
    *,
    baseline: Texts | None = None,
    terms: Texts | None = None,
    **options: Any,
) -> dict[str, "Metric"]:
    """BLEU, chrF, TER and NIST, and how likely their differences from a baseline are by chance."""
    from bitextile.api import translation

    with job(options) as work:
        return translation.evaluate(work, hypotheses, references, lang, baseline, terms)


def pick(
    pool: Texts,
    lang: str,
    *,
    words: int,
    seen: Texts | None = None,
    holdouts: Sequence[Texts] = (),
    sample: Texts | None = None,
    models: Sequence[str | Path] = (),
    into: str | None = None,
    **options: Any,
) -> pl.DataFrame:
    """The sentences that are most worth translating: `text`, `source`, `words`, `score` and `why`."""
    choice = _taken(Choice, options, words=words)
    with job(options) as work:
        return selection.pick(
            work, pool, lang, choice, seen, holdouts, sample, list(map(str, models)), into
        )


def lexicon(
    pairs: Pairs,
    langs: Sequence[str],
    *,
    method: str = "statistical",
    best: int = 1,
    **options: Any,
) -> pl.DataFrame:
    """The first language's frequent words as `src`, each with its best `tgt` and their `score`."""
    with job(options) as work:
        return lexicons.lexicon(work, pairs, langs, method, best)


def restore(exported: str | Path, texts: Texts, lang: str, **options: Any) -> pl.Series:
    """A translator's output, with the text views of the export that it learned from undone."""
    from bitextile.corpus.export import record

    with job(options) as work:
        own = work.language(lang)
        return pl.concat(
            record.restore(part, own, Path(exported)) for part in work.cleaned(texts, own)
        )


def versions(folder: str | Path = ".") -> list[Manifest]:
    """The manifests of a workspace's versions, oldest first."""
    stored = Workspace(folder).versions
    return [stored.open(name).manifest for name in stored.names()]


def _taken(model: type[Model], options: dict[str, Any], **others: Any) -> Model:
    """Those of some options that are a model's, which leave them."""
    own = {name: options.pop(name) for name in options.keys() & model.model_fields}
    return validated(model, own | others, "options")
