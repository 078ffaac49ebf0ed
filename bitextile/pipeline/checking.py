"""From draft pairs, given or mined, to pairs that carry all their reasons."""

from collections.abc import Iterable, Iterator

import polars as pl

from bitextile.schemas.frames import beside
from bitextile.schemas.tables import with_reasons
from bitextile.storage.cache import Cache, Shards
from bitextile.tasks.prepare.duplicates import PAIR_COLUMNS, duplicate_pairs
from bitextile.tasks.rules import RuleOptions, apply_rules
from bitextile.text.languages import LanguagePair


def ruled(
    cache: Cache,
    key: object,
    drafts: Iterable[pl.DataFrame],
    langs: LanguagePair,
    options: RuleOptions,
) -> Shards:
    """Draft pairs, for which `key` stands, with the reasons of the rules."""
    return cache.step(
        "rules", 1, (key, langs, options), lambda: (apply_rules(d, langs, options) for d in drafts)
    )


def deduplicated(pairs: Shards) -> Iterator[pl.DataFrame]:
    flags = duplicate_pairs(pairs.columns(*PAIR_COLUMNS))
    for rows in beside(pairs, flags):
        yield with_reasons(rows, {name: pl.col(name) for name in flags.columns}).drop(flags.columns)
