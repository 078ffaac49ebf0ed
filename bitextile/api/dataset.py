"""The PyTorch dataset. It has a module to itself, because importing it imports torch."""

from pathlib import Path
from typing import Unpack

from bitextile.api.options import ExportKeywords
from bitextile.corpus.export import dataset


class Dataset(dataset.Dataset):
    """An iterable PyTorch dataset of the rows that `pairs` gives, each as a dictionary.

    Call `set_epoch` before each epoch, for a new order, mixture and noise.

    Args:
        folder: The workspace.
        shuffle: Whether the rows come in a random order.
        rank, ranks: This process's number, and how many share the rows equally. By default
            they come from `torch.distributed`.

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
        super().__init__(folder, shuffle=shuffle, rank=rank, ranks=ranks, **options)
