"""Running a BERT-style checkpoint on text: tokens, windows, batches and threads."""

import json
import math
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor

from bitextile.errors import InputError
from bitextile.models.bert import Bert
from bitextile.models.linear import NumericPath
from bitextile.progress import Advance

# Any ordinary text shows the int8 layers which of their input channels run large.
_PROBE = (
    "The river rose by 2 metres on Monday, and officials closed the old bridge.",
    "学校下周开学，学生们已经回来了。",
    "Сегодня вечером мы идём в театр? 내일 비가 온다. شكرا",
)


@dataclass(frozen=True)
class _Window:
    """As much of one text as the model takes at once, with its start and end tokens."""

    row: int
    ids: list[int]


class _Head:
    """The pooling and dense layer that a sentence-transformers checkpoint declares."""

    def __init__(self, folder: Path) -> None:
        self.first_token = False
        self.dense: tuple[Tensor, Tensor] | None = None
        for module in _settings(folder / "modules.json") or ():
            kind, place = module["type"].rpartition(".")[2], folder / module["path"]
            settings = _settings(place / "config.json")
            if kind == "Pooling" and _pools(settings, "cls", "cls_token"):
                self.first_token = True
            elif kind == "Pooling" and _pools(settings, "mean", "mean_tokens"):
                self.first_token = False
            elif kind == "Dense" and settings["activation_function"].endswith("Tanh"):
                tensors = load_file(place / "model.safetensors")
                self.dense = tensors["linear.weight"].double().T, tensors["linear.bias"].double()
            elif kind not in ("Transformer", "Normalize"):
                raise InputError(
                    f"{place} is a kind of {kind} module that cannot be run. Name an encoder that "
                    "pools by first token or by mean, with at most a tanh layer after it."
                )

    def __call__(self, states: Tensor, lengths: list[int]) -> Tensor:
        # In float64, the size of the batch cannot reach the bits that are kept.
        pooled = states.cpu().double()
        if not self.first_token:
            pooled = torch.stack([tokens.mean(0) for tokens in pooled.split(lengths)])
        if self.dense:
            pooled = torch.tanh(pooled @ self.dense[0] + self.dense[1])
        return torch.nn.functional.normalize(pooled)


def _settings(file: Path) -> dict:  # type: ignore[type-arg]
    return json.loads(file.read_text("utf-8")) if file.exists() else {}


def _pools(settings: dict[str, object], mode: str, flag: str) -> bool:
    return settings.get("pooling_mode") == mode or bool(settings.get(f"pooling_mode_{flag}"))


@contextmanager
def _one_thread_each() -> Iterator[int]:
    """Yield how many batches may run at once.

    A thread per batch loses nothing to synchronisation, where OpenMP's teams collapse as soon as
    another process is busy.
    """
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield threads
    finally:
        torch.set_num_threads(threads)


class TransformerEncoder:
    """LaBSE, or another encoder of its family."""

    def __init__(self, folder: Path, path: NumericPath) -> None:
        self.path = path
        self.head = _Head(folder)
        self.bert = Bert(folder, path)
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        self.tokenizer.encode_special_tokens = True  # "[SEP]" in a user's text is text.
        limit = _settings(folder / "sentence_bert_config.json").get("max_seq_length")
        self.window = min(limit or math.inf, len(self.bert.positions)) - 2
        with _one_thread_each():
            self.width = self._forward(self._windows(_PROBE)).shape[1]

    def encode(self, texts: Sequence[str], advance: Advance) -> NDArray[np.float32]:
        vectors = torch.zeros(len(texts), self.width, dtype=torch.float64)
        batches = list(self._batches(self._windows(texts)))
        tokens = sum(len(window.ids) for batch in batches for window in batch)
        done = reported = 0
        with _one_thread_each() as threads:
            workers = threads if self.path.device == "cpu" else 1
            pool = ThreadPoolExecutor(workers, initializer=partial(torch.set_num_threads, 1))
            try:
                for batch, pooled in zip(batches, pool.map(self._forward, batches), strict=True):
                    lengths = torch.tensor([len(window.ids) for window in batch])
                    rows = torch.tensor([window.row for window in batch])
                    vectors.index_add_(0, rows, pooled * lengths[:, None])
                    done += int(lengths.sum())
                    advance(len(texts) * done // tokens - reported)
                    reported = len(texts) * done // tokens
            finally:
                pool.shutdown(cancel_futures=True)
        return torch.nn.functional.normalize(vectors).float().numpy()

    def _windows(self, texts: Sequence[str]) -> list[_Window]:
        """A text that is too long for the model becomes equal windows, so that none of it is lost."""
        windows = []
        for row, encoding in enumerate(self.tokenizer.encode_batch_fast(list(texts))):
            start, *ids, end = encoding.ids
            count = max(math.ceil(len(ids) / self.window), 1)
            for part in range(count):
                piece = ids[len(ids) * part // count : len(ids) * (part + 1) // count]
                windows.append(_Window(row, [start, *piece, end]))
        return windows

    def _batches(self, windows: list[_Window]) -> Iterator[list[_Window]]:
        batch: list[_Window] = []
        tokens = 0
        for window in sorted(windows, key=lambda window: -len(window.ids)):
            if batch and tokens + len(window.ids) > self.path.batch_tokens:
                yield batch
                batch, tokens = [], 0
            batch.append(window)
            tokens += len(window.ids)
        if batch:
            yield batch

    @torch.inference_mode()
    def _forward(self, batch: list[_Window]) -> Tensor:
        lengths = [len(window.ids) for window in batch]
        states = self.bert.embed([window.ids for window in batch])
        states = self.bert.run(states, lengths, slice(None), first_only=self.head.first_token)
        return self.head(states, lengths)
