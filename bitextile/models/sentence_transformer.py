"""The backend for encoders that bert.py cannot run, which uses the sentence-transformers library."""

from collections.abc import Mapping, Sequence
from functools import cache
from importlib import metadata
from pathlib import Path

import numpy as np

from bitextile.errors import InputError
from bitextile.models import hub
from bitextile.models.encoding import Encoded
from bitextile.models.hub import FIRST_POSITION, settings_in
from bitextile.progress import Advance

_LIBRARY = "sentence-transformers"
_VOCABULARIES = ("*vocab*.txt", "*merges.txt", "*.model", "*bpe.codes")
_PICKLES = "*pytorch_model*.bin"  # The library reads these with weights_only.
_WEIGHTLESS = ("Pooling", "Normalize", "Dropout", "BoW", "WordWeights", "Router", "Asym")
BY_FIRST_TOKEN = (["cls"], ["cls_token"])
_POOLINGS = (*BY_FIRST_TOKEN, ["mean"], ["mean_tokens"])
_BATCH = 32
# What the pass in bert.py takes for granted. A file that says otherwise sends a model to the library.
_ASSUMED: dict[str, dict[str, object]] = {
    "config.json": {
        "hidden_act": "gelu",
        "position_embedding_type": "absolute",
        "is_decoder": False,
    },
    "sentence_bert_config.json": {
        "do_lower_case": False,
        "transformer_task": "feature-extraction",
        "module_output_name": "token_embeddings",
        "processing_kwargs": {},
        "model_args": {},
        "tokenizer_args": {},
        "config_args": {},
    },
    "config_sentence_transformers.json": {
        "model_type": "SentenceTransformer",
        "truncate_dim": None,
    },
}
_ASSUMED_DENSE = {"bias": True, "use_residual": False, "module_input_name": "sentence_embedding"}


@cache
def claims(name: str) -> bool:
    """Whether a model's files declare anything that the pass in bert.py does not compute."""
    folder = hub.fetch(name, hub.FILES, lambda path: _is_whole(path) and _is_listed(path))
    if not any((folder / file).exists() for file in ("config.json", "modules.json")):
        return False  # No model at all, which `hub.locate` explains.
    _refuse_code(name, folder)
    prompts = settings_in(folder / "config_sentence_transformers.json").get("prompts") or {}
    return (
        bool(hub.missing(folder))
        or settings_in(folder / "config.json").get("model_type") not in FIRST_POSITION
        or not all(_matches(folder / file, assumed) for file, assumed in _ASSUMED.items())
        or any(prompts.values())
        or not _has_plain_head(folder)
    )


@cache
def locate(name: str) -> hub.Checkpoint:
    """Fetch every file that the library reads. Pickled weights come only if there are no others."""
    files = (*hub.FILES, *_VOCABULARIES)
    folder = hub.fetch(name, files, _is_whole)
    if not _is_whole(folder):
        folder = hub.fetch(name, (*files, _PICKLES), _is_whole)
    return hub.Checkpoint(folder, hub.revision(name, folder, (*files, _PICKLES)))


def revision(name: str) -> str:
    return locate(name).revision


def numeric_path(name: str) -> str:
    """Includes the library's version, which decides how a model's settings are read."""
    try:
        return f"{_LIBRARY}-{metadata.version(_LIBRARY)}-float32-{_device()}"
    except metadata.PackageNotFoundError as error:
        raise _not_installed(name) from error


