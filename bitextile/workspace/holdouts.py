"""The user's test sets: the files that are listed now, and the holdouts that are remembered."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import polars as pl

from bitextile.errors import InputError
from bitextile.formats.test_sets import read_test_set
from bitextile.progress import note
from bitextile.schemas.tables import HELD, PAIRS, conform
from bitextile.storage.holdouts import Remembered
from bitextile.storage.version import REJECTED, Version
from bitextile.storage.versions import Versions
from bitextile.tasks.split.held_out import IS_HOLDOUT, IS_LISTED, HeldOut, sides, texts_of
from bitextile.text.cleaning import clean
from bitextile.text.languages import Traits
from bitextile.workspace.inputs import Input

# What users count as a holdout's sentences. Those taken from rejected pairs have no original.
_IS_LIFTABLE = IS_LISTED | (pl.col("original") == "")


@dataclass(frozen=True)
class Holdouts:
    """Each frame that it gives has the columns of `HELD`."""

    files: Sequence[Input]
    """The holdouts, and the user's own dev and test sets."""
    record: Remembered
    versions: Versions
    traits: Mapping[str, Traits]

    @cached_property
    def listed(self) -> pl.DataFrame:
        """The texts that the files have now."""
        frames = [HELD.to_frame()]
        for file in self.files:
            rows = pl.concat(read_test_set(file.paths, file.langs, file.options))
            for side, lang in enumerate(file.langs):
                texts = clean(rows.filter(side=side)["text"], lang).to_frame()
                frames.append(
                    texts.with_columns(
                        lang=pl.lit(lang.code),
                        role=pl.lit(file.split or "holdout"),
                        source=pl.lit(file.names[0]),
                        original="text",
                    )
                )
        return pl.concat(frames).unique(maintain_order=True)

    def protected(self) -> pl.DataFrame:
        """The texts of the user's dev and test sets, and of every holdout that was not lifted."""
        return pl.concat([self.remembered(), self.listed]).unique(maintain_order=True)

    def remembered(self) -> pl.DataFrame:
        """The holdouts that a refresh has seen, with their translations.

        Where there is no record, as before corpus format 2, the pairs that the newest version
        rejected stand in for the holdout files that have changed or gone since.
        """
        if (stored := self.record.read()) is not None:
            return stored
        newest = self.versions.newest()
        now = {digest for file in self.files for digest in file.digests}
        files = newest.manifest.inputs if newest else []
        lost = [file.path for file in files if file.role == "holdout" and file.sha256 not in now]
        if not (newest and lost):
            return HELD.to_frame()
        pairs = held_back(newest)
        explained = HeldOut(self.listed, traits=self.traits).with_translations(sides(pairs))
        rest = pairs.filter(~explained.holding(*pairs["src", "tgt"]))
        # Which file held a pair is not known, so each of them must be lifted.
        texts = texts_of(rest).join(pl.DataFrame({"source": lost}), how="cross")
        return conform(texts.with_columns(original=pl.lit("")), HELD).unique(maintain_order=True)

    def note_unlisted(self) -> None:
        """Say what stays held out though no file lists it, so that nobody wonders why."""
        counts = self._unlisted().group_by("source").agg(_IS_LIFTABLE.sum()).sort("source")
        for source, count in counts.iter_rows():
            note(
                f"Sentences that {source} no longer lists stay held out: {count:,}. "
                f"To release them, run: bitextile lift {shlex.quote(source)}"
            )

    def lift(self, holdout: str | Path, *, translations: bool) -> int:
        """Forget the sentences that a holdout file no longer lists, or only its `translations`."""
        stored, root = self.remembered(), self.record.file.parent
        # It may be named from the workspace or from here.
        places = {(base / holdout).resolve() for base in (root, Path.cwd())}
        sources = sorted(set(stored["source"]))
        named = [source for source in sources if (root / source).resolve() in places]
        if not named:
            known = f"It remembers {', '.join(sources)}." if sources else "It remembers none."
            raise InputError(f"{holdout} is no holdout of this workspace. {known}")
        is_named = pl.col("source").is_in(named)
        if translations:
            self.record.write(stored.filter(~is_named | _IS_LIFTABLE))
            return len(stored.filter(is_named, ~_IS_LIFTABLE))
        lifted = self._unlisted().filter(is_named)
        if lifted.is_empty():
            raise InputError(
                f"Every sentence of {named[0]} is still listed as a holdout.\nFirst delete those "
                "that you mean to release from the file, or its [[holdout]] from bitextile.toml."
            )
        self.record.write(stored.join(lifted, on=["source", "original"], how="anti"))
        return len(lifted.filter(_IS_LIFTABLE))

    def _unlisted(self) -> pl.DataFrame:
        """What is remembered for sentences that their files no longer list."""
        now = self.listed.filter(IS_HOLDOUT)
        return self.remembered().join(now, on="original", how="anti", maintain_order="left")


def held_back(version: Version) -> pl.DataFrame:
    """The pairs that a version rejected as `holdout`, with that as their `role`."""
    rejected = pl.col("reasons").list.contains("holdout")
    pairs = (part.scan().filter(rejected).collect() for part in version.intact(REJECTED))
    return pl.concat([PAIRS.to_frame(), *pairs]).with_columns(role=pl.lit("holdout"))
