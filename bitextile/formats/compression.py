"""Files as streams of bytes, through the compression that their last extension names."""

import bz2
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from bitextile.errors import InputError
from bitextile.formats.limits import check_expansion

_DAMAGE = (OSError, EOFError, lzma.LZMAError, zlib.error, zipfile.BadZipFile)


def _zstd(file: IO[bytes], mode: str) -> Any:
    import pyarrow as pa

    return (pa.CompressedInputStream if mode == "rb" else pa.CompressedOutputStream)(file, "zstd")


CODECS: dict[str, Callable[[IO[bytes], str], Any]] = {
    # Without a name and a time in its header, the same rows give the same bytes.
    ".gz": lambda file, mode: gzip.GzipFile("", mode, 6, file, mtime=0),
    ".xz": lzma.open,
    ".bz2": bz2.open,
    ".zst": _zstd,
    ".zstd": _zstd,
}


class _Metered(io.RawIOBase):
    """A decompressing stream that checks its expansion ratio as it goes, to stop a bomb early."""

    def __init__(self, path: Path, packed: IO[bytes], unpacked: IO[bytes]) -> None:
        self._path, self._packed, self._unpacked, self._count = path, packed, unpacked, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._unpacked.read(len(buffer))
        self._count += len(data)
        check_expansion(self._path, self._packed.tell(), self._count)
        buffer[: len(data)] = data
        return len(data)


@contextmanager
def reading(path: Path) -> Iterator[io.BufferedReader]:
    with refusing(path), path.open("rb") as file:
        if codec := CODECS.get(path.suffix.lower()):
            with codec(file, "rb") as unpacked:
                yield io.BufferedReader(_Metered(path, file, unpacked), 65_536)
        else:
            yield file


@contextmanager
def writing(path: Path) -> Iterator[IO[bytes]]:
    codec = CODECS.get(path.suffix.lower())
    with path.open("wb") as file, codec(file, "wb") if codec else file as packed:
        yield packed


@contextmanager
def archive(path: Path) -> Iterator[zipfile.ZipFile]:
    """The zip that an Office file is. No member can be read past the size that it declares."""
    # These are for a member that is encrypted, packed by another method, or misnamed.
    with refusing(path, RuntimeError, UnicodeError), zipfile.ZipFile(path) as members:
        for member in members.infolist():
            check_expansion(path, member.compress_size, member.file_size)
        yield members


@contextmanager
def refusing(path: Path, *errors: type[Exception]) -> Iterator[None]:
    """Turn errors in opening or unpacking a file, and any further `errors`, into InputError."""
    expected: tuple[type[Exception], ...] = (*_DAMAGE, *errors)
    try:
        yield
    except expected as error:
        raise InputError(
            f"{path} cannot be read: {error}\n"
            "Check that it is complete, and that its extension names its format."
        ) from error
