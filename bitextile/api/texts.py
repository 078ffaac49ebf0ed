"""Embedding, identifying, folding and tokenizing sentences."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Unpack

import numpy as np
import polars as pl
from numpy.typing import NDArray

from bitextile.api.job import File, Texts, job
from bitextile.api.options import Keywords
from bitextile.api.outputs import check_outputs, streamable
from bitextile.formats.atomic import atomically
from bitextile.models import encoder
from bitextile.models.identify import train_specialist
from bitextile.progress import progress
from bitextile.tasks.prepare.sorting import identified
from bitextile.text import folding, words


def embed(
    texts: Texts, lang: str, *, output: File | None = None, **options: Unpack[Keywords]
) -> NDArray[np.float32]:
    """Return a unit vector for each of `texts` in `lang`, and save them to `output`, a .npy file.

    >>> bitextile.embed(["下雨了。", "天晴了。"], "zh").shape
    (2, 768)
    """
    check_outputs((texts,), output, kinds=[".npy"])
    with job(options) as work:
        language = work.language(lang, encoded=True)
        cleaned = pl.concat(work.cleaned(texts, language))
        unique = cleaned.unique().sort()
        model = encoder.load(work.models.vectors(language).model)
        with progress(f"Embedding {lang}", len(unique)) as advance:
            vectors = model.encode(unique.to_list(), advance).vectors
    vectors = vectors[unique.search_sorted(cleaned).to_numpy()]
    if output:
        with atomically(Path(output)) as draft, draft.open("wb") as file:
            np.save(file, vectors)
    return vectors


@streamable
def identify(texts: Texts, **options: Unpack[Keywords]) -> Iterator[pl.Series]:
    """Return the language code of each of `texts`, or "und" where it cannot be told.

    >>> bitextile.identify(["오늘은 비가 온다.", "བཀྲ་ཤིས་བདེ་ལེགས།", ""]).to_list()
    ['ko', 'bo', 'und']
    """
    with job(options) as work:
        for rows in work.open(texts, ())[1]:
            yield identified(work.models.rules.identifier, rows)["tag"].alias("lang")


def train_identifier(
    examples: Iterable[tuple[Texts, str]], *, output: File, **options: Unpack[Keywords]
) -> float:
    """Train a specialist: a classifier for languages that `identify` confuses.

    Each of the `examples` is some sentences and their language. The model is written to `output`,
    a .bin file. Returns its accuracy on lines that were held back.

    >>> examples = [("news.zh", "zh"), ("news.wuu", "wuu")]
    >>> accuracy = bitextile.train_identifier(examples, output="wu.bin")
    >>> bitextile.identify(["侬晓得今天下雨伐"], identify={"specialists": ["wu.bin"]}).item()
    'wuu'
    """
    examples = list(examples)
    check_outputs(tuple(texts for texts, _ in examples), output, kinds=[".bin"])
    lines: dict[str, list[str]] = {}
    with job(options) as work:
        for texts, code in examples:
            lang = work.language(code)
            lines.setdefault(lang.tag, []).extend(pl.concat(work.cleaned(texts, lang)))
    with atomically(Path(output)) as draft:
        return train_specialist(lines, draft)


@streamable
def fold(
    texts: Texts, lang: str, *, reverse: bool = False, **options: Unpack[Keywords]
) -> Iterator[pl.Series]:
    """Return `texts` with full-width forms and circled numbers as ASCII.

    With `reverse`, restore the usual punctuation of `lang` instead.

    >>> bitextile.fold(["ＡＢＣ１２３"], "zh").item()
    'ABC123'
    """
    with job(options) as work:
        language = work.language(lang)
        for batch in work.cleaned(texts, language):
            yield folding.unfold(batch, language) if reverse else folding.fold(batch)


@streamable
def tokenize(
    texts: Texts,
    lang: str,
    *,
    unit: str | None = None,
    reverse: bool = False,
    **options: Unpack[Keywords],
) -> Iterator[pl.Series]:
    """Return `texts` with a space between their words, or with `reverse` join them again.

    `unit` names a way to divide them, such as moses, jieba or jamo. By default it is that of `lang`.

    >>> bitextile.tokenize(["Hello, world!"], "en").item()
    'Hello , world !'
    """
    with job(options) as work:
        language = work.language(lang)
        tokenizer = words.unit(language, unit)
        for batch in work.cleaned(texts, language):
            if reverse:
                yield tokenizer.join(batch, language)
            else:
                yield tokenizer.split(batch, language).list.join(" ")
