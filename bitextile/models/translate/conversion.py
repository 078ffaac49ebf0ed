"""Finding a sequence-to-sequence model, and converting it for CTranslate2 once."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from bitextile.errors import InputError
from bitextile.models import hub
from bitextile.progress import note

_TOKENIZER = ("*.json", "*.spm", "*.model", "merges.txt")
_WEIGHTS = ("model*.safetensors", "pytorch_model*.bin")  # The second is read with weights_only.
_BESIDE = "ctranslate2"
_NARROW = 256


def locate(name: str) -> hub.Checkpoint:
    for weights in _WEIGHTS:
        if _is_whole(folder := hub.fetch(name, (*_TOKENIZER, weights), _is_whole)):
            return hub.Checkpoint(folder, hub.revision(name, folder, (*_WEIGHTS, "*.spm")))
    raise InputError(f"{name} is no model: it has no config.json, or no weights.")


def precision(model: hub.Checkpoint) -> str:
    """The compute type on a CPU. A narrow model loses 0.4 BLEU in int8, and is hardly faster."""
    width = hub.settings_in(model.folder / "config.json").get("d_model", _NARROW + 1)
    return "float32" if width <= _NARROW else "int8"


def converted(model: hub.Checkpoint, *, beside: bool = False) -> Path:
    """The folder of the converted model, made once in the user's cache or `beside` the model."""
    name = model.revision + "-float32" * (precision(model) == "float32")
    local = model.folder / _BESIDE / name
    target = local if beside or local.exists() else hub.user_cache(_BESIDE) / name
    if not target.exists():
        if not beside:
            note("Converting the model for CTranslate2, which is done once")
        target.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=target.parent) as draft, quiet():
            try:
                _converter(model.folder).convert(f"{draft}/model", quantization=precision(model))
            except (ValueError, OSError, KeyError) as error:
                cause = str(error).partition(" (supported")[0]
                raise InputError(f"{model.folder} cannot be used to translate: {cause}") from None
            if not target.exists():
                Path(draft, "model").rename(target)
    return target


def _converter(folder: Path) -> Any:
    """CTranslate2's converter, given what transformers 5 no longer provides."""
    from ctranslate2.converters import TransformersConverter

    class Converter(TransformersConverter):  # type: ignore[misc]
        def load_model(self, *arguments: Any, **options: Any) -> Any:
            model = super().load_model(*arguments, **options)
            if model.config.model_type == "mbart":
                model.config.normalize_before = True
                named = hub.settings_in(folder / "tokenizer_config.json").get("tokenizer_class", "")
                model.config.tokenizer_class = named.removesuffix("Fast") or None
            return model

        def load_tokenizer(self, *arguments: Any, **options: Any) -> Any:
            tokenizer = super().load_tokenizer(*arguments, **options)
            whole = tokenizer.get_vocab() | getattr(tokenizer, "lang_token_to_id", {})
            tokenizer.get_vocab = lambda: whole
            if "<s>" in whole:
                tokenizer.bos_token = "<s>"
            return tokenizer

    return Converter(str(folder))


def _is_whole(folder: Path) -> bool:
    return (folder / "config.json").exists() and any(any(folder.glob(w)) for w in _WEIGHTS)


@contextmanager
def quiet() -> Iterator[None]:
    from transformers.utils import logging

    shown, level = logging.is_progress_bar_enabled(), logging.get_verbosity()
    logging.disable_progress_bar()
    logging.set_verbosity_error()
    try:
        yield
    finally:
        logging.set_verbosity(level)
        if shown:
            logging.enable_progress_bar()
