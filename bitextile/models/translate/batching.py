"""Batching sources for a decoder, and cleaning what it writes."""

import re
from collections.abc import Sequence

from bitextile.models.translate.decoding import LONGEST
from bitextile.progress import Advance

_CONTROLS = re.compile("[\x00-\x1f\x85\u2028\u2029]")
_BATCH_TOKENS = 512


def batches(texts: Sequence[str], sources: list[list[str]], advance: Advance) -> list[list[int]]:
    """Group rows by length, longest first. Blank and overlong rows are reported as done."""
    wanted = [
        row for row, text in enumerate(texts) if text.strip() and len(sources[row]) <= LONGEST
    ]
    advance(len(texts) - len(wanted))
    groups: list[list[int]] = []
    for row in sorted(wanted, key=lambda row: -len(sources[row])):
        if not groups or len(sources[groups[-1][0]]) * (len(groups[-1]) + 1) > _BATCH_TOKENS:
            groups.append([])
        groups[-1].append(row)
    return groups


def printable(text: str) -> str:
    """Replace control characters, such as a line break that byte tokens can spell."""
    return _CONTROLS.sub(" ", text)
