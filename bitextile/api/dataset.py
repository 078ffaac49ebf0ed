"""A PyTorch dataset over any export. It has a module to itself, because it imports torch."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pyarrow as pa
import torch

from bitextile.api.options import ExportKeywords
from bitextile.corpus.export.sources import Sources
from bitextile.corpus.export.stream import Stream
from bitextile.formats.atomic import atomically, temporary_folder
from bitextile.workspace.workspace import Workspace


class Dataset(torch.utils.data.IterableDataset[dict[str, Any]]):
    """The rows that `pairs` gives, as dictionaries, divided between ranks and their workers.

    Call `set_epoch` before each epoch, for a new order, mixture and noise. Every rank gets the same
    number of rows, so an epoch drops up to `ranks - 1`.

    Args:
        folder: The workspace.
        shuffle: Whether the rows come in a random order.
        rank, ranks: This process's number, and how many share the rows. By default they come
            from `torch.distributed`.

    >>> dataset = bitextile.Dataset("work", view="mbart")
    >>> dataset.set_epoch(1)
    >>> list(next(iter(dataset)))
    ['input', 'target', 'src_lang', 'tgt_lang', 'id']
    """

    def __init__(
        self,
        folder: str | Path = ".",
        *,
        shuffle: bool = True,
        rank: int | None = None,
        ranks: int | None = None,
        **options: Unpack[ExportKeywords],
    ) -> None:
        distributed = torch.distributed.is_available() and torch.distributed.is_initialized()
        self.rank = (torch.distributed.get_rank() if distributed else 0) if rank is None else rank
        self.ranks = ranks or (torch.distributed.get_world_size() if distributed else 1)
        self.shuffle, self._stream = shuffle, Stream(Sources.of(Workspace(folder), options))
        # The rows go through a file, because Polars hangs in a forked worker.
        self._file, self._epoch = temporary_folder(self) / "rows.arrow", -1
        self.set_epoch(self._stream.options.epoch)

    def set_epoch(self, epoch: int) -> None:
        """Draw new noise, a new mixture and a new order. Persistent workers see them too."""
        if epoch == self._epoch:
            return
        frames = self._stream.frames(epoch=epoch)
        seeds = {"order": f"{self._stream.options.seed % 2**32} {epoch}"}
        schema = next(frames).to_arrow().schema.with_metadata(seeds)
        with atomically(self._file) as draft, pa.ipc.new_file(str(draft), schema) as file:
            for rows in frames:
                file.write_table(rows.to_arrow().cast(schema))
        self._epoch = epoch

    def __len__(self) -> int:
        return len(self._table()) // self.ranks

    def __iter__(self) -> Iterator[dict[str, Any]]:
        table, worker = self._table(), torch.utils.data.get_worker_info()
        rng = np.random.default_rng(list(map(int, table.schema.metadata[b"order"].split())))
        order = rng.permutation(len(table)) if self.shuffle else np.arange(len(table))
        rows = order[self.rank :: self.ranks][: len(table) // self.ranks]
        for row in rows[worker.id :: worker.num_workers] if worker else rows:
            yield table.slice(row, 1).to_pylist()[0]

    def __getstate__(self) -> dict[str, Any]:
        """Leave the stream out of a worker's copy, which reads only the file."""
        return vars(self) | {"_stream": None}

    def _table(self) -> pa.Table:
        return pa.ipc.open_file(pa.memory_map(str(self._file))).read_all()
