"""Pre-training on a view: the model learns to write its `target` from its `input`."""

from dataclasses import replace
from functools import cached_property

import polars as pl

from bitextile.tasks.lexicon.induced import induced
from bitextile.tasks.noise.words import SEPARATOR
from bitextile.tasks.views.registry import VIEWS, marks
from bitextile.tasks.views.view import Setting, View
from bitextile.training.batches import Corpus
from bitextile.training.material import Material, mixed
from bitextile.training.objectives.cross_entropy import Objective

_HARDEST = 10  # The epoch by which `reconstruct` has grown as hard as it gets.


class Denoising(Objective):
    PRETRAINS = True

    @classmethod
    def marks(cls, name: str, material: Material) -> list[str]:
        return marks(name, material.languages)

    @property
    def view(self) -> View:
        return VIEWS[self.name]

    def corpus(self, epoch: int) -> Corpus:
        return self._viewed(self.material, epoch)

    @cached_property
    def dev(self) -> Corpus:
        return self._viewed(Material({self.material.langs: self.held}), 0)

    def _viewed(self, material: Material, epoch: int) -> Corpus:
        view, options = self.view, self.options
        progress = min(epoch / max(min(options.epochs, _HARDEST) - 1, 1), 1)
        setting = replace(self._setting, salt=(options.seed, epoch), progress=progress)
        pairs = material.both_ways().pairs if view.on_pairs else material.pairs
        texts = {(lang,): own.to_frame("text") for lang, own in material.texts.items()}
        made = [
            _lessons(made)
            for sources in (mixed(pairs, options, epoch), mixed(texts, options, epoch))
            for langs, rows in sources.items()
            for part in rows.iter_slices(25_000)
            for made, _langs in view.applied(part, langs, setting)
        ]
        return Corpus([(pl.concat(made), [])], self.encode, self.pieces.pad)

    @cached_property
    def _setting(self) -> Setting:
        if not self.view.needs_lexicon:
            return Setting()
        once = {frozenset(way): way for way in self.material.pairs}.values()
        pairs = {way: iter([self.material.pairs[way].with_row_index("id")]) for way in once}
        return Setting(lexicons=induced(pairs, self.material.languages))


def _lessons(rows: pl.DataFrame) -> pl.DataFrame:
    """Where a view lists the masked parts, an input that starts with a separator asks for those."""
    whole = rows.select(src="input", tgt="target")
    if "masked" not in rows:
        return whole
    parts = pl.col("masked").list.join(f" {SEPARATOR} ")
    return whole.vstack(rows.select(src=f"{SEPARATOR} " + pl.col("input"), tgt=parts))
