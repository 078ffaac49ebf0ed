"""The network and the vocabulary that a training starts with."""

from bitextile.backtranslation.recipe import Recipe
from bitextile.models import hub
from bitextile.models.translate import conversion
from bitextile.models.translate.network import Network
from bitextile.models.translate.pieces import Pieces
from bitextile.tasks import subwords
from bitextile.text.languages import UNDETERMINED
from bitextile.training import initial, masked_lm
from bitextile.training.material import Material
from bitextile.training.objectives import OBJECTIVES
from bitextile.training.presets import PRESETS, Preset, TrainingOptions


def start(
    material: Material, options: TrainingOptions, recipe: Recipe
) -> tuple[Network, Pieces, Preset]:
    objective, seed = OBJECTIVES[recipe.objective], options.seed
    folder = conversion.locate(recipe.parent).folder if recipe.parent else None
    first = hub.FIRST_POSITION.get(hub.kind(str(folder))) if folder else None
    # A language model's embeddings are of more use to a vocabulary that has more whole words.
    own = {} if first is None else {"rate": masked_lm.RATE, "merges": PRESETS["base"].merges}
    rows = sum(map(len, material.pairs.values())) + recipe.expected
    preset = options.preset(rows, own | dict(objective.PRESET))
    languages = tuple(lang.tag for lang in material.languages if lang != UNDETERMINED)
    targets = sorted({way[1].tag for way in material.pairs}) if len(material.pairs) > 1 else []
    targets = [] if objective.PRETRAINS else targets
    langs = (None, None) if objective.PRETRAINS or targets else (languages[0], languages[1])
    marks, texts = objective.marks(recipe.objective, material), material.sides

    def learned() -> Pieces:
        fitting = min(preset.merges, sum(map(len, texts)) // 4)
        merges = fitting if options.merges is None else options.merges
        return Pieces.joint(
            subwords.learn(texts, merges, marks=marks).model, langs, languages, targets
        )

    if not folder:
        pieces = learned()
        network = initial.fresh(objective.NETWORK, preset, pieces, seed)
        if recipe.word_vectors:
            initial.start_from_word_vectors(network, pieces, texts)
    elif first is not None:
        pieces = learned()
        network = masked_lm.initialised(
            objective.NETWORK, folder, first, preset.decoder_layers, pieces, seed
        )
    else:
        network, theirs = objective.NETWORK.load(folder), Pieces.load(folder)
        wanted = targets or ([] if objective.PRETRAINS else languages[1:2])
        if theirs.serves(languages, marks, wanted) and (theirs.openings or not targets):
            return network, theirs.naming(langs), preset
        pieces = learned()
        network = initial.transferred(network, theirs, pieces, seed)
    return network, pieces, preset
