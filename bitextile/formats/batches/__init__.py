"""A batch as a file for offline work, written and read back. The extension chooses the format."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from types import ModuleType

from bitextile.errors import InputError
from bitextile.formats.atomic import atomically
from bitextile.formats.batches.items import Answer, Item
from bitextile.formats.compression import refusing

__all__ = ["Answer", "Item", "read", "write"]

_MODULES = {".xlsx": "xlsx", ".xlf": "xliff", ".xliff": "xliff", ".json": "label_studio"}


def write(path: Path, items: Sequence[Item]) -> None:
    """Each item has the log's columns, and its `answer`."""
    module = _module(path)
    with atomically(path) as draft:
        module.write(draft, items)


def read(path: Path) -> list[Answer]:
    with refusing(path):
        return list(_module(path).read(path))


def _module(path: Path) -> ModuleType:
    if path.suffix.lower() not in _MODULES:
        raise InputError(
            f"{path} is no batch file. Name an .xlsx, an .xlf, or Label Studio's .json."
        )
    return import_module(f"{__name__}.{_MODULES[path.suffix.lower()]}")
