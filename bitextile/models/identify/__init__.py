"""Language identification: the script, then a general model, then specialists."""

from bitextile.models.identify.cascade import Identifier, IdentifyOptions, load
from bitextile.models.identify.training import train_specialist

__all__ = ["Identifier", "IdentifyOptions", "load", "train_specialist"]
