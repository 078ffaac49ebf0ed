"""Mine, filter and publish versioned parallel corpora for machine translation."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

from bitextile.errors import InputError

if TYPE_CHECKING:
    from bitextile.flows.launch import backtranslate as backtranslate
    from bitextile.flows.launch import refresh as refresh
    from bitextile.flows.launch import select as select
    from bitextile.pipeline.api import align as align
    from bitextile.pipeline.api import calibrate as calibrate
    from bitextile.pipeline.api import embed as embed
    from bitextile.pipeline.api import evaluate as evaluate
    from bitextile.pipeline.api import filter as filter
    from bitextile.pipeline.api import identify as identify
    from bitextile.pipeline.api import lexicon as lexicon
    from bitextile.pipeline.api import mine as mine
    from bitextile.pipeline.api import pick as pick
    from bitextile.pipeline.api import restore as restore
    from bitextile.pipeline.api import score as score
    from bitextile.pipeline.api import train as train
    from bitextile.pipeline.api import translate as translate
    from bitextile.pipeline.api import versions as versions
    from bitextile.pipeline.corpus.changes import diff as diff
    from bitextile.pipeline.corpus.explaining import explain as explain
    from bitextile.pipeline.corpus.pruning import prune as prune
    from bitextile.pipeline.corpus.verifying import verify as verify
    from bitextile.pipeline.estimate import plan as plan
    from bitextile.pipeline.export.dataset import Dataset as Dataset
    from bitextile.pipeline.export.stream import pairs as pairs
    from bitextile.pipeline.export.writing import export as export
    from bitextile.pipeline.held_out.test_sets import lift as lift
    from bitextile.pipeline.initialising import init as init

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")  # The hub's library reads it on import.

# Names load on first use, so that importing the package imports neither Prefect nor torch.
_MODULES = {
    "flows.launch": "backtranslate refresh select",
    "pipeline.api": (
        "align calibrate embed evaluate filter identify lexicon mine pick restore score "
        "train translate versions"
    ),
    "pipeline.corpus.changes": "diff",
    "pipeline.corpus.explaining": "explain",
    "pipeline.corpus.pruning": "prune",
    "pipeline.corpus.verifying": "verify",
    "pipeline.estimate": "plan",
    "pipeline.export.writing": "export",
    "pipeline.export.stream": "pairs",
    "pipeline.export.dataset": "Dataset",
    "pipeline.held_out.test_sets": "lift",
    "pipeline.initialising": "init",
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names.split()}
__all__ = ["InputError", *_HOMES]


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'bitextile' has no attribute {name!r}")
    return getattr(import_module(f"bitextile.{_HOMES[name]}"), name)
