"""Mine, filter and publish versioned parallel corpora for machine translation."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

from bitextile.errors import InputError

if TYPE_CHECKING:
    from bitextile.api.files import align as align
    from bitextile.api.files import calibrate as calibrate
    from bitextile.api.files import embed as embed
    from bitextile.api.files import evaluate as evaluate
    from bitextile.api.files import filter as filter
    from bitextile.api.files import identify as identify
    from bitextile.api.files import lexicon as lexicon
    from bitextile.api.files import mine as mine
    from bitextile.api.files import pick as pick
    from bitextile.api.files import restore as restore
    from bitextile.api.files import score as score
    from bitextile.api.files import train as train
    from bitextile.api.files import translate as translate
    from bitextile.api.files import versions as versions
    from bitextile.corpus.diff import diff as diff
    from bitextile.corpus.explain import explain as explain
    from bitextile.corpus.export.dataset import Dataset as Dataset
    from bitextile.corpus.export.stream import pairs as pairs
    from bitextile.corpus.export.writing import export as export
    from bitextile.corpus.prune import prune as prune
    from bitextile.corpus.verify import verify as verify
    from bitextile.flows.launch import backtranslate as backtranslate
    from bitextile.flows.launch import refresh as refresh
    from bitextile.flows.launch import select as select
    from bitextile.workspace.new import init as init
    from bitextile.workspace.plan import plan as plan
    from bitextile.workspace.test_sets import lift as lift

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")  # The hub's library reads it on import.

# `bitextile.refresh` is the function. Importing the folder of that name later would replace it.
import_module("bitextile.refresh")
del globals()["refresh"]

# Names load on first use, so that importing the package imports neither Prefect nor torch.
_MODULES = {
    "flows.launch": "backtranslate refresh select",
    "api.files": (
        "align calibrate embed evaluate filter identify lexicon mine pick restore score "
        "train translate versions"
    ),
    "corpus.diff": "diff",
    "corpus.explain": "explain",
    "corpus.prune": "prune",
    "corpus.verify": "verify",
    "workspace.plan": "plan",
    "corpus.export.writing": "export",
    "corpus.export.stream": "pairs",
    "corpus.export.dataset": "Dataset",
    "workspace.test_sets": "lift",
    "workspace.new": "init",
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names.split()}
__all__ = ["InputError", *_HOMES]


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'bitextile' has no attribute {name!r}")
    return getattr(import_module(f"bitextile.{_HOMES[name]}"), name)
