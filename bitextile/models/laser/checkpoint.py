"""Reading Meta's pickled checkpoints without running anything in them."""

from argparse import Namespace
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch

from bitextile.errors import InputError
from bitextile.models.laser.networks import Laser2, Laser3
from bitextile.models.laser.text import read_vocabulary

_AGAIN = "Delete it and download Meta's file of that name again."


def read(file: Path, vocabulary: Path | None = None) -> tuple[Laser2 | Laser3, Mapping[str, int]]:
    """The network, and its number for each piece. LASER2 holds its vocabulary and LASER3 does not."""
    saved = _unpickled(file)
    try:
        if vocabulary is None:
            return Laser2(saved["params"], saved["model"]), saved["dictionary"]
        config = saved["cfg"]["model"]
        network = Laser3(vars(config) if isinstance(config, Namespace) else config, saved["model"])
    except (KeyError, TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"{file} is not laid out as LASER is: {error!r}\n{_AGAIN}") from error
    try:
        pieces = read_vocabulary(vocabulary)
    except UnicodeDecodeError as error:
        raise InputError(f"{vocabulary} is not text in UTF-8. {_AGAIN}") from error
    rows = network.embed_tokens.num_embeddings
    if rows - len(pieces) not in (0, 1):  # Some end with a row for <mask>.
        raise InputError(
            f"{vocabulary} gives {len(pieces):,} tokens and {file.name} has {rows:,}. {_AGAIN}"
        )
    return network, {piece: number for number, piece in enumerate(pieces)}


def _unpickled(file: Path) -> Any:
    try:
        with torch.serialization.safe_globals([Namespace]):  # fairseq keeps its options in one.
            return torch.load(file, map_location="cpu", weights_only=True)
    except Exception as error:  # A damaged pickle can fail in almost any way.
        raise InputError(
            f"{file} is damaged, or holds more than tensors and plain values, so it is not "
            f"loaded.\n{_AGAIN}"
        ) from error