class LibraryEncoder:
    """Any model that sentence-transformers can load without running the model's own code."""

    depth = 0

    def __init__(self, name: str) -> None:
        try:
            from sentence_transformers import SentenceTransformer
        except ImportError as error:
            raise _not_installed(name) from error
        self.name, folder = name, str(locate(name).folder)
        try:
            self.model = SentenceTransformer(
                folder, device=_device(), trust_remote_code=False, local_files_only=True
            ).float()
            self.width = self.model.encode(["a"], show_progress_bar=False).shape[1]
        except (OSError, ValueError, KeyError, TypeError, RuntimeError, ImportError) as error:
            raise InputError(
                f"{_LIBRARY} cannot run the model {name}: {error}\n"
                "Check that its files are complete, or name another encoder."
            ) from error

    def encode(
        self,
        texts: Sequence[str],
        advance: Advance,
        *,
        layer: int | None = None,
        vectors: bool = True,
    ) -> Encoded:
        if layer is not None:
            raise InputError(
                f"{self.name} runs through {_LIBRARY}, which gives no token states here. "
                "Name LaBSE or another BERT as the encoder."
            )
        units = np.zeros((len(texts), self.width), np.float32)
        order = sorted(range(len(texts)), key=lambda row: -len(texts[row])) if vectors else []
        for start in range(0, len(order), _BATCH):
            rows = order[start : start + _BATCH]
            units[rows] = self.model.encode(
                [texts[row] for row in rows], normalize_embeddings=True, show_progress_bar=False
            )
            advance(len(rows))
        return Encoded(units, [])


load = LibraryEncoder


def _device() -> str:
    from bitextile.models.linear import fastest_path

    return fastest_path().device


def _not_installed(name: str) -> InputError:
    return InputError(
        f"The model {name} needs the {_LIBRARY} library.\n"
        f"Install it with: pip install 'bitextile[{_LIBRARY}]'"
    )


def modules_in(folder: Path) -> list[tuple[str, Path]]:
    """The kind and the folder of each module, in the order in which they run."""
    listed = settings_in(folder / "modules.json") or [{"type": "Transformer", "path": ""}]
    return [(module["type"].rpartition(".")[2], folder / module["path"]) for module in listed]


def pooling_modes(place: Path) -> list[str]:
    """A Pooling module's modes, in the old or the new format of its configuration."""
    return [
        value if key == "pooling_mode" else key.removeprefix("pooling_mode_")
        for key, value in settings_in(place / "config.json").items()
        if key.startswith("pooling_mode") and value
    ]


def _matches(file: Path, assumed: Mapping[str, object]) -> bool:
    settings = settings_in(file)
    return all(settings.get(key) in (None, value) for key, value in assumed.items())


def _has_plain_head(folder: Path) -> bool:
    """Pooling by first token or by mean, then at most one tanh layer, as pooling.py computes."""
    modules = modules_in(folder)
    modules = modules[:-1] if modules[-1][0] == "Normalize" else modules
    kinds, places = [kind for kind, _ in modules], dict(modules)
    if kinds != ["Transformer", "Pooling", "Dense"][: len(kinds)] or modules[0][1] != folder:
        return False
    if "Pooling" in places and pooling_modes(places["Pooling"]) not in _POOLINGS:
        return False
    if dense := places.get("Dense"):
        return (
            settings_in(dense / "config.json").get("activation_function", "").endswith(".Tanh")
            and _matches(dense / "config.json", _ASSUMED_DENSE)
            and (dense / "model.safetensors").exists()
        )
    return True


def _is_whole(folder: Path) -> bool:
    """Whether each module's weights and a vocabulary are there, so that no network is needed."""

    def holds(place: Path, *patterns: str) -> bool:
        return any(any(place.glob(pattern)) for pattern in patterns)

    return holds(folder, *(f"**/{file}" for file in ("tokenizer.json", *_VOCABULARIES))) and all(
        kind in _WEIGHTLESS or holds(place, "*.safetensors", _PICKLES)
        for kind, place in modules_in(folder)
    )


def _is_listed(snapshot: Path) -> bool:
    """Whether a cached snapshot shows its modules. transformers caches a model without them."""
    return (snapshot / "modules.json").exists() or (snapshot.parents[1] / "trees").is_dir()


def _refuse_code(name: str, folder: Path) -> None:
    """Without its code, such a model could load as a standard one and give meaningless vectors."""
    types = [module["type"] for module in settings_in(folder / "modules.json")]
    mapped = [settings_in(place / "config.json").get("auto_map") for _, place in modules_in(folder)]
    if any("AutoModel" in (classes or ()) for classes in mapped) or not all(
        kind.startswith("sentence_transformers.") for kind in types
    ):
        raise InputError(
            f"The model {name} comes with code of its own, which is never run. "
            "Name an encoder whose architecture is part of transformers."
        )
