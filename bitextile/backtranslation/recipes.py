"""What the loop's models start from, and what translates in their place, where a recipe is named."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl
from filelock import FileLock

from bitextile.backtranslation import training
from bitextile.backtranslation.recipe import Recipe
from bitextile.corpus.pool import Pool
from bitextile.engine.cache import Cache
from bitextile.storage.rounds import Loop
from bitextile.text.hashing import digest
from bitextile.text.languages import Language, LanguagePair, for_direction
from bitextile.training.material import Material
from bitextile.workspace.models import Models
from bitextile.workspace.workspace import Workspace


def baseline(
    pool: Pool, langs: LanguagePair, dev: pl.DataFrame, text: Callable[[LanguagePair], pl.Series]
) -> tuple[dict[Language, pl.Series], Recipe]:
    """The text that a baseline's vocabulary allows for, and its recipe. `text` gives real targets."""
    workspace, options = pool.workspace, pool.workspace.config.backtranslate
    texts = {way[1]: own for way in (langs[::-1], langs) if len(own := text(way))}
    parent = for_direction(options.parents, langs)
    parent = parent and workspace.models.model(parent)
    if options.pretrain and not parent:
        parent = str(_pretrained(pool, options.pretrain, langs, dev, text))
    return texts, Recipe(parent=parent, word_vectors=options.word_vectors, expected=_most(texts))


def _pretrained(
    pool: Pool,
    pretrain: str,
    langs: LanguagePair,
    dev: pl.DataFrame,
    text: Callable[[LanguagePair], pl.Series],
) -> Path:
    """One model of all the workspace's language pairs, which every baseline starts from."""
    workspace, options = pool.workspace, pool.workspace.config.backtranslate
    pairs = {own: pool.training(own) for own in workspace.pairs}
    pairs = {own: rows for own, rows in pairs.items() if len(rows)}
    ways = [way for own in pairs for way in (own, own[::-1])]
    texts = {way[1]: text(way) for way in sorted(ways, key=lambda way: len(text(way)))}
    texts = {lang: own for lang, own in texts.items() if len(own)}
    whole = Material(pairs, texts)
    folder = workspace.rounds.pretrained(digest([whole.identity, pretrain, options.training]))
    # The dev set is in the direction that comes first.
    material = Material({langs: pl.DataFrame()} | dict(whole.both_ways().pairs), texts)
    objective = Recipe.objective if pretrain == "multilingual" else pretrain
    recipe = Recipe(objective, expected=_most(texts))
    return _once(folder, lambda: training.train(material, dev, folder, options.training, recipe))


def backtranslator(workspace: Workspace, loop: Loop, langs: LanguagePair, model: Path) -> Path:
    """A round's model, or what the named objective makes of it."""
    options = workspace.config.backtranslate
    if not (objective := options.backtranslator):
        return model
    folder, dev = (
        model.with_name(f"{model.name}.{objective}"),
        workspace.rounds.dev(loop, langs[0].code),
    )
    recipe = Recipe(objective, str(model), str(model) if objective == "mask-predict" else None)

    def train() -> None:
        with TemporaryDirectory() as scratch:  # No refresh will want the beams' scores.
            scorer = Models(workspace.config, Cache(Path(scratch)), workspace.root).scorer
            judge = scorer.judge(langs) if objective == "qe-reward" else None
            material = Material({langs: Pool.of(workspace).training(langs)}, judge=judge)
            training.train(material, dev, folder, options.training, recipe)

    return _once(folder, train)


def _once(folder: Path, make: Callable[[], object]) -> Path:
    """On a cluster, both directions may want the same model at the same time."""
    with FileLock(folder.with_name(f".{folder.name}.lock")):
        if not folder.exists():
            make()
    return folder


def _most(texts: dict[Language, pl.Series]) -> int:
    return max(map(len, texts.values()), default=0)
