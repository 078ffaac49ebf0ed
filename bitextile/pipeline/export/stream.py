"""An export's rows, a part at a time: selected, mixed, respelled, and put through a view."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import Any

import polars as pl

from bitextile.errors import InputError
from bitextile.pipeline.export import learning
from bitextile.pipeline.export.options import ExportOptions, parsed
from bitextile.pipeline.export.selection import Direction, directions
from bitextile.pipeline.pool import Pool
from bitextile.pipeline.workspace import Workspace
from bitextile.schemas.frames import fair_sample
from bitextile.schemas.report import Section, Table
from bitextile.schemas.tables import PAIRS
from bitextile.storage.version import Version
from bitextile.tasks.views import mixture
from bitextile.tasks.views.registry import VIEWS
from bitextile.tasks.views.texts import Learned, changed
from bitextile.tasks.views.view import Setting, tag
from bitextile.text.folding import fold
from bitextile.text.languages import Language, LanguagePair, pair_name

Source = Direction | Language
"""A direction's pairs, or a language's monolingual text."""

_PART = 25_000
_MEASURED = 5_000


@dataclass(frozen=True)
class Stream:
    workspace: Workspace
    version: Version
    options: ExportOptions

    @classmethod
    def of(cls, folder: str | Path, options: dict[str, Any]) -> "Stream":
        workspace, chosen = Workspace(folder), parsed(options)
        return cls(workspace, workspace.versions.open(chosen.version), chosen)

    @cached_property
    def ways(self) -> list[Direction]:
        ways = self.options.directions(self.version)
        if not self._by_sides:
            return ways
        return list({frozenset(way.langs): way for way in ways}.values())

    @property
    def _by_sides(self) -> bool:
        """Whether the view takes each side of a pair as a text of its own."""
        return self.options.view is not None and not VIEWS[self.options.view].on_pairs

    @cached_property
    def languages(self) -> list[Language]:
        return list(dict.fromkeys(lang for way in self.ways for lang in way.langs))

    @cached_property
    def sources(self) -> list[Source]:
        """Monolingual text has no origin or score, so options on those leave it out."""
        options = self.options
        on_pairs = options.origin or any(v is not None for k, v in options if k.startswith("min_"))
        if not (options.view and VIEWS[options.view].on_texts) or on_pairs:
            return [*self.ways]
        tags = {lang.tag for lang in self.languages}
        texts = (lang for lang in self.workspace.languages if lang in self.workspace.texts)
        return [*self.ways, *(lang for lang in texts if lang.tag in tags or not options.direction)]

    @property
    def schema(self) -> pl.Schema:
        if not self.options.view:
            return PAIRS
        names = "input", "target", "src_lang", "tgt_lang", "id"
        return pl.Schema({**dict.fromkeys(names, pl.String()), **VIEWS[self.options.view].extra})

    def frames(
        self, sources: Iterable[Source], splits: Iterable[str], epoch: int | None = None
    ) -> Iterator[pl.DataFrame]:
        """The first is empty, and gives the columns."""
        yield self.schema.to_frame()
        epoch = self.options.epoch if epoch is None else epoch
        rates = self._rates(epoch)
        for source, split in ((source, split) for source in sources for split in splits):
            rate = rates.get(source_name(source), 1) if split == "train" else 1
            for rows in self._read(source, split):
                for part in rows.iter_slices(max(int(_PART / max(rate, 1)), 1)):
                    if len(
                        part := mixture.resampled(part, rate, (self.options.seed, epoch))
                        if rate != 1
                        else part
                    ):
                        yield from self._shaped(part, source, epoch)

    def sections(self) -> list[Section]:
        """The mixture and the vocabularies, if there are any."""
        found = []
        if rates := self._rates(self.options.epoch):
            total = max(sum(self._sizes.values()), 1)
            rows = [
                (n, size, f"{size / total:.1%}", f"{size * rates[n] / total:.1%}", rates[n])
                for n, size in self._sizes.items()
            ]
            header = "Direction", "Rows", "Share", "Sampled share", "Repeats"
            found.append(
                Section(
                    "Mixture",
                    f"At a temperature of {self._temperature(self.options.epoch):g}.",
                    table=Table(header, rows),
                )
            )
        if self.learned.vocabularies:
            measured = [
                learning.measured(self.options, self.learned, lang, self._unseen(lang))
                for lang in self.all_languages
            ]
            header = "Language", "Pieces", "For each sentence", "Unknown", "Spelled in bytes"
            found.append(
                Section(
                    "Vocabulary",
                    "Measured on dev, or else on training text.",
                    table=Table(header, measured),
                )
            )
        return found

    @cached_property
    def learned(self) -> Learned:
        return learning.learn(
            self.options, {lang: partial(self._texts, lang, "train") for lang in self.all_languages}
        )

    @property
    def all_languages(self) -> list[Language]:
        return list(
            dict.fromkeys(
                [*self.languages, *(own for own in self.sources if isinstance(own, Language))]
            )
        )

    def _read(self, source: Source, split: str) -> Iterator[pl.DataFrame]:
        if isinstance(source, Direction):
            for rows in self.options.rows(source, split):
                stale = split == "train" and self._has_new_holdouts
                yield self._pool.without_held(rows, source.langs) if stale else rows
        elif split == "train":
            yield from (
                own.filter(self.options.wanted()) for own in self._pool.lines(source, self._paired)
            )

    def _texts(self, lang: Language, split: str) -> Iterator[pl.DataFrame]:
        yield pl.DataFrame(schema={"id": pl.String, "text": pl.String})
        for source in self.sources:
            for side in (side for side, own in _sides(source).items() if own == lang):
                yield from (rows.select("id", text=side) for rows in self._read(source, split))

    def _unseen(self, lang: Language) -> pl.Series:
        dev = fair_sample(self._texts(lang, "dev"), _MEASURED)
        return (dev if len(dev) else fair_sample(self._texts(lang, "train"), _MEASURED))["text"]

    @cached_property
    def _pool(self) -> Pool:
        return Pool(self.workspace, self.version)

    @cached_property
    def _has_new_holdouts(self) -> bool:
        """Whether a view must keep out a test set that the version was made without."""
        known = {(file.role, file.sha256) for file in self.version.manifest.inputs}
        own = self.workspace.holdouts if self.options.view else ()
        return any(("holdout", digest) not in known for found in own for digest in found.digests)

    @cached_property
    def _paired(self) -> pl.Series:
        return self._pool.paired(way.langs for way in self.ways)

    @cached_property
    def _sizes(self) -> dict[str, int]:
        return {
            source_name(source): sum(map(len, self._read(source, "train")))
            * (1 + (self._by_sides and isinstance(source, Direction)))
            for source in self.sources
        }

    def _temperature(self, epoch: int) -> float:
        return mixture.warmed(self.options.temperature or 1, epoch, self.options.warm_up)

    def _rates(self, epoch: int) -> dict[str, float]:
        """How often each source's rows come, so that there are as many in all as before."""
        if not self.options.temperature:
            return {}
        shares, total = (
            mixture.shares(self._sizes, self._temperature(epoch)),
            sum(self._sizes.values()),
        )
        return {
            name: round(shares[name] * total / max(size, 1), 9)
            for name, size in self._sizes.items()
        }

    def _shaped(self, rows: pl.DataFrame, source: Source, epoch: int) -> Iterator[pl.DataFrame]:
        options, sides = self.options, _sides(source)
        rows = rows.with_columns(
            changed(rows[s], lang, options.text, self.learned).alias(s) for s, lang in sides.items()
        )
        start = pl.lit(self._tags(rows, [*sides.values()][-1]))
        if not options.view:
            yield rows.with_columns(src=start + pl.col("src")).select(PAIRS.names())
            return
        view, ids, progress = (
            VIEWS[options.view],
            rows["id"],
            min(epoch / max(options.epochs - 1, 1), 1),
        )
        setting = replace(self._setting, salt=(options.seed, epoch), progress=progress)
        if "copy" in rows:  # Each copy gets its own noise.
            rows = rows.with_columns(id=pl.format("{} {}", "id", "copy"))

        def labelled(made: pl.DataFrame, a: Language, b: Language) -> pl.DataFrame:
            langs = {"src_lang": pl.lit(a.code), "tgt_lang": pl.lit(b.code)}
            return made.with_columns(input=start + pl.col("input"), id=ids, **langs).select(
                self.schema.names()
            )

        if isinstance(source, Direction) and view.on_pairs:
            yield labelled(view.on_pairs(rows, source.langs, setting), *source.langs)
        elif view.on_texts:
            for side, lang in sides.items():
                yield labelled(
                    view.on_texts(rows.select("id", text=side), lang, setting), lang, lang
                )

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
        options = self.options
        if options.glossary:
            return Setting(glossary=self._terms(options.glossary))
        if not (options.view and VIEWS[options.view].needs_lexicon):
            return Setting()
        if options.lexicon:
            entries = {
                "word": pl.col("src").str.to_lowercase().str.strip_suffix("་"),
                "translation": pl.col("tgt"),
                "lang": pl.lit(None, pl.String),
            }
            return Setting(
                lexicons={
                    a: own.select(**entries) for (a, _), own in self._terms(options.lexicon).items()
                }
            )
        touching = (way for way in directions(self.version) if set(way.langs) & set(self.languages))
        # Only pairs that may be exported teach it, so that a licence holds for its words too.
        pairs = {
            way.langs: chain([PAIRS.to_frame()], way.pairs("train", options.wanted()))
            for way in touching
        }
        return Setting(lexicons=learning.induced(pairs, self.languages))

    def _terms(self, file: str) -> dict[LanguagePair, pl.DataFrame]:
        if len(self.ways) != 1:
            raise InputError(f"{file} is for one direction. Name it with --direction.")
        langs = self.ways[0].langs
        terms, folded = learning.read_terms(file, langs), "fold" in self.options.text
        return {langs: pl.DataFrame([fold(side) if folded else side for side in terms])}


def _sides(source: Source) -> dict[str, Language]:
    if isinstance(source, Direction):
        return {"src": source.langs[0], "tgt": source.langs[1]}
    return {"text": source}


def source_name(source: Source) -> str:
    return pair_name(source.langs) if isinstance(source, Direction) else source.code


def pairs(folder: str | Path = ".", **options: Any) -> pl.DataFrame:
    """The rows that an export with these options would hold, by default of the training split."""
    stream = Stream.of(folder, options)
    return pl.concat(stream.frames(stream.sources, stream.options.split or ("train",)))
