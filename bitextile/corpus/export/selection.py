"""Which of a version's pairs go out, and which way round."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import permutations
from typing import Literal

import polars as pl
from pydantic import Field

from bitextile.errors import InputError
from bitextile.options import Options
from bitextile.schemas.tables import PAIRS
from bitextile.storage.version import Part, Version
from bitextile.text.languages import LanguagePair, named_pair, pair_name

Split = Literal["train", "dev", "test"]


class Selection(Options):
    """A pair goes out if it meets every option. One with several values is met by any."""

    version: str | None = None
    direction: tuple[str, ...] = ()
    """Such as zh-bo, or bo-zh for the other way round. By default each pair as it is stored."""
    split: tuple[Split, ...] = ()
    origin: tuple[Literal["given", "mined", "human", "synthetic"], ...] = ()
    """By default every real one."""
    source: tuple[str, ...] = ()
    """Files or globs, of which one must be a side's."""
    domain: tuple[str, ...] = ()
    licence: tuple[str, ...] = ()
    """The licences that are allowed. A pair under two needs both, and one with none stays out."""
    min_quality: float | None = Field(None, ge=0, le=1)
    min_similarity: float | None = None
    min_margin: float | None = None
    min_coverage: float | None = Field(None, ge=0, le=1)
    min_qe: float | None = None
    """A pair without that score stays out."""
    synthetic: float | None = Field(None, gt=0)
    """Add up to this many back-translations to the training split, for each real pair."""
    tag: str | None = Field(None, pattern=r"^\S+$")
    """What is put before the source of each back-translation."""

    @property
    def mixes(self) -> bool:
        return bool(self.synthetic) or "synthetic" in self.origin

    def rows(self, way: "Direction", split: str) -> Iterator[pl.DataFrame]:
        """One direction's selected pairs in a split: the real ones, then any back-translations."""
        real = 0
        for pairs in way.pairs(split, self.wanted()):
            real += len(pairs)
            yield pairs
        if split != "train" or not self.mixes:
            return
        parts, wanted = way.synthetic(), self.model_copy(update={"origin": ()}).wanted()
        if self.synthetic and parts:
            # Ids are hashes, so the least of them are a fair sample, and the same one each time.
            ids = pl.concat(part.scan().filter(wanted).select("id") for part in parts).collect()[
                "id"
            ]
            wanted &= pl.col("id").is_in(ids.bottom_k(round(self.synthetic * real)).implode())
        for part in parts:
            yield part.verified().filter(wanted).collect()

    def directions(self, version: Version) -> list["Direction"]:
        ways = directions(version, self.direction)
        if self.tag and not self.mixes:
            raise InputError("A tag marks back-translations. Mix some in, as with: --synthetic 1")
        if not self.mixes:
            return ways
        if not self.direction:
            ways = directions(version, (*version.manifest.pairs, *version.manifest.synthetic))
        if not any(way.synthetic() for way in ways):
            held = ", ".join(version.manifest.synthetic) or "none"
            raise InputError(
                f"{version.name} has no back-translations to add. Directions with some: {held}."
            )
        return ways

    def wanted(self) -> pl.Expr:
        def each(column: str, separator: str, test: pl.Expr) -> pl.Expr:
            return pl.col(column).str.split(separator).list.eval(test)

        item = pl.element()
        globs = "|".join(_pattern(glob) for glob in self.source)
        conditions = {
            "origin": pl.col("origin").is_in(self.origin),
            "source": each(
                "source", " + ", item.str.contains(rf"^(?:{globs})(?::[^:]*)?$")
            ).list.any(),
            "domain": pl.col("domain").is_in(self.domain)
            | each("domain", " + ", item.is_in(self.domain)).list.all(),
            "licence": pl.col("licence").is_in(self.licence)
            | each("licence", " AND ", item.is_in(self.licence)).list.all(),
        }
        scores = {
            n.removeprefix("min_"): v for n, v in self if n.startswith("min_") and v is not None
        }
        return pl.all_horizontal(
            pl.lit(True),
            *(condition for name, condition in conditions.items() if getattr(self, name)),
            *(pl.col(name) >= pl.lit(least, pl.Float32) for name, least in scores.items()),
        )


def _pattern(glob: str) -> str:
    return pl.escape_regex(glob).replace(r"\*", ".*").replace(r"\?", ".")


@dataclass(frozen=True)
class Direction:
    """One way round of a language pair in a version."""

    version: Version
    langs: LanguagePair

    def pairs(self, split: str, wanted: pl.Expr | bool = True) -> Iterator[pl.DataFrame]:
        """Its real pairs in one split, a file at a time."""
        for turned, langs in enumerate((self.langs, self.langs[::-1])):
            for part in self.version.parts(f"data/{pair_name(langs)}/{split}-*"):
                pairs = part.verified().filter(wanted).collect()
                yield turn(pairs) if turned else pairs

    def synthetic(self) -> list[Part]:
        """Never the other way round, which would make a machine's text the target."""
        return self.version.parts(f"synthetic/{pair_name(self.langs)}/*")


def turn(pairs: pl.DataFrame) -> pl.DataFrame:
    names = {"src": "tgt", "tgt": "src", "src_lang": "tgt_lang", "tgt_lang": "src_lang"}
    return pairs.rename(names).select(PAIRS.names())


def directions(version: Version, names: tuple[str, ...] = ()) -> list[Direction]:
    ways = list(permutations(version.languages, 2))
    stored = [langs for langs in ways if pair_name(langs) in version.manifest.pairs]
    found = []
    for name in names:
        if not (langs := named_pair(name, [*stored, *(langs[::-1] for langs in stored)])):
            raise InputError(
                f"{version.name} has no {name} pairs. It has {', '.join(version.manifest.pairs)}, "
                "each of which can be named either way round."
            )
        found.append(langs)
    return [Direction(version, langs) for langs in dict.fromkeys(found or stored)]
