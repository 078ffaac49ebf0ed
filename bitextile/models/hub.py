"""Finding a model's files: in a folder, in the Hugging Face cache, or on the hub."""

import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from bitextile.errors import InputError
from bitextile.text.hashing import digest, file_digest

# Weights come only as safetensors, which cannot run code when they load.
_FILES = ("*.json", "*.safetensors")
_NEEDED = ("config.json", "tokenizer.json", "model.safetensors")


@dataclass(frozen=True)
class Checkpoint:
    """A model's folder, and a revision that changes whenever its content does."""

    folder: Path
    revision: str


@cache
def locate(name: str) -> Checkpoint:
    """The model with this folder or hub name. A cached model needs no network."""
    folder = Path(name)
    if folder.is_dir():
        files = sorted(file for pattern in _FILES for file in folder.rglob(pattern))
        revision = digest([file_digest(file) for file in files])
    else:
        folder = _snapshot(name)
        revision = folder.name
    if missing := _missing(folder):
        raise InputError(
            f"The model {name} has no {' or '.join(missing)}.\n"
            "Save it again with transformers' save_pretrained, for the model and its tokenizer."
        )
    return Checkpoint(folder, revision)


def _missing(folder: Path) -> list[str]:
    return [file for file in _NEEDED if not (folder / file).exists()]


def _snapshot(name: str) -> Path:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import snapshot_download

    def fetch(*, cached: bool) -> Path:
        return Path(snapshot_download(name, allow_patterns=list(_FILES), local_files_only=cached))

    try:
        if not _missing(folder := fetch(cached=True)):
            return folder
    except (OSError, ValueError):
        pass
    try:
        return fetch(cached=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"The model {name} is not a folder, and could not be downloaded: "
            f"{str(error).splitlines()[0]}\n"
            f"Check the name, or run `hf download {name} --local-dir FOLDER` where the hub can be "
            "reached, and name that folder as the model."
        ) from error
