"""Finding a model's files: in a folder, in the Hugging Face cache, or on the hub."""

import json
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from bitextile.errors import InputError
from bitextile.text.hashing import digest, file_digest

# Weights come only as safetensors, which cannot run code when they load.
FILES = ("*.json", "*.safetensors")
_NEEDED = ("config.json", "tokenizer.json", "model.safetensors")
# The architectures that bert.py computes, and the position of the first token in each.
FIRST_POSITION = {"bert": 0, "roberta": 2, "xlm-roberta": 2}
# The `model_type` of the networks that are trained here and that transformers cannot load.
MASK_PREDICT, EXPERT = "mask-predict", "bilingual-expert"


@dataclass(frozen=True)
class Checkpoint:
    """A model's folder, and a revision that changes whenever its content does."""

    folder: Path
    revision: str


@cache
def locate(name: str) -> Checkpoint:
    """The model with this folder or hub name. A cached model needs no network."""
    folder = fetch(name, FILES, lambda folder: not missing(folder))
    if absent := missing(folder):
        raise InputError(
            f"The model {name} has no {' or '.join(absent)}.\n"
            "Save it again with transformers' save_pretrained, for the model and its tokenizer."
        )
    return Checkpoint(folder, revision(name, folder, FILES))


def revision(name: str, folder: Path, patterns: Sequence[str]) -> str:
    """A hub model's commit, or the digest of those of a folder's files that match the patterns."""
    if not Path(name).is_dir():
        return folder.name
    files = sorted(file for pattern in patterns for file in folder.rglob(pattern))
    return digest([file_digest(file) for file in files])


def settings_in(file: Path) -> Any:
    return json.loads(file.read_text("utf-8")) if file.exists() else {}


def kind(name: str) -> str:
    """The `model_type` of a model in a folder."""
    return str(settings_in(Path(name, "config.json")).get("model_type"))


def user_cache(kind: str) -> Path:
    """Where files that are made from a model, or fetched for one, are kept between runs."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "bitextile", kind)


def missing(folder: Path) -> list[str]:
    return [file for file in _NEEDED if not (folder / file).exists()]


def fetch(name: str, patterns: Sequence[str], is_whole: Callable[[Path], bool]) -> Path:
    """The named folder, or a hub model's. The hub is asked only if the cached copy is not whole."""
    if Path(name).is_dir():
        return Path(name)
    from huggingface_hub import constants, model_info, snapshot_download

    def snapshot(*, cached: bool) -> Path:
        return Path(snapshot_download(name, allow_patterns=list(patterns), local_files_only=cached))

    try:
        if is_whole(folder := snapshot(cached=True)):
            return folder
    except (OSError, ValueError):
        pass
    try:
        # The download itself would wait for ever for its first answer.
        model_info(name, timeout=constants.HF_HUB_ETAG_TIMEOUT)
        return snapshot(cached=False)
    except Exception as error:  # Its HTTP and storage libraries each raise their own.
        raise InputError(
            f"The model {name} is not a folder, and could not be downloaded: "
            f"{next(iter(str(error).splitlines()), type(error).__name__)}\n"
            "Check the name, and for a private or gated model run `hf auth login`. Or run "
            f"`hf download {name} --local-dir FOLDER` where the hub can be reached, and name that "
            "folder as the model."
        ) from error
