"""Mine, filter and publish versioned parallel corpora for machine translation.

Each command has a function here. docs/python.md is the manual.
"""

import os
import re
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from bitextile.errors import InputError as InputError

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")  # The hub's library reads it on import.

# `bitextile.refresh` is the function. Importing the folder of that name later would replace it.
import_module("bitextile.refresh")
del globals()["refresh"]

if TYPE_CHECKING:
    from bitextile.api.alignment import align as align
    from bitextile.api.batches import assign as assign
    from bitextile.api.batches import batch as batch
    from bitextile.api.batches import batches as batches
    from bitextile.api.batches import export_batch as export_batch
    from bitextile.api.batches import import_batch as import_batch
    from bitextile.api.batches import link as link
    from bitextile.api.batches import retract as retract
    from bitextile.api.batches import review as review
    from bitextile.api.batches import revoke as revoke
    from bitextile.api.batches import select as select
    from bitextile.api.bitext import filter as filter
    from bitextile.api.bitext import mine as mine
    from bitextile.api.bitext import score as score
    from bitextile.api.calibration import calibrate as calibrate
    from bitextile.api.calibration import evaluate_qe as evaluate_qe
    from bitextile.api.calibration import train_qe as train_qe
    from bitextile.api.corpus import diff as diff
    from bitextile.api.corpus import explain as explain
    from bitextile.api.corpus import lift as lift
    from bitextile.api.corpus import pointers as pointers
    from bitextile.api.corpus import prune as prune
    from bitextile.api.corpus import release as release
    from bitextile.api.corpus import rollback as rollback
    from bitextile.api.corpus import tag as tag
    from bitextile.api.corpus import untag as untag
    from bitextile.api.corpus import verify as verify
    from bitextile.api.corpus import versions as versions
    from bitextile.api.dataset import Dataset as Dataset
    from bitextile.api.exports import export as export
    from bitextile.api.exports import pairs as pairs
    from bitextile.api.exports import restore as restore
    from bitextile.api.lexicons import lexicon as lexicon
    from bitextile.api.selection import pick as pick
    from bitextile.api.texts import embed as embed
    from bitextile.api.texts import fold as fold
    from bitextile.api.texts import identify as identify
    from bitextile.api.texts import tokenize as tokenize
    from bitextile.api.texts import train_identifier as train_identifier
    from bitextile.api.training import train as train
    from bitextile.api.translation import evaluate as evaluate
    from bitextile.api.translation import translate as translate
    from bitextile.api.workspace import backtranslate as backtranslate
    from bitextile.api.workspace import init as init
    from bitextile.api.workspace import plan as plan
    from bitextile.api.workspace import refresh as refresh
    from bitextile.api.workspace import serve as serve
else:
    # The imports above are the one list of public names. Each is carried out on first use, so that
    # importing the package loads neither Polars, Prefect nor torch.
    _IMPORTS = re.findall(
        r"from (bitextile.api.\w+) import (\w+)", Path(__file__).read_text("utf-8")
    )
    _MODULES = {name: module for module, name in _IMPORTS}
    __all__ = ["InputError", *_MODULES]

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'bitextile' has no attribute {name!r}")
        return getattr(import_module(_MODULES[name]), name)

    def __dir__() -> list[str]:
        return __all__
