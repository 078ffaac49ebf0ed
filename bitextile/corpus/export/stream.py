"""An export's rows, a frame at a time: selected, sampled, preprocessed, and put through a view."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import polars as pl

from bitextile.corpus.export import preprocessing
from bitextile.corpus.export.options import ExportOptions
from bitextile.corpus.export.sources import Source, Sources, columns_of, source_name
from bitextile.schemas.tables import PAIRS
from bitextile.tasks.views import mixture
from bitextile.tasks.views.registry import VIEWS
from bitextile.tasks.views.texts import Learned, changed
from bitextile.tasks.views.view import Setting, tag
from bitextile.text.languages import Language

_FRAME_ROWS = 25_000


@dataclass(frozen=True)
class Stream:
    sources: Sources

    @property
    def options(self) -> ExportOptions:
        return self.sources.options

    @property
    def schema(self) -> pl.Schema:
        if not self.options.view:
            return PAIRS
        names = "input", "target", "src_lang", "tgt_lang", "id"
        return pl.Schema({**dict.fromkeys(names, pl.String()), **VIEWS[self.options.view].extra})

    def frames(
        self,
        sources: Iterable[Source] | None = None,
        splits: Iterable[str] = (),
        epoch: int | None = None,
    ) -> Iterator[pl.DataFrame]:
        """Yield an empty frame and then the rows, by default of all sources in the export's splits."""
        yield self.schema.to_frame()
        epoch = self.options.epoch if epoch is None else epoch
        rates, salt = self.sources.rates(epoch), (self.options.seed, epoch)
        splits = splits or self.options.split or ["train"]
        for source, split in product(sources or self.sources.all, splits):
            rate = rates.get(source_name(source), 1) if split == "train" else 1
            size = max(int(_FRAME_ROWS / max(rate, 1)), 1)
            for frame in self.sources.read(source, split):
                for rows in frame.iter_slices(size):
                    sampled = rows if rate == 1 else mixture.resampled(rows, rate, salt)
                    yield from self._transform(sampled, source, epoch) if len(sampled) else ()

    @cached_property
    def learned(self) -> Learned:
        return preprocessing.fit(self.sources)

    @cached_property
    def _setting(self) -> Setting:
        return preprocessing.view_setting(self.sources)

    def _transform(self, rows: pl.DataFrame, source: Source, epoch: int) -> Iterator[pl.DataFrame]:
        """Apply the text views, the tags and the training view."""
        options, columns = self.options, columns_of(source)
        rows = rows.with_columns(
            changed(rows[name], lang, options.text, self.learned).alias(name)
            for name, lang in columns.items()
        )
        langs = tuple(columns.values())
        prefix = pl.lit(self._prefixes(rows, langs[-1]))
        if not options.view:
            yield rows.with_columns(src=prefix + pl.col("src")).select(PAIRS.names())
            return
        ids, progress = rows["id"], min(epoch / max(options.epochs - 1, 1), 1)
        setting = replace(self._setting, salt=(options.seed, epoch), progress=progress)
        if "copy" in rows:  # Each copy of a repeated row gets its own noise.
            rows = rows.with_columns(id=pl.format("{} {}", "id", "copy"))
        for examples, (src, tgt) in VIEWS[options.view].applied(rows, langs, setting):
            codes = {"src_lang": pl.lit(src.code), "tgt_lang": pl.lit(tgt.code)}
            examples = examples.with_columns(input=prefix + pl.col("input"), id=ids, **codes)
            yield examples.select(self.schema.names())

    def _prefixes(self, rows: pl.DataFrame, target: Language) -> pl.Series:
        """The tags that go before each input. mBART and mRASP write the language's themselves."""
        options = self.options
        tags_language = options.language_tags and options.view not in ("mbart", "mrasp")
        prefix = pl.lit(f"{tag(target)} " if tags_language else "")
        if options.tag and "origin" in rows:
            is_synthetic = pl.col("origin") == "synthetic"
            prefix += pl.when(is_synthetic).then(pl.lit(f"{options.tag} ")).otherwise(pl.lit(""))
        return rows.with_columns(prefix=prefix)["prefix"]
