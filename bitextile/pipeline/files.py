"""Work on files or frames, which needs no workspace and no server. Each row is one sentence."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from bitextile import formats
from bitextile.errors import InputError
from bitextile.formats.atomic import atomically
from bitextile.formats.rows import ReadOptions, schema, text_columns
from bitextile.models import encoder
from bitextile.models.identify import train_specialist
from bitextile.pipeline import checking, mining, reading
from bitextile.pipeline.inputs import Input
from bitextile.pipeline.tools import Tools
from bitextile.progress import progress
from bitextile.schemas.frames import rebatched
from bitextile.storage.cache import Shards
from bitextile.tasks.prepare.pairs import clean_pairs
from bitextile.tasks.prepare.sentences import prepare_sentences
from bitextile.tasks.prepare.sorting import identified
from bitextile.text.cleaning import clean
from bitextile.text.languages import Language, LanguagePair, distinct, language

File = str | os.PathLike[str]
Texts = File | Sequence[str] | pl.Series
"""A file, or the sentences themselves."""
Pairs = File | tuple[File, File] | pl.DataFrame
"""A file, two aligned files, or a frame whose `src` and `tgt`, or first two columns, are texts."""


@dataclass(frozen=True)
class Job:
    """The options of one call, and a cache that lasts as long."""

    tools: Tools
    reading: ReadOptions

    def embed(self, texts: Texts, code: str) -> NDArray[np.float32]:
        """One unit vector for each row."""
        (lang,) = self._encoded([code])
        cleaned = pl.concat(self.cleaned(texts, code)[1])
        unique = cleaned.unique().sort()
        with progress(f"Embedding {lang}", len(unique)) as advance:
            vectors = encoder.load(self.tools.vectors.model).encode(unique.to_list(), advance)
        return vectors[unique.search_sorted(cleaned).to_numpy()]

    def mine(self, a: Texts, b: Texts, codes: Sequence[str]) -> Iterator[pl.DataFrame]:
        """Mined pairs, with their reasons."""
        langs = _pair(self._encoded(codes))
        sides = self.sentences(a, langs[0], "a"), self.sentences(b, langs[1], "b")
        for lang, sentences in zip(langs, sides, strict=True):
            mining.embed_sentences(self.tools.vectors, lang, sentences)
        return self._checked(mining.mine_pairs(self.tools, langs, sides), langs)

    def sentences(self, texts: Texts, lang: Language, name: str) -> Shards:
        """Clean, deduplicated sentences. Rows that come from no file have `name` as their source."""
        found, frames = self._open(texts, (lang,), name)
        lines = self.tools.cache.step(
            "lines", 1, name, lambda: (prepare_sentences(f, lang, split=False) for f in frames)
        )
        return reading.gather_sentences(self.tools, lang, [(found, lines)])

    def filter(self, pairs: Pairs, codes: Sequence[str]) -> Iterator[pl.DataFrame]:
        """Every row in order, with its reasons."""
        langs = _pair(distinct(codes, self.tools.settings.language))
        found, frames = self._open(pairs, langs, "pairs")
        cleaned = (clean_pairs(rows, langs) for rows in frames)
        return self._checked(reading.given(cleaned, langs, found), langs)

    def _checked(
        self, drafts: Iterable[pl.DataFrame], langs: LanguagePair
    ) -> Iterator[pl.DataFrame]:
        ruled = checking.ruled(self.tools, None, drafts, langs)
        return checking.deduplicated(self.tools, ruled, langs)

    def identify(self, texts: Texts) -> Iterator[pl.Series]:
        """The language of each row."""
        frames = self._open(texts, (), "texts")[1]
        return (identified(self.tools.rules.identifier, rows)["tag"] for rows in frames)

    def train_identifier(self, labelled: Sequence[tuple[Texts, str]], output: Path) -> float:
        """Train a specialist on texts of known languages, and return its accuracy."""
        examples: dict[str, list[str]] = {}
        for texts, code in labelled:
            lang, batches = self.cleaned(texts, code)
            examples.setdefault(lang.tag, []).extend(text for batch in batches for text in batch)
        with atomically(output) as draft:
            return train_specialist(examples, draft)

    def cleaned(self, texts: Texts, code: str) -> tuple[Language, Iterator[pl.Series]]:
        """A language, and each row's clean text."""
        lang = language(code, self.tools.settings.language)
        frames = self._open(texts, (lang,), "texts")[1]
        return lang, (clean(rows["text"], lang) for rows in frames)

    def _encoded(self, codes: Sequence[str]) -> list[Language]:
        langs = distinct(codes, self.tools.settings.language)
        for lang in langs:
            if not lang.encoded:
                raise InputError(
                    f"The encoder cannot read the script of {lang}, so it is not embedded or mined.\n"
                    "Pairs that you already have can be checked with: bitextile filter"
                )
        return langs

    def _open(
        self, given: Texts | Pairs, langs: tuple[Language, ...], name: str
    ) -> tuple[Input, Iterator[pl.DataFrame]]:
        """Files, or rows in memory, as an input and the frames that a reader yields."""
        if isinstance(given, str | os.PathLike) or (isinstance(given, tuple) and len(langs) == 2):
            files = given if isinstance(given, tuple) else (given,)
            found = Input(Path(), tuple(map(os.fspath, files)), langs, self.reading)
            return found, formats.read(found.paths, langs, self.reading)
        rows = (
            given
            if isinstance(given, pl.DataFrame)
            else pl.Series(given, dtype=pl.String).to_frame()
        )
        names = text_columns(langs)
        if not set(names) <= set(rows.columns):
            if rows.width < len(names):
                raise InputError("A frame of pairs needs two columns of text, such as src and tgt.")
            rows = rows.select(pl.nth(index).alias(column) for index, column in enumerate(names))
        rows = rows.select(pl.int_range(1, pl.len() + 1).alias("line"), *names)
        rows = rows.with_columns(malformed=False).cast(schema(langs))
        return Input(Path(), (name,), langs), rebatched([rows])


def _pair(langs: Sequence[Language]) -> LanguagePair:
    if len(langs) != 2:
        raise InputError('Name two languages, as in ("zh", "bo").')
    return langs[0], langs[1]
