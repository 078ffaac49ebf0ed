"""Specialists that need no training: lists of the words that tell similar languages apart."""

from dataclasses import dataclass
from functools import cache

import polars as pl

from bitextile.models.identify.tables import table

# Unicode's \b would put the regex engine on its slow path for every text that is not ASCII.
_EDGE = r"""[ !"(),.:;?«»“”„،؛؟་༌།༎]"""
_CONFIRMING = 2


@dataclass(frozen=True)
class Cluster:
    """Languages that general models confuse, with a regex of what is peculiar to each."""

    patterns: dict[str, str]
    against: dict[str, int]

    def decide(self, texts: pl.Series, answers: pl.Series) -> pl.Series:
        """The language whose list finds most. The answer so far stands if none finds more."""
        counts = {tag: pl.col("text").str.count_matches(p) for tag, p in self.patterns.items()}
        frame = pl.DataFrame({"text": texts, "answer": answers}).select("answer", **counts)
        most = pl.max_horizontal(*counts)
        leaders = [pl.when(pl.col(tag) == most).then(pl.lit(tag)) for tag in counts]
        standing = [pl.when(leader == pl.col("answer")).then(leader) for leader in leaders]
        return frame.select(pl.coalesce(*standing, *leaders)).to_series()

    def contradicts(self, texts: pl.Series, tag: str) -> pl.Series:
        """Whether another list finds much in each text, and the language's own next to nothing."""
        rivals = "|".join(pattern for other, pattern in self.patterns.items() if other != tag)
        found = texts.str.count_matches(rivals)
        verdicts = found >= self.against[tag]
        if len(rows := verdicts.arg_true()):
            own = texts.gather(rows).str.count_matches(self.patterns[tag])
            verdicts.scatter(rows, found.gather(rows) >= self.against[tag] + 4 * own)
        return verdicts


@cache
def clusters() -> tuple[Cluster, ...]:
    return tuple(
        Cluster(
            {
                tag: _pattern(row.get("words", ""), row.get("marks", ""))
                for tag, row in rows.items()
            },
            {tag: row["against"] for tag, row in rows.items()},
        )
        for rows in table("words")["cluster"]
    )


@cache
def kin(tag: str) -> frozenset[str]:
    """The languages that a general model may mistake this one for, and itself."""
    families = (family.split() for family in table("words")["kin"])
    return frozenset([tag]).union(*(family for family in families if tag in family))


def confirmed(texts: pl.Series, tag: str) -> pl.Series:
    """Whether each text holds enough of a language's commonest words to be in it."""
    if not (words := table("words")["common"].get(tag)):
        return pl.repeat(False, len(texts), eager=True)
    word = f"(?:{'|'.join(words.split())})"
    return texts.str.contains(f"(?:^| ){word}" + f" (?:.* )?{word}" * (_CONFIRMING - 1) + _EDGE)


def _pattern(words: str, marks: str) -> str:
    whole = [f"(?:^|{_EDGE})(?i:{'|'.join(words.split())})(?:{_EDGE}|$)"] if words else []
    return "|".join(whole + marks.split())
