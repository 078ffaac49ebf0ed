"""What a translator is trained to do. An objective is one file, and a row here."""

from bitextile.training.objectives.cemat import CeMAT
from bitextile.training.objectives.cross_entropy import Objective
from bitextile.training.objectives.denoising import Denoising
from bitextile.training.objectives.expert import Predicting
from bitextile.training.objectives.mask_predict import MaskPredict
from bitextile.training.objectives.reward import Reward

OBJECTIVES: dict[str, type[Objective]] = {
    "cross-entropy": Objective,
    "mask-predict": MaskPredict,
    "qe-reward": Reward,
    **dict.fromkeys(("mbart", "deltalm", "reconstruct", "mrasp"), Denoising),
    "cemat": CeMAT,
    "expert": Predicting,
}
