"""Running a BERT-style checkpoint on text: tokens, windows, batches and threads."""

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
from tokenizers import Encoding, Tokenizer
from torch import Tensor

from bitextile.errors import InputError
from bitextile.models.bert import Bert
from bitextile.models.encoding import Encoded, Tokens
from bitextile.models.hub import settings_in
from bitextile.models.linear import NumericPath
from bitextile.models.pooling import Head
from bitextile.progress import Advance, scaled

# Any ordinary text shows the int8 layers which of their input channels run large.
_PROBE = (
    "The river rose by 2 metres on Monday, and officials closed the old bridge.",
    "学校下周开学，学生们已经回来了。",
    "Сегодня вечером мы идём в театр? 내일 비가 온다. شكرا",
)


@dataclass(frozen=True)
class _Window:
    """A slice of one text that fits the model, with its start and end tokens."""

    row: int
    part: int
    ids: list[int]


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
        self.head = Head(folder)
        self.bert = Bert(folder, path)
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        self.tokenizer.encode_special_tokens = True  # "[SEP]" in a user's text is text.
        limit = settings_in(folder / "sentence_bert_config.json").get("max_seq_length")
        self.window = min(limit or math.inf, len(self.bert.positions)) - 2
        self.depth = len(self.bert.layers)
        with _one_thread_each():
            probe = self._windows(self.tokenizer.encode_batch(list(_PROBE)))
            self.width = self._forward(probe, None, True)[1].shape[1]

    def encode(
        self,
        texts: Sequence[str],
        advance: Advance,
        *,
        layer: int | None = None,
        vectors: bool = True,
    ) -> Encoded:
        if layer is not None and not 0 < layer < self.depth:
            raise InputError(f"The layer must be from 1 to {self.depth - 1} for this encoder.")
        encodings = self.tokenizer.encode_batch(list(texts))
        windows = self._windows(encodings)
        sums = torch.zeros(len(texts), self.width, dtype=torch.float64)
        parts: list[dict[int, NDArray[np.float16]]] = [{} for _ in texts]
        advance = scaled(advance, len(texts), sum(len(window.ids) for window in windows))
        for batch, (states, pooled) in self._run(windows, layer, vectors):
            lengths = torch.tensor([len(window.ids) for window in batch])
            sums.index_add_(
                0, torch.tensor([window.row for window in batch]), pooled * lengths[:, None]
            )
            for window, window_states in zip(batch, states, strict=False):
                parts[window.row][window.part] = window_states
            advance(int(lengths.sum()))
        tokens = [
            Tokens(
                np.concatenate([by_part[part] for part in sorted(by_part)]), *self._words(encoding)
            )
            for by_part, encoding in zip(parts, encodings, strict=True)
            if by_part
        ]
        return Encoded(torch.nn.functional.normalize(sums).float().numpy(), tokens)

    @staticmethod
    def _words(encoding: Encoding) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        spans = np.array(encoding.offsets[1:-1], np.int32).reshape(-1, 2)
        return spans, np.array(encoding.word_ids[1:-1], np.int32)

    def _run(
        self, windows: list[_Window], layer: int | None, vectors: bool
    ) -> Iterator[tuple[list[_Window], tuple[list[NDArray[np.float16]], Tensor]]]:
        batches = list(self._batches(windows))
        forward = partial(self._forward, layer=layer, vectors=vectors)
        with _one_thread_each() as threads:
            workers = threads if self.path.device == "cpu" else 1
            pool = ThreadPoolExecutor(workers, initializer=partial(torch.set_num_threads, 1))
            try:
                yield from zip(batches, pool.map(forward, batches), strict=True)
            finally:
                pool.shutdown(cancel_futures=True)

    def _windows(self, encodings: list[Encoding]) -> list[_Window]:
        """Split each text that is too long for the model into equal windows."""
        windows = []
        for row, encoding in enumerate(encodings):
            start, *ids, end = encoding.ids
            count = max(math.ceil(len(ids) / self.window), 1)
            for part in range(count):
                piece = ids[len(ids) * part // count : len(ids) * (part + 1) // count]
                windows.append(_Window(row, part, [start, *piece, end]))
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
    def _forward(
        self, batch: list[_Window], layer: int | None, vectors: bool
    ) -> tuple[list[NDArray[np.float16]], Tensor]:
        """Each window's token states after a layer, and its vector."""
        lengths = [len(window.ids) for window in batch]
        x = self.bert.run(
            self.bert.embed([window.ids for window in batch]), lengths, slice(layer or 0)
        )
        states = [rows[1:-1].numpy() for rows in x.half().cpu().split(lengths)] if layer else []
        if not vectors:
            return states, torch.zeros(len(batch), self.width, dtype=torch.float64)
        x = self.bert.run(x, lengths, slice(layer, None), first_only=self.head.first_token)
        return states, self.head(x, lengths)
