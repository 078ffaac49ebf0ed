"""From draft pairs, given or mined, to pairs that carry all their reasons."""

from collections.abc import Iterable, Iterator
from functools import partial

import polars as pl

from bitextile.pipeline.tools import Tools
from bitextile.schemas.frames import overlapped
from bitextile.schemas.tables import flagged
from bitextile.storage.cache import Shards
from bitextile.tasks.prepare.duplicates import PAIR_COLUMNS, duplicate_pairs
from bitextile.text.languages import LanguagePair


def ruled(tools: Tools, key: object, drafts: Iterable[pl.DataFrame], langs: LanguagePair) -> Shards:
    """Draft pairs, for which `key` stands, with the reasons of the rules."""
    rules = tools.rules
    return tools.cache.step(
        "rules",
        1,
        (key, rules.key(langs)),
        lambda: overlapped(partial(rules.on_pairs, langs=langs), drafts),
    )


def deduplicated(tools: Tools, pairs: Shards, langs: LanguagePair) -> Iterator[pl.DataFrame]:
    off = tools.settings.rules.of(langs).off
    flags = duplicate_pairs(pairs.columns(*PAIR_COLUMNS)).drop(off, strict=False)
    return flagged(pairs, flags)
