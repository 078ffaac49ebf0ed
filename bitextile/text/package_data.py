"""Reading the tables and fitted weights that ship with the package."""

import json
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any


@cache
def load(package: str, name: str) -> dict[str, Any]:
    """Parse a package's TOML or JSON file. The result is shared, so callers must not change it."""
    text = files(package).joinpath(name).read_text("utf-8")
    return tomllib.loads(text) if name.endswith(".toml") else json.loads(text)
