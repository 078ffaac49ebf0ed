"""Splitting a corpus so that no pair gives away what is held out, nor what is drawn for dev or test."""

from dataclasses import dataclass
from typing import NamedTuple

import polars as pl

from bitextile.schemas.frames import marked
from bitextile.tasks.split.assign import Splits, assign
from bitextile.tasks.split.collection import Collection
from bitextile.tasks.split.held_out import IS_HOLDOUT, HeldOut, barred
from bitextile.tasks.split.members import undecided
from bitextile.tasks.split.sampling import SplitOptions

_SURPLUS = 2  # This many times as many pairs are considered for dev and test as they can take.
_TESTED = ["dev", "test"]
_IS_USERS = pl.col("declared").is_not_null()  # The user's own dev or test set stays whole.


@dataclass(frozen=True)
class Corpus:
    pairs: pl.DataFrame
    """`assign.COLUMNS` for each pair, and whether it is `settled`: in dev or test already."""
    members: pl.DataFrame
    """From `pair_members`."""
    sides: Collection


class Divided(NamedTuple):
    pairs: pl.DataFrame
    """For each pair, in order: its `split`, and whether it is rejected as `holdout` or `leak`."""
    sentences: pl.DataFrame
    """The `key` and `split` of the sentences that had none."""
    held: pl.DataFrame
    """Every text that is held out now. Those with an `original` are the user's, or translate them."""


def divide(corpus: Corpus, held: HeldOut, previous: pl.DataFrame, options: SplitOptions) -> Divided:
    """Split the pairs, given the `previous` splits of their sentences.

    A pair that others nearly repeat would make leaks of them in dev or test, so it stays in train.
    """
    held = held.with_translations(corpus.sides)
    matches, count = held.find(corpus.sides), len(corpus.pairs)
    members, known = undecided(
        corpus.members, previous, corpus.pairs["declared"].is_not_null().arg_true()
    )
    is_holdout = pl.col("kept") & ~_IS_USERS & marked(matches.filter(IS_HOLDOUT)["row"], count)
    pairs = corpus.pairs.with_columns(holdout=is_holdout)
    # With nothing new for dev or test, as in most runs, there is nothing more to search for.
    assigned = assign(pairs, members, known, options) if len(previous) else None
    if not assigned or (_is_tested(assigned) & ~pairs["settled"]).any():
        surplus = {"share": _SURPLUS * options.share, "limit": _SURPLUS * options.limit}
        tentative = assign(
            pairs.with_columns(holdout=False), members, known, options.model_copy(update=surplus)
        )
        echoes = _echoes(corpus, held, _is_tested(tentative) & ~pairs["settled"])
        unfit = ~_is_tested(tentative) | marked(_repeated(echoes, tentative), count)
        assigned = assign(pairs.with_columns(pl.col("unfit") | unfit), members, known, options)
        roles = assigned.pairs["split"].gather(echoes["pair"]).cast(pl.String)
        matches = pl.concat([matches, echoes.with_columns(role=roles)[matches.columns]])

    splits = assigned.pairs["split"]
    is_leak = ~_IS_USERS & marked(barred(matches, splits)["row"], count)
    outcomes = pairs.select(
        split=pl.when(~is_leak).then(splits),
        holdout="holdout",
        leak=is_leak | assigned.pairs["leak"],
    )
    return Divided(outcomes, assigned.sentences, held.plus(_withheld(corpus, outcomes)).texts)


def _is_tested(assigned: Splits) -> pl.Series:
    return assigned.pairs["split"].is_in(_TESTED).fill_null(False)


def _echoes(corpus: Corpus, held: HeldOut, is_candidate: pl.Series) -> pl.DataFrame:
    """Each `row` that would give a candidate away, with that candidate's row as `pair`."""
    candidates = corpus.sides.take(is_candidate.arg_true())["row", "text", "lang"]
    matches = HeldOut(traits=held.traits).plus(candidates).find(corpus.sides)
    return matches.join(candidates.rename({"row": "pair"}), on=["text", "lang"])


def _repeated(echoes: pl.DataFrame, tentative: Splits) -> pl.Series:
    """The candidates that are echoed by a pair which would be published in another group."""
    splits, groups = tentative.pairs["split", "group"]
    parted = groups.gather(echoes["row"]).ne_missing(groups.gather(echoes["pair"]))
    return echoes.filter(parted & splits.gather(echoes["row"]).is_not_null())["pair"]


def _withheld(corpus: Corpus, outcomes: pl.DataFrame) -> pl.DataFrame:
    """The sides of the pairs that are in dev or test, or that a holdout keeps out, with that `role`."""
    split = pl.when(pl.col("split").is_in(_TESTED)).then(pl.col("split").cast(pl.String))
    roles = outcomes.select(pl.when("holdout").then(pl.lit("holdout")).otherwise(split)).to_series()
    texts = corpus.sides.take(roles.is_not_null().arg_true())
    return texts.with_columns(role=roles.gather(texts["row"]))
