"""The Python API on files and frames. Keyword options are those of bitextile.toml."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from bitextile.formats.rows import ReadOptions
from bitextile.pipeline.config import Settings, validated
from bitextile.pipeline.files import Job, Pairs, Texts
from bitextile.pipeline.tools import Tools
from bitextile.pipeline.workspace import Workspace
from bitextile.schemas.manifest import Manifest
from bitextile.schemas.tables import PAIRS, PASSED, conform
from bitextile.storage.cache import Cache


class Filtered(NamedTuple):
    kept: pl.DataFrame
    rejected: pl.DataFrame


def embed(texts: Texts, lang: str, **options: Any) -> NDArray[np.float32]:
    """One unit vector for each sentence, or each line of a file."""
    with job(options) as work:
        return work.embed(texts, lang)


def mine(a: Texts, b: Texts, langs: Sequence[str], **options: Any) -> pl.DataFrame:
    """The translations between two collections of sentences that pass the default checks."""
    with job(options) as work:
        return conform(pl.concat(work.mine(a, b, langs)).filter(PASSED), PAIRS)


def filter(
    pairs: Pairs, langs: Sequence[str], *, rules_only: bool = False, **options: Any
) -> Filtered:
    """The pairs that pass every check, and the rest with their reasons."""
    with job(options) as work:
        rows = conform(pl.concat(work.filter(pairs, langs)), PAIRS)
    return Filtered(rows.filter(PASSED), rows.filter(~PASSED))


def identify(texts: Texts, **options: Any) -> pl.Series:
    """The code of each sentence's language, or "und"."""
    with job(options) as work:
        return pl.concat(work.identify(texts)).alias("lang")


def versions(folder: str | Path = ".") -> list[Manifest]:
    """The manifests of a workspace's versions, oldest first."""
    stored = Workspace(folder).versions
    return [stored.manifest(name) for name in stored.names()]


@contextmanager
def job(options: dict[str, Any], file: Path | None = None) -> Iterator[Job]:
    """A job with some options, which may have come from a `file`."""
    reading = {name: options[name] for name in options.keys() & ReadOptions.model_fields}
    shared = {name: value for name, value in options.items() if name not in reading}
    settings = validated(Settings, shared, file or "options")
    with TemporaryDirectory(prefix="bitextile-") as folder:
        tools = Tools(settings, Cache(Path(folder)), file.parent if file else Path())
        yield Job(tools, validated(ReadOptions, reading, file or "options"))
