"""An export's rows, a part at a time: selected, mixed, respelled, and put through a view."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any

import polars as pl

from bitextile.corpus.export import learning
from bitextile.corpus.export.options import ExportOptions, parsed
from bitextile.corpus.export.sources import Source, Sources, sides_of, source_name
from bitextile.progress import note
from bitextile.schemas.tables import PAIRS
from bitextile.tasks.views import mixture
from bitextile.tasks.views.registry import VIEWS
from bitextile.tasks.views.texts import Learned, changed
from bitextile.tasks.views.view import Setting, tag
from bitextile.text.languages import Language
from bitextile.workspace.held_out import cleared
from bitextile.workspace.workspace import Workspace

_PART = 25_000


@dataclass(frozen=True)
class Stream:
    sources: Sources
    options: ExportOptions

    @classmethod
    def of(cls, folder: str | Path, options: dict[str, Any]) -> "Stream":
        workspace, chosen = Workspace(folder), parsed(options)
        version = cleared(workspace, workspace.versions.open(chosen.version))
        if version.without:
            note(
                f"Leaving out {len(version.without):,} of the pairs of {version.name}, whose "
                "sentences have been held out since it was published."
            )
        return cls(Sources(workspace, version, chosen), chosen)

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
        """By default, those of all sources in the export's splits. The first is empty."""
        yield self.schema.to_frame()
        epoch = self.options.epoch if epoch is None else epoch
        rates = self.sources.rates(epoch)
        for source, split in product(
            sources or self.sources.all, splits or self.options.split or ["train"]
        ):
            rate = rates.get(source_name(source), 1) if split == "train" else 1
            size = max(int(_PART / max(rate, 1)), 1)
            for part in (
                p for rows in self.sources.read(source, split) for p in rows.iter_slices(size)
            ):
                rows = (
                    part if rate == 1 else mixture.resampled(part, rate, (self.options.seed, epoch))
                )
                yield from self._shaped(rows, source, epoch) if len(rows) else ()

    @cached_property
    def learned(self) -> Learned:
        return learning.learn(self.sources)

    def _shaped(self, rows: pl.DataFrame, source: Source, epoch: int) -> Iterator[pl.DataFrame]:
        options, sides = self.options, sides_of(source)
        rows = rows.with_columns(
            changed(rows[s], lang, options.text, self.learned).alias(s) for s, lang in sides.items()
        )
        start = pl.lit(self._tags(rows, [*sides.values()][-1]))
        if not options.view:
            yield rows.with_columns(src=start + pl.col("src")).select(PAIRS.names())
            return
        view = VIEWS[options.view]
        ids = rows["id"]
        progress = min(epoch / max(options.epochs - 1, 1), 1)
        setting = replace(self._setting, salt=(options.seed, epoch), progress=progress)
        if "copy" in rows:  # Each copy gets its own noise.
            rows = rows.with_columns(id=pl.format("{} {}", "id", "copy"))
        for made, (a, b) in view.applied(rows, tuple(sides.values()), setting):
            langs = {"src_lang": pl.lit(a.code), "tgt_lang": pl.lit(b.code)}
            made = made.with_columns(input=start + pl.col("input"), id=ids, **langs)
            yield made.select(self.schema.names())

    def _tags(self, rows: pl.DataFrame, target: Language) -> pl.Series:
        """What goes before each input. Two of the views name the language themselves."""
        options = self.options
        start = pl.lit(
            f"{tag(target)} " * (options.language_tags and options.view not in ("mbart", "mrasp"))
        )
        if options.tag and "origin" in rows:
            start += (
                pl.when(pl.col("origin") == "synthetic")
                .then(pl.lit(f"{options.tag} "))
                .otherwise(pl.lit(""))
            )
        return rows.with_columns(start=start)["start"]

    @cached_property
    def _setting(self) -> Setting:
        return learning.setting(self.sources)


def pairs(folder: str | Path = ".", **options: Any) -> pl.DataFrame:
    """The rows that an export with these options would hold, by default of the training split."""
    return pl.concat(Stream.of(folder, options).frames())
