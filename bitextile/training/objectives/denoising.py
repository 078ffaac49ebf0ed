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

_CURRICULUM_EPOCHS = 10  # The epochs over which `reconstruct` masks more and more.


class Denoising(Objective):
    PRETRAINS = True

    @classmethod
    def marks(cls, name: str, material: Material) -> list[str]:
        return marks(name, material.languages)

    @property
    def view(self) -> View:
        return VIEWS[self.name]

    def corpus(self, epoch: int) -> Corpus:
        return self._noised(self.material, epoch)

    @cached_property
    def dev(self) -> Corpus:
        return self._noised(Material({self.material.langs: self.held}), 0)

    def _noised(self, material: Material, epoch: int) -> Corpus:
        view, options = self.view, self.options
        progress = min(epoch / max(min(options.epochs, _CURRICULUM_EPOCHS) - 1, 1), 1)
        setting = replace(self._setting, salt=(options.seed, epoch), progress=progress)
        pairs = material.both_ways().pairs if view.on_pairs else material.pairs
        texts = {(lang,): lines.to_frame("text") for lang, lines in material.texts.items()}
        examples = [
            _as_pairs(viewed)
            for sources in (mixed(pairs, options, epoch), mixed(texts, options, epoch))
            for langs, rows in sources.items()
            for part in rows.iter_slices(25_000)
            for viewed, _langs in view.applied(part, langs, setting)
        ]
        return Corpus([(pl.concat(examples), [])], self.encode, self.pieces.pad)

    @cached_property
    def _setting(self) -> Setting:
        if not self.view.needs_lexicon:
            return Setting()
        directions = {frozenset(langs): langs for langs in self.material.pairs}.values()
        pairs = {
            langs: iter([self.material.pairs[langs].with_row_index("id")]) for langs in directions
        }
        return Setting(lexicons=induced(pairs, self.material.languages))


def _as_pairs(rows: pl.DataFrame) -> pl.DataFrame:
    """A view's rows as training pairs. Any `masked` spans are a second task, prefixed by <sep>."""
    whole = rows.select(src="input", tgt="target")
    if "masked" not in rows:
        return whole
    parts = pl.col("masked").list.join(f" {SEPARATOR} ")
    return whole.vstack(rows.select(src=f"{SEPARATOR} " + pl.col("input"), tgt=parts))
