"""Mine, filter and publish versioned parallel corpora for machine translation.

Each command has a function here. docs/python.md is the manual.
"""

import os
from importlib import import_module

import lazy_loader

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")  # The hub's library reads it on import.

# `bitextile.refresh` is the function. Importing the folder of that name later would replace it.
import_module("bitextile.refresh")
del globals()["refresh"]

# The names are in __init__.pyi. Importing the package loads neither Polars, Prefect nor torch.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
