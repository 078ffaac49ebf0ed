"""Which of a version's pairs are exported, and in which direction."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import permutations
from typing import Literal

import polars as pl
from pydantic import Field

from bitextile.errors import InputError
from bitextile.options import Options
from bitextile.schemas.provenance import FILES
from bitextile.schemas.tables import swap_sides
from bitextile.storage.version import Part, Version
from bitextile.text.languages import LanguagePair, named_pair, pair_name

Split = Literal["train", "dev", "test"]


class Selection(Options):
    """A pair is selected if it meets every option. Of an option's several values, any will do."""

    version: str | None = None
    direction: tuple[str, ...] = ()
    """Such as zh-bo, or bo-zh for the other way round. By default each pair as it is stored."""
    split: tuple[Split, ...] = ()
    origin: tuple[Literal["given", "mined", "human", "synthetic"], ...] = ()
    """By default all but synthetic."""
    source: tuple[str, ...] = ()
    """File names or globs. Either side of a pair must come from a file that matches."""
    domain: tuple[str, ...] = ()
    licence: tuple[str, ...] = ()
    """The licences that are allowed. A pair under two needs both, and one with none stays out."""
    min_quality: float | None = Field(None, ge=0, le=1)
    min_similarity: float | None = None
    min_margin: float | None = None
    min_coverage: float | None = Field(None, ge=0, le=1)
    min_qe: float | None = None
    """With any of these minimums, a pair that lacks the score is left out."""
    synthetic: float | None = Field(None, gt=0)
    """Add up to this many back-translations to the training split, for each real pair."""
    tag: str | None = Field(None, pattern=r"^\S+$")
    """A token, such as <BT>, to put before the source of each back-translation."""

    @property
    def has_synthetic(self) -> bool:
        return bool(self.synthetic) or "synthetic" in self.origin

    def rows(self, direction: "Direction", split: str) -> Iterator[pl.DataFrame]:
        """Yield a direction's selected pairs in a split: the real ones, then back-translations."""
        real = 0
        for pairs in direction.pairs(split, self.condition()):
            real += len(pairs)
            yield pairs
        if split != "train" or not self.has_synthetic:
            return
        parts, condition = direction.synthetic(), self.model_copy(update={"origin": ()}).condition()
        if self.synthetic and parts:
            # Ids are hashes, so the smallest are a random sample, and the same one each time.
            ids = pl.concat(part.scan().filter(condition).select("id") for part in parts).collect()
            sample = ids["id"].bottom_k(round(self.synthetic * real))
            condition &= pl.col("id").is_in(sample.implode())
        for part in parts:
            yield part.verified().filter(condition).collect()

    def directions(self, version: Version) -> list["Direction"]:
        selected = directions(version, self.direction)
        if self.tag and not self.has_synthetic:
            raise InputError("A tag marks back-translations. Mix some in, as with: --synthetic 1")
        if not self.has_synthetic:
            return selected
        if not self.direction:
            selected = directions(version, (*version.manifest.pairs, *version.manifest.synthetic))
        if not any(direction.synthetic() for direction in selected):
            others = ", ".join(version.manifest.synthetic) or "none"
            raise InputError(
                f"{version.name} has no back-translations to add. Directions with some: {others}."
            )
        return selected

    @property
    def minimums(self) -> dict[str, float]:
        """The least value of each score column that has a `min_` option set."""
        return {
            k.removeprefix("min_"): v for k, v in self if k.startswith("min_") and v is not None
        }

    def condition(self) -> pl.Expr:
        """An expression that is true of the selected rows."""

        def each(column: str, separator: str, test: pl.Expr) -> pl.Expr:
            return pl.col(column).str.split(separator).list.eval(test)

        item = pl.element()
        globs = "|".join(_pattern(glob) for glob in self.source)
        conditions = {
            "origin": pl.col("origin").is_in(self.origin),
            "source": pl.any_horizontal(
                names.str.contains(f"^(?:{globs})$")
                for names in (FILES, "annotator:" + pl.col("annotator"))
            ),
            "domain": pl.col("domain").is_in(self.domain)
            | each("domain", " + ", item.is_in(self.domain)).list.all(),
            "licence": pl.col("licence").is_in(self.licence)
            | each("licence", " AND ", item.is_in(self.licence)).list.all(),
        }
        return pl.all_horizontal(
            pl.lit(True),
            *(condition for name, condition in conditions.items() if getattr(self, name)),
            *(pl.col(name) >= pl.lit(least, pl.Float32) for name, least in self.minimums.items()),
        )


def _pattern(glob: str) -> str:
    return pl.escape_regex(glob).replace(r"\*", ".*").replace(r"\?", ".")


@dataclass(frozen=True)
class Direction:
    """A version's pairs of two languages, with `langs[0]` as the source however they are stored."""

    version: Version
    langs: LanguagePair

    def pairs(self, split: str, condition: pl.Expr | bool = True) -> Iterator[pl.DataFrame]:
        """Yield its real pairs in one split, a file at a time."""
        for langs in (self.langs, self.langs[::-1]):
            for part in self.version.parts(f"data/{pair_name(langs)}/{split}-*"):
                pairs = part.verified().filter(condition).collect()
                yield pairs if langs == self.langs else swap_sides(pairs)

    def synthetic(self) -> list[Part]:
        """Its files of back-translations. These are never reversed: the target must be real text."""
        return self.version.parts(f"synthetic/{pair_name(self.langs)}/*")


def directions(version: Version, names: tuple[str, ...] = ()) -> list[Direction]:
    """The directions with these names, or else each language pair in the order that it is stored."""
    possible = permutations(version.languages, 2)
    stored = [langs for langs in possible if pair_name(langs) in version.manifest.pairs]
    named = []
    for name in names:
        if not (langs := named_pair(name, [*stored, *(langs[::-1] for langs in stored)])):
            raise InputError(
                f"{version.name} has no {name} pairs. It has {', '.join(version.manifest.pairs)}, "
                "each of which can be named either way round."
            )
        named.append(langs)
    return [Direction(version, langs) for langs in dict.fromkeys(named or stored)]
