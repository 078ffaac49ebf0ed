"""The plain data of identification, and the one spelling of its answers."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

from bitextile.text.languages import canonical

UNDETERMINED = "und"


@cache
def table(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath(f"{name}.toml").read_text("utf-8"))


@cache
def answer_for(code: str) -> str:
    """The tag that text in this language is identified as: zh for zh-TW as well as zho_Hans."""
    tag = canonical(code)
    base, _, script = tag.partition("-")
    return base if script in table("scripts")["variants"].get(base, ()) else tag
