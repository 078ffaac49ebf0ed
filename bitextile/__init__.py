"""Mine, filter and publish versioned parallel corpora for machine translation."""

from importlib import import_module
from typing import TYPE_CHECKING

from bitextile.errors import InputError

if TYPE_CHECKING:
    from bitextile.flows.launch import refresh
    from bitextile.pipeline.api import (
        align,
        calibrate,
        embed,
        filter,
        identify,
        mine,
        score,
        versions,
    )
    from bitextile.pipeline.estimate import plan
    from bitextile.pipeline.workspace import init

__all__ = [
    "InputError",
    "align",
    "calibrate",
    "embed",
    "filter",
    "identify",
    "init",
    "mine",
    "plan",
    "refresh",
    "score",
    "versions",
]

# Names load on first use, so that importing the package imports neither Prefect nor torch.
_HOMES = {"refresh": "flows.launch", "plan": "pipeline.estimate", "init": "pipeline.workspace"}


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module 'bitextile' has no attribute {name!r}")
    return getattr(import_module(f"bitextile.{_HOMES.get(name, 'pipeline.api')}"), name)
