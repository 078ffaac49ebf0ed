"""A folder to write into, here or in object storage."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from bitextile.errors import InputError
from bitextile.formats.atomic import PARTIAL


def is_remote(place: str) -> bool:
    return "://" in place


@contextmanager
def delivering(folder: str) -> Iterator[Path]:
    """Yield a temporary folder to fill. Its files move to `folder` only if nothing fails."""
    if not is_remote(folder):
        Path(folder).mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=PARTIAL, dir=folder) as draft:
            yield Path(draft)
            for file in sorted(Path(draft).iterdir()):
                file.replace(Path(folder, file.name))
        return
    storage, path = _opened(folder)
    with TemporaryDirectory(prefix="bitextile-") as draft:
        yield Path(draft)
        try:
            storage.makedirs(path, exist_ok=True)
            for file in sorted(Path(draft).iterdir()):
                storage.put_file(str(file), f"{path.rstrip('/')}/{file.name}")
        except Exception as error:  # Each store's library has errors of its own.
            raise InputError(f"{folder} cannot be written: {error}") from error


def names_in(folder: str) -> list[str]:
    storage, path = _opened(folder if is_remote(folder) else f"file://{Path(folder).absolute()}")
    try:
        return [Path(name).name for name in storage.ls(path, detail=False)]
    except FileNotFoundError:
        return []
    except Exception as error:
        raise InputError(f"{folder} cannot be read: {error}") from error


def _opened(url: str) -> tuple[Any, str]:
    import fsspec

    try:
        return fsspec.url_to_fs(url)
    except (ImportError, ValueError) as error:
        raise InputError(f"{url} cannot be reached: {error}") from None
