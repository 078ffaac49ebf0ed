"""Recognising a copy of LaBSE by its content, without torch.

The shipped scoring models were fitted on LaBSE's own vectors and token states, and mean nothing
for those of a model that was fine-tuned from it, however little.
"""

import json
import mmap
from contextlib import suppress
from pathlib import Path

import xxhash

from bitextile.errors import InputError
from bitextile.models import hub, sentence_transformer
from bitextile.models.hub import settings_in
from bitextile.models.sentence_transformer import BY_FIRST_TOKEN, modules_in, pooling_modes
from bitextile.text.hashing import digest

# Of sentence-transformers/LaBSE at its commit 836121a.
_SHAPE = {"vocab_size": 501_153, "num_hidden_layers": 12, "num_attention_heads": 12}
_DENSE = "bc563d6fe27b327ffe7e915c1bc9a403"
_TRANSFORMER = "5db84e5f305ab69ff03243534378ede2"
_VOCABULARY = "c396a21959e8f9cf268ae92b11694904"
# No vector depends on these, and saving the model again may drop them.
_UNUSED = ("__metadata__", "embeddings.position_ids", "pooler.")


def is_copy(folder: Path) -> bool:
    """Whether a folder holds LaBSE's weights, pooling and vocabulary."""
    config, modules = settings_in(folder / "config.json"), dict(modules_in(folder))
    if not (
        all(config.get(key) == value for key, value in _SHAPE.items())
        and {"Pooling", "Dense"} <= modules.keys()
        and not sentence_transformer.claims(str(folder))
        and pooling_modes(modules["Pooling"]) in BY_FIRST_TOKEN
        and _weights_hash(modules["Dense"] / "model.safetensors") == _DENSE
    ):
        return False
    # The rest takes seconds, so it is remembered under the digest that keys the folder's vectors.
    verdict = hub.user_cache("labse") / hub.locate(str(folder)).revision
    with suppress(OSError, ValueError):
        return bool(json.loads(verdict.read_bytes()))
    same = (
        _weights_hash(folder / "model.safetensors") == _TRANSFORMER
        and digest(settings_in(folder / "tokenizer.json")["model"]["vocab"]) == _VOCABULARY
    )
    with suppress(OSError):  # Where the cache cannot be written, every run compares them.
        verdict.parent.mkdir(parents=True, exist_ok=True)
        verdict.write_text(json.dumps(same))
    return same


def _weights_hash(file: Path) -> str:
    """A hash of a safetensors file's weights, whatever their order and the file's metadata."""
    total = xxhash.xxh3_128()
    try:
        with (
            file.open("rb") as opened,
            mmap.mmap(opened.fileno(), 0, access=mmap.ACCESS_READ) as mapped,
            memoryview(mapped) as data,
        ):
            first = 8 + int.from_bytes(mapped[:8], "little")
            for name, tensor in sorted(json.loads(mapped[8:first]).items()):
                if not name.startswith(_UNUSED):
                    start, end = tensor["data_offsets"]
                    total.update(data[first + start : first + end])
    except (OSError, ValueError) as error:
        raise InputError(
            f"{file} cannot be read as weights: {error}\nCopy or download the model again."
        ) from error
    return total.hexdigest()
