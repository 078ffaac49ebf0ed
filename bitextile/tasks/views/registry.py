"""The views, by name."""

import polars as pl

from bitextile.tasks.views import denoising, switching
from bitextile.tasks.views.constraints import constraints
from bitextile.tasks.views.view import View

_TEXTS = pl.List(pl.String)

VIEWS = {
    "mbart": View(denoising.mbart, None),
    "deltalm": View(denoising.deltalm_texts, denoising.deltalm_pairs),
    "reconstruct": View(
        denoising.reconstruct_texts, denoising.reconstruct_pairs, extra={"masked": _TEXTS}
    ),
    "mrasp": View(None, switching.mrasp, needs_lexicon=True),
    "cemat": View(switching.cemat_texts, switching.cemat_pairs, needs_lexicon=True),
    "constraints": View(None, constraints, extra={"terms": _TEXTS}),
}
