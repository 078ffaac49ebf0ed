"""The views, by name."""

from collections.abc import Iterable

import polars as pl

from bitextile.tasks.noise.words import MASK, SEPARATOR
from bitextile.tasks.views import denoising, switching
from bitextile.tasks.views.constraints import constraints
from bitextile.tasks.views.view import View, tag
from bitextile.text.languages import Language

_TEXTS = pl.List(pl.String)

VIEWS = {
    "mbart": View(denoising.mbart, None),
    "deltalm": View(denoising.deltalm_texts, denoising.deltalm_pairs),
    "reconstruct": View(
        denoising.reconstruct_texts, denoising.reconstruct_pairs, extra={"masked": _TEXTS}
    ),
    "mrasp": View(None, switching.mrasp, needs_lexicon=True),
    "cemat": View(
        lambda *given: switching.cemat_texts(*given).rows(),
        lambda *given: switching.cemat_pairs(*given).rows(),
        needs_lexicon=True,
    ),
    "constraints": View(None, constraints, extra={"terms": _TEXTS}),
}


def marks(view: str | None, langs: Iterable[Language]) -> list[str]:
    """The special tokens that a view writes, which a vocabulary must keep whole."""
    return [*map(tag, langs), SEPARATOR, MASK, *denoising.SENTINELS * (view == "deltalm")]
