"""Splitting a corpus so that no pair gives away what is held out, nor what is drawn for dev or test."""

from dataclasses import dataclass
from typing import NamedTuple

import polars as pl

from bitextile.schemas.frames import marked
from bitextile.tasks.split.assign import assign
from bitextile.tasks.split.held_out import IS_HOLDOUT, HeldOut, barred
from bitextile.tasks.split.matching import Collection
from bitextile.tasks.split.sampling import SplitOptions

_SURPLUS = 2  # This many times as many pairs are considered for dev and test as they can take.
_TESTED = ["dev", "test"]
_IS_USERS = pl.col("declared").is_not_null()  # The user's own dev or test set stays whole.


@dataclass(frozen=True)
class Corpus:
    pairs: pl.DataFrame
    """`assign.COLUMNS` for each pair, and whether it is `settled`: in dev or test already."""
    members: pl.DataFrame
    """The `row` of each pair, with the `key` of each sentence that ties it to others."""
    sides: Collection

    def texts(self, rows: pl.Series) -> pl.DataFrame:
        """The `row`, `text` and `lang` of both sides of some pairs."""
        wanted = pl.col("row").is_in(rows.implode())
        return pl.concat(own.filter(wanted)["row", "text", "lang"] for own in self.sides)


class Divided(NamedTuple):
    pairs: pl.DataFrame
    """For each pair, in order: its `split`, and whether it is rejected as `holdout` or `leak`."""
    sentences: pl.DataFrame
    """The `key` and `split` of every sentence so far, for the next version."""
    held: pl.DataFrame
    """Every text that is held out now. Those with an `original` are the user's, or translate them."""


def divide(corpus: Corpus, held: HeldOut, previous: pl.DataFrame, options: SplitOptions) -> Divided:
    """Split the pairs, given the `previous` splits of their sentences.

    A pair that others nearly repeat would make leaks of them in dev or test, so it stays in train.
    One search therefore looks for what is held out and for a surplus of candidates together.
    """
    held, pairs = held.with_translations(corpus.sides), corpus.pairs.with_columns(holdout=False)
    surplus = {"share": _SURPLUS * options.share, "limit": _SURPLUS * options.limit}
    tentative = assign(pairs, corpus.members, previous, options.model_copy(update=surplus))
    planned, groups = tentative.pairs["split", "group"]
    is_candidate = planned.is_in(_TESTED).fill_null(False)
    candidates = corpus.texts((is_candidate & ~pairs["settled"]).arg_true())
    found = held.plus(candidates).find(corpus.sides)
    # A candidate has no role yet. Its matches get the `pair` that it is a side of.
    echoes = found.filter(pl.col("role").is_null()).join(
        candidates.rename({"row": "pair"}), on=["text", "lang"]
    )

    parted = groups.gather(echoes["row"]).ne_missing(groups.gather(echoes["pair"]))
    parted &= planned.gather(echoes["row"]).is_not_null()
    pairs = pairs.with_columns(
        holdout=pl.col("kept") & ~_IS_USERS & marked(found.filter(IS_HOLDOUT)["row"], len(pairs)),
        unfit=pl.col("unfit") | ~is_candidate | marked(echoes.filter(parted)["pair"], len(pairs)),
    )
    assigned = assign(pairs, corpus.members, previous, options)
    splits = assigned.pairs["split"]

    echoes = echoes.with_columns(role=splits.gather(echoes["pair"]))
    leaks = barred(pl.concat([found, echoes[found.columns]]), splits)
    is_leak = ~_IS_USERS & marked(leaks["row"], len(pairs))
    fates = pairs.select(
        split=pl.when(~is_leak).then(splits),
        holdout="holdout",
        leak=is_leak | assigned.pairs["leak"],
    )
    return Divided(fates, assigned.sentences, held.plus(_withheld(corpus, fates)).texts)


def _withheld(corpus: Corpus, fates: pl.DataFrame) -> pl.DataFrame:
    """The sides of the pairs that are in dev or test, or that a holdout keeps out, with that `role`."""
    split = pl.when(pl.col("split").is_in(_TESTED)).then("split")
    roles = fates.select(pl.when("holdout").then(pl.lit("holdout")).otherwise(split)).to_series()
    texts = corpus.texts(roles.is_not_null().arg_true())
    return texts.with_columns(role=roles.gather(texts["row"]))
