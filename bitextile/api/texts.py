"""Work on one language's sentences."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from bitextile.api.job import Job, Texts
from bitextile.formats.atomic import atomically
from bitextile.models import encoder
from bitextile.models.identify import train_specialist
from bitextile.progress import progress
from bitextile.tasks.prepare.sorting import identified


def embed(job: Job, texts: Texts, code: str) -> NDArray[np.float32]:
    """One unit vector for each row."""
    lang = job.language(code, encoded=True)
    cleaned = pl.concat(job.cleaned(texts, lang))
    unique = cleaned.unique().sort()
    model = encoder.load(job.models.vectors(lang).model)
    with progress(f"Embedding {code}", len(unique)) as advance:
        vectors = model.encode(unique.to_list(), advance).vectors
    return vectors[unique.search_sorted(cleaned).to_numpy()]


def identify(job: Job, texts: Texts) -> Iterator[pl.Series]:
    """The language of each row."""
    return (identified(job.models.rules.identifier, rows)["tag"] for rows in job.open(texts, ())[1])


def train_identifier(job: Job, labelled: Sequence[tuple[Texts, str]], output: Path) -> float:
    """Train a specialist on texts of known languages, and return its accuracy."""
    examples: dict[str, list[str]] = {}
    for texts, code in labelled:
        lang = job.language(code)
        examples.setdefault(lang.tag, []).extend(pl.concat(job.cleaned(texts, lang)))
    with atomically(output) as draft:
        return train_specialist(examples, draft)
