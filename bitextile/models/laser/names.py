"""Which of Meta's checkpoints reads a language, and the names of its files."""

import re
from functools import cache
from pathlib import Path
from typing import Any

from bitextile.errors import InputError
from bitextile.text import package_data
from bitextile.text.languages import Language, canonical

LASER = "laser"
_CHECKPOINT = re.compile(r"laser2\.pt|laser3-([a-z]{3}_[A-Z][a-z]{3})\.v1\.pt")
_LISTS = ("own_vocabulary", "shared_vocabulary", "laser2")


def is_checkpoint(name: str) -> bool:
    """Whether a name is that of one checkpoint, such as laser/laser2.pt or FOLDER/laser2.pt."""
    return bool(_CHECKPOINT.fullmatch(Path(name).name))


def is_family(name: str) -> bool:
    """Whether a name stands for several checkpoints: the published ones, or a folder's."""
    return name == LASER or any(is_checkpoint(file.name) for file in Path(name).glob("laser*.pt"))


def checkpoint_for(lang: Language) -> str:
    """The file of the language's LASER3 checkpoint if Meta made one, and otherwise LASER2's."""
    # Dari and Twi have checkpoints of their own, though their tags are Persian's and Akan's.
    spelled = f"{re.split('[-_]', lang.code)[0].lower()}_{lang.script}"
    code = spelled if _has_laser3(spelled) else _codes().get(lang.tag)
    if code is None:
        raise InputError(
            f"LASER has no model for {lang} in the script {lang.script}.\n"
            "Leave that language out, or name another encoder."
        )
    return f"laser3-{code}.v1.pt" if _has_laser3(code) else "laser2.pt"


def files_of(checkpoint: str) -> list[str]:
    """A checkpoint, its SentencePiece model and, unless it holds its own, its vocabulary."""
    match = _CHECKPOINT.fullmatch(checkpoint)
    if not (match and match[1]):
        return [checkpoint, "laser2.spm"]
    has_vocabulary = match[1] in _table()["own_vocabulary"].split()
    stem = checkpoint.removesuffix(".pt") if has_vocabulary else "laser2"
    return [checkpoint, f"{stem}.spm", f"{stem}.cvocab"]


def _has_laser3(code: str) -> bool:
    return any(code in _table()[key].split() for key in _LISTS[:2])


def _table() -> dict[str, Any]:
    return package_data.load(__package__, "languages.toml")


@cache
def _codes() -> dict[str, str]:
    """Meta's code for each tag. Of two codes with one tag, the first in the table has it."""
    codes = [code for key in _LISTS for code in _table()[key].split()]
    return {canonical(code): code for code in reversed(codes)} | _table()["tags"]
