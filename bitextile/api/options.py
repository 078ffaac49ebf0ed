"""The keyword options that several calls share. docs/configuration.md says what each one means.

These classes give editors and type checkers the names. The values are checked by the pydantic
models that also read bitextile.toml, and a test keeps the two alike. None means the default.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypedDict

Table = Mapping[str, object] | None
"""A table of bitextile.toml, such as `rules={"max_length_ratio": 3}`."""
OneOrMore = str | Sequence[str] | None


class ReadKeywords(TypedDict, total=False):
    """How input files are read, as in a [[bitext]] source."""

    encoding: str | None
    columns: Sequence[int | str] | None
    sheet: str | None
    quoted: bool | None
    convert_script: bool | None


class Keywords(ReadKeywords, total=False):
    """The options of every call on files."""

    config: str | Path | None
    """A TOML file of these options, such as a bitextile.toml. The keywords override it."""
    encoder: str | Path | None
    mining: Table
    search: Table
    rules: Table
    scoring: Table
    identify: Table
    language: Table


class TrainingKeywords(Keywords, total=False):
    """Adds the options of [backtranslate.training]."""

    size: str | None
    merges: int | None
    dropout: float | None
    batch_tokens: int | None
    rate: float | None
    label_smoothing: float | None
    epochs: int | None
    steps: int | None
    patience: int | None
    average: int | None
    seed: int | None
    temperature: float | None
    warm_up: int | None
    samples: int | None
    bleu_share: float | None
    reward_share: float | None


class DecodingKeywords(Keywords, total=False):
    """Adds the options of [backtranslate.decoding]."""

    beam: int | None
    n_best: int | None
    sample: bool | None
    top_k: int | None
    temperature: float | None
    seed: int | None
    token_scores: bool | None
    iterations: int | None
    lengths: int | None


class _RankingKeywords(TypedDict, total=False):
    method: str | None
    shortlist: float | None
    threshold: float | None
    seed: int | None


class PickKeywords(Keywords, _RankingKeywords):
    """Adds the options of [select] that say how sentences are ranked."""


class SelectKeywords(_RankingKeywords, total=False):
    """The options of [select]."""

    words: int | None
    directions: Sequence[str] | None
    review: bool | None
    annotator: str | None
    domain: str | None
    sample: str | None
    models: Sequence[str] | None
    drafts: bool | None
    max_open: int | None
    url: str | None


class ExportKeywords(TypedDict, total=False):
    """The options of the `export` command. See docs/export.md and docs/views.md."""

    version: str | None
    direction: OneOrMore
    split: OneOrMore
    origin: OneOrMore
    source: OneOrMore
    domain: OneOrMore
    licence: OneOrMore
    min_quality: float | None
    min_similarity: float | None
    min_margin: float | None
    min_coverage: float | None
    min_qe: float | None
    synthetic: float | None
    tag: str | None
    format: str | None
    text: OneOrMore
    vocabulary: str | None
    vocabulary_size: int | None
    separate_vocabularies: bool | None
    temperature: float | None
    warm_up: int | None
    language_tags: bool | None
    view: str | None
    lexicon: str | Path | None
    glossary: str | Path | None
    seed: int | None
    epoch: int | None
    epochs: int | None
