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


def initial_model(
    material: Material, options: TrainingOptions, recipe: Recipe
) -> tuple[Network, Pieces, Preset]:
    """Start afresh, from a masked language model, or from a parent translator."""
    objective, seed = OBJECTIVES[recipe.objective], options.seed
    parent = conversion.locate(recipe.parent).folder if recipe.parent else None
    # Only a masked language model has a first position.
    first_position = hub.FIRST_POSITION.get(hub.kind(str(parent))) if parent else None
    # Its embeddings are of more use to a vocabulary that has more whole words.
    for_masked_lm = {"rate": masked_lm.RATE, "merges": PRESETS["base"].merges}
    overrides = ({} if first_position is None else for_masked_lm) | dict(objective.PRESET)
    preset = options.preset(sum(map(len, material.pairs.values())) + recipe.expected, overrides)
    languages = tuple(lang.tag for lang in material.languages if lang != UNDETERMINED)
    is_multilingual = len(material.pairs) > 1 and not objective.PRETRAINS
    targets = sorted({tgt.tag for _, tgt in material.pairs}) if is_multilingual else []
    langs = (None, None) if objective.PRETRAINS or targets else (languages[0], languages[1])
    marks, texts = objective.marks(recipe.objective, material), material.sides

    def learn_vocabulary() -> Pieces:
        default = min(preset.merges, sum(map(len, texts)) // 4)
        merges = default if options.merges is None else options.merges
        vocabulary = subwords.learn(texts, merges, marks=marks)
        return Pieces.joint(vocabulary.model, langs, languages, targets)

    if not parent:
        pieces = learn_vocabulary()
        network = initial.fresh(objective.NETWORK, preset, pieces, seed)
        if recipe.word_vectors:
            initial.start_from_word_vectors(network, pieces, texts)
    elif first_position is not None:
        pieces = learn_vocabulary()
        network = masked_lm.initialised(
            objective.NETWORK, parent, first_position, preset.decoder_layers, pieces, seed
        )
    else:
        network, inherited = objective.NETWORK.load(parent), Pieces.load(parent)
        outputs = targets or ([] if objective.PRETRAINS else languages[1:2])
        if inherited.serves(languages, marks, outputs) and (inherited.openings or not targets):
            return network, inherited.naming(langs), preset
        pieces = learn_vocabulary()
        network = initial.transferred(network, inherited, pieces, seed)
    return network, pieces, preset
