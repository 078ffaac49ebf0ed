"""An annotation batch's items, and the answers that a file gives to them."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any

Item = Mapping[str, Any]


@dataclass(frozen=True)
class Answer:
    """What a file says of one item. A field is empty where it says nothing."""

    place: str
    id: str
    src: str
    text: str = ""
    verdict: str = ""
    note: str = ""
    _: KW_ONLY
    confirmed: bool = True
    """False if the file marks it as yet to be translated."""
