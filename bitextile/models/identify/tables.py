"""The tables that identification uses, and the canonical form of its answers."""

from functools import cache
from typing import Any

from bitextile.text import package_data
from bitextile.text.languages import canonical

UNDETERMINED = "und"


def table(name: str) -> dict[str, Any]:
    return package_data.load(__package__, f"{name}.toml")


@cache
def answer_for(code: str) -> str:
    """The tag that text in this language is identified as: zh for zh-TW as well as zho_Hans."""
    tag = canonical(code)
    base, _, script = tag.partition("-")
    return base if script in table("scripts")["variants"].get(base, ()) else tag
