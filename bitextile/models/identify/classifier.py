"""fastText classifiers, as the general model or as specialists."""

import struct
from pathlib import Path
from typing import NamedTuple

import polars as pl

from bitextile.errors import InputError
from bitextile.models import hub
from bitextile.models.identify.tables import UNDETERMINED, answer_for
from bitextile.text.hashing import file_digest

LABEL = "__label__"
_SUFFIXES = (".bin", ".ftz")
_MAGIC = struct.pack("<i", 793712314)
_PLAUSIBLE = 0.02


class Evidence(NamedTuple):
    """The least probability and text size for a confident answer. Bytes are fairer than letters."""

    probability: float
    bytes: int


class Classifier:
    """The fastText model with this path or hub name."""

    def __init__(self, name: str, clear: Evidence) -> None:
        import fasttext

        self._clear = clear
        path = _locate(name)
        try:
            with path.open("rb") as file:
                if file.read(len(_MAGIC)) != _MAGIC:
                    raise ValueError("it does not begin as one")
            self._model = fasttext.load_model(str(path))
        except (OSError, ValueError, RuntimeError, MemoryError) as error:
            raise InputError(
                f"{name} cannot be read as a fastText model: {error}.\n"
                "Name a .bin or .ftz classifier, such as `bitextile train-identifier` writes."
            ) from error
        self.revision = file_digest(path)
        self._tags = {label: _tag(label) for label in self._model.get_labels()}
        self.tags = frozenset(self._tags.values()) - {UNDETERMINED}
        if not self.tags or not any(label.startswith(LABEL) for label in self._tags):
            raise InputError(
                f"The labels of {name} are not languages.\n"
                f"Name a classifier with labels such as {LABEL}zh or {LABEL}zho_Hans."
            )

    def guess(self, texts: pl.Series) -> list[str]:
        return [
            max(probabilities, key=probabilities.__getitem__, default=UNDETERMINED)
            for probabilities in self._probabilities(texts)
        ]

    def dispute(self, texts: pl.Series, tag: str) -> list[str]:
        answers = []
        for size, probabilities in zip(
            texts.str.len_bytes(), self._probabilities(texts), strict=True
        ):
            best = max(probabilities, key=probabilities.__getitem__, default=UNDETERMINED)
            sure = (
                probabilities.get(best, 0) >= self._clear.probability and size >= self._clear.bytes
            )
            clear = best if sure else UNDETERMINED
            answers.append(tag if probabilities.get(tag, 0) >= _PLAUSIBLE else clear)
        return answers

    def _probabilities(self, texts: pl.Series) -> list[dict[str, float]]:
        """The probabilities of each text's likeliest languages, summed over their labels."""
        rows = []
        for text in as_lines(texts):
            probabilities: dict[str, float] = {}
            # The wrapper's own predict fails under NumPy 2 in some builds.
            for probability, label in self._model.f.predict(f"{text}\n", 5, 0.0, "replace"):
                probabilities[self._tags[label]] = (
                    probabilities.get(self._tags[label], 0) + probability
                )
            rows.append(probabilities)
        return rows


def as_lines(texts: pl.Series) -> list[str]:
    """Texts without what fastText would read as a label or as the end of a line."""
    return texts.str.replace_all(rf"\p{{Cc}}|{LABEL}|</s>", " ").to_list()


def _tag(label: str) -> str:
    try:
        return answer_for(label.removeprefix(LABEL))
    except InputError:
        return UNDETERMINED


def _locate(name: str) -> Path:
    path = Path(name)
    if path.is_file():
        return path
    if path.suffix in _SUFFIXES or path.is_absolute() or path.is_dir() or len(path.parts) != 2:
        raise InputError(
            f"The language identifier {name} is not a file.\n"
            "Name a fastText .bin or .ftz file, or a hub model as OWNER/NAME."
        )
    return _download(name)


def _download(name: str) -> Path:
    """A repository may hold several releases of a gigabyte each, so the usual name goes first."""

    def models(folder: Path) -> list[Path]:
        return sorted(file for suffix in _SUFFIXES for file in folder.glob(f"*{suffix}"))

    for patterns in (["model.bin"], [f"*{suffix}" for suffix in _SUFFIXES]):
        if files := models(folder := hub.fetch(name, patterns, lambda path: bool(models(path)))):
            return folder / "model.bin" if folder / "model.bin" in files else files[0]
    raise InputError(f"The language identifier {name} holds no .bin or .ftz file. Name another.")
