"""The translator of a round: the last round's model, a refined copy of it, or the user's own."""

from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from bitextile.backtranslation import training
from bitextile.backtranslation.context import Context
from bitextile.backtranslation.recipe import Recipe
from bitextile.engine.cache import Cache
from bitextile.engine.shards import Shards
from bitextile.engine.steps import step
from bitextile.models.translate import Decoding, Translator, best, load
from bitextile.models.translate.command import Command
from bitextile.progress import in_parts, progress
from bitextile.storage.rounds import Loop
from bitextile.text.cleaning import clean
from bitextile.text.languages import LanguagePair, for_direction, pair_name
from bitextile.training.material import Material

_CHUNK = 10_000  # An interrupted round loses at most this many translations.


@dataclass(frozen=True)
class RoundTranslator:
    name: str
    translator: Translator
    langs: LanguagePair
    loop: Loop

    @property
    def cache_key(self) -> object:
        return self.langs, self.loop.name, self.loop.options, self.loop.rounds[-1]

    def translate(self, cache: Cache, texts: pl.Series, decoding: Decoding) -> pl.Series:
        chunks = [texts.slice(start, _CHUNK) for start in range(0, len(texts), _CHUNK)]
        parts = in_parts(lambda chunk: _translated(cache, self, chunk, decoding), chunks)
        return Shards.joined(parts).columns()["text"]


@step(version=1)
def _translated(model: RoundTranslator, texts: pl.Series, decoding: Decoding) -> pl.DataFrame:
    with progress(f"Translating {pair_name(model.langs)}", len(texts)) as advance:
        return clean(best(model.translator, texts, decoding, advance), model.langs[1]).to_frame()


def next_translator(context: Context, langs: LanguagePair, loop: Loop) -> RoundTranslator:
    """Load what translates in a direction in the loop's coming round."""
    options, root = context.options, context.models.root
    name = for_direction(options.translators, langs) if len(loop.rounds) == 1 else None
    if not name:
        folder = root / loop.rounds[-1][pair_name(langs)].model
        if options.backtranslator:
            folder = _refine(context, langs, loop, folder, options.backtranslator)
        name = folder.relative_to(root).as_posix()
    if isinstance(name, str):
        return RoundTranslator(name, load(context.models.model(name), langs), langs, loop)
    # Only the program's name is recorded, since its arguments may hold a secret.
    return RoundTranslator(Path(name[0]).name, Command(name, root), langs, loop)


def _refine(context: Context, langs: LanguagePair, loop: Loop, model: Path, objective: str) -> Path:
    """Train a copy of a model further with an objective, unless it exists, and return its folder."""
    folder = model.with_name(f"{model.name}.{objective}")
    recipe = Recipe(objective, str(model), str(model) if objective == "mask-predict" else None)
    # The scores of the beams go to a temporary cache, since no refresh will want them.
    with training.lock(folder), TemporaryDirectory() as scratch:
        if not folder.exists():
            scorer = replace(context.models, cache=Cache(Path(scratch))).scorer
            judge = scorer(langs).judge() if objective == "qe-reward" else None
            material = Material({langs: context.pool.training(langs)}, judge=judge)
            dev = context.rounds.dev(loop, langs[0].code)
            training.train(material, dev, folder, context.options.training, recipe)
    return folder
