"""What goes into a decoder together, and what may come out."""

import re
from collections.abc import Sequence

from bitextile.models.translate.decoding import LONGEST
from bitextile.progress import Advance

_CONTROLS = re.compile("[\x00-\x1f\x85\u2028\u2029]")
_BATCH_TOKENS = 512


def batches(texts: Sequence[str], sources: list[list[str]], advance: Advance) -> list[list[int]]:
    """Rows of like lengths, longest first. Those that are blank or too long count as done."""
    wanted = [
        row for row, text in enumerate(texts) if text.strip() and len(sources[row]) <= LONGEST
    ]
    advance(len(texts) - len(wanted))
    found: list[list[int]] = []
    for row in sorted(wanted, key=lambda row: -len(sources[row])):
        if not found or len(sources[found[-1][0]]) * (len(found[-1]) + 1) > _BATCH_TOKENS:
            found.append([])
        found[-1].append(row)
    return found


def printable(text: str) -> str:
    """Bytes can spell a line break."""
    return _CONTROLS.sub(" ", text)
