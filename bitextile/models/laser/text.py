"""From text to the token numbers that LASER was trained on."""

import unicodedata
from collections.abc import Mapping
from pathlib import Path

from sacremoses import MosesPunctNormalizer
from sentencepiece import SentencePieceProcessor

from bitextile.errors import InputError

START, PAD, END, UNKNOWN = range(4)
_SPECIAL = {"<s>": START, "<pad>": PAD, "</s>": END, "<unk>": UNKNOWN}
# Moses 4.0, which prepared the training text, makes these double quotes. sacremoses does not.
_MOSES_4 = {"‘": '"', "‚": '"'}


def read_vocabulary(file: Path) -> list[str]:
    """The pieces of a fairseq dictionary, which has a piece and its count on each line."""
    lines = file.read_text("utf-8").split("\n")
    entries = (line.rstrip().removesuffix(" #fairseq:overwrite") for line in lines if line)
    return [*_SPECIAL, *(entry.rpartition(" ")[0] for entry in entries)]


class Pieces:
    """Meta's preprocessing, which uses English punctuation rules for every language."""

    def __init__(self, model: Path, numbers: Mapping[str, int]) -> None:
        self.numbers = {**numbers, **_SPECIAL}
        self.moses = MosesPunctNormalizer("en", perl_parity=True)
        self.moses.substitutions = [
            (pattern, _MOSES_4.get(pattern, plain)) for pattern, plain in self.moses.substitutions
        ]
        try:
            self.model = SentencePieceProcessor(model_file=str(model))
        except (OSError, RuntimeError) as error:
            raise InputError(
                f"{model} is not a SentencePiece model. Delete it and download it again."
            ) from error

    def normalised(self, text: str) -> str:
        visible = "".join(" " if unicodedata.category(char)[0] == "C" else char for char in text)
        return self.moses.normalize(visible).lower()

    def __call__(self, text: str) -> list[int]:
        # Meta's encoder reads pieces from a line, so any white space in a piece divides it.
        pieces = " ".join(self.model.encode(self.normalised(text), out_type=str)).split()
        return [self.numbers.get(piece, UNKNOWN) for piece in pieces]
