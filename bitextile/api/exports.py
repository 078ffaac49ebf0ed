"""Handing a published version to a trainer."""

from collections.abc import Iterator
from pathlib import Path
from typing import Unpack

import polars as pl

from bitextile.api.job import Texts, job
from bitextile.api.options import ExportKeywords, Keywords
from bitextile.api.outputs import streamable
from bitextile.corpus.export import record, writing
from bitextile.corpus.export.sources import Sources
from bitextile.corpus.export.stream import Stream
from bitextile.workspace.workspace import Workspace


def export(
    output: str | Path, folder: str | Path = ".", **options: Unpack[ExportKeywords]
) -> writing.Exported:
    """Write a version of the workspace in `folder`, by default the latest, in a trainer's format.

    `output` is a folder, which gets files for each direction and split, or one file, which gets
    the training split unless others are named. It may be a URL such as s3://bucket/corpus.
    Returns the `version`, and in `files` the number of rows in each.

    >>> list(bitextile.export("data", "work", direction="bo-zh", split="train").files)
    ['train.bo-zh.bo', 'train.bo-zh.zh']
    """
    return writing.export(Workspace(folder), str(output), options)


def pairs(folder: str | Path = ".", **options: Unpack[ExportKeywords]) -> pl.DataFrame:
    """Return the rows that `export` would write from `folder`, by default its training pairs.

    >>> train = bitextile.pairs("work", direction="bo-zh")
    >>> train["src_lang", "tgt_lang", "origin"].row(0)
    ('bo', 'zh', 'mined')
    """
    return pl.concat(Stream(Sources.of(Workspace(folder), options)).frames())


@streamable
def restore(
    exported: str | Path, texts: Texts, lang: str, **options: Unpack[Keywords]
) -> Iterator[pl.Series]:
    """Return a translator's output, `texts` in `lang`, with an export's text views undone.

    `exported` is the folder or file that `export` wrote, and that the translator learned from.

    >>> _ = bitextile.export("data", "work", direction="zh-en", text=["truecase", "tokenize"])
    >>> bitextile.restore("data", ["it rains , again ."], "en").item()
    'It rains, again.'
    """
    with job(options) as work:
        language = work.language(lang)
        for batch in work.cleaned(texts, language):
            yield record.restore(batch, language, Path(exported))
