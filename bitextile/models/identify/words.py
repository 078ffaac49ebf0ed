"""Specialists that need no training: lists of the words that tell similar languages apart."""

from dataclasses import dataclass
from functools import cache

import polars as pl

from bitextile.models.identify.tables import table

# Unicode's \b would put the regex engine on its slow path for every text that is not ASCII.
_EDGE = r"""[ !"(),.:;?«»“”„،؛؟་༌།༎]"""
_STRONG = 3


@dataclass(frozen=True)
class WordList:
    """Regexes for strong and weak evidence of one language against the rest of its cluster."""

    strong: str
    weak: str
    against: int

    def score(self, text: pl.Expr) -> pl.Expr:
        strong = _STRONG * text.str.count_matches(self.strong)
        return strong + text.str.count_matches(self.weak) if self.weak else strong


@dataclass(frozen=True)
class Cluster:
    """Languages that general models confuse."""

    lists: dict[str, WordList]

    def decide(self, texts: pl.Series, answers: pl.Series) -> pl.Series:
        """The language with the highest score. In a tie, the answer so far stays."""
        frame = self._scores(texts).with_columns(answer=answers)
        most = pl.max_horizontal(*self.lists)
        leaders = [pl.when(pl.col(tag) == most).then(pl.lit(tag)) for tag in self.lists]
        standing = [pl.when(leader == pl.col("answer")).then(leader) for leader in leaders]
        return frame.select(pl.coalesce(*standing, *leaders)).to_series()

    def contradicts(self, texts: pl.Series, tag: str) -> pl.Series:
        """Whether another language scores far more than this one, and not by weak words alone."""
        rivals = [other for other in self.lists if other != tag]
        verdicts = texts.str.contains("|".join(self.lists[other].strong for other in rivals))
        if len(rows := verdicts.arg_true()):
            lead = pl.max_horizontal(rivals) >= self.lists[tag].against + 2 * pl.col(tag)
            verdicts.scatter(rows, self._scores(texts.gather(rows)).select(lead).to_series())
        return verdicts

    def _scores(self, texts: pl.Series) -> pl.DataFrame:
        scores = {tag: words.score(pl.col("text")) for tag, words in self.lists.items()}
        return texts.to_frame("text").select(**scores)


@cache
def clusters() -> tuple[Cluster, ...]:
    return tuple(
        Cluster({tag: _word_list(**row) for tag, row in rows.items()})
        for rows in table("words")["cluster"]
    )


@cache
def kin(tag: str) -> frozenset[str]:
    """The languages that a general model may mistake this one for, and itself."""
    families = (family.split() for family in table("words")["kin"])
    return frozenset([tag]).union(*(family for family in families if tag in family))


def confirmed(texts: pl.Series, tag: str) -> pl.Series:
    """Whether each text holds two of a language's commonest words."""
    if not (words := table("words")["common"].get(tag)):
        return pl.repeat(False, len(texts), eager=True)
    word = f"(?:{'|'.join(words.split())})"
    return texts.str.contains(f"(?:^| ){word} (?:.* )?{word}{_EDGE}")


def _word_list(
    against: int, words: str = "", marks: str = "", weak_words: str = "", weak_marks: str = ""
) -> WordList:
    return WordList(_pattern(words, marks), _pattern(weak_words, weak_marks), against)


def _pattern(words: str, marks: str) -> str:
    whole = [f"(?:^|{_EDGE})(?i:{'|'.join(words.split())})(?:{_EDGE}|$)"] if words else []
    return "|".join(whole + marks.split())
