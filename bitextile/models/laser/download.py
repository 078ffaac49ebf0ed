"""Finding a LASER checkpoint's files: in a folder, in the user's cache, or at Meta's address."""

import os
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen
from uuid import uuid4

from bitextile.errors import InputError
from bitextile.models.hub import user_cache
from bitextile.models.laser.names import LASER, files_of, is_checkpoint
from bitextile.progress import progress

ADDRESS = "https://dl.fbaipublicfiles.com/nllb/laser"
_TIMEOUT_SECONDS = 60
_BLOCK = 1 << 20


def locate(name: str) -> list[Path]:
    """One checkpoint's files, in the order of `files_of`. A folder is never added to."""
    if not is_checkpoint(name):
        raise InputError(
            f"{name} has an encoder for each language, and no language was given.\n"
            f"Name one checkpoint, such as {Path(name, 'laser2.pt')}."
        )
    folder, needed = Path(name).parent, files_of(Path(name).name)
    published = folder == Path(LASER) and not any(folder.glob("laser*.pt"))
    if published:
        folder = user_cache(LASER)
    missing = [file for file in needed if not (folder / file).is_file()]
    if missing and not published:
        raise InputError(
            f"{folder} has no {' or '.join(missing)}.\nDownload each from {ADDRESS}/ into that folder."
        )
    for file in missing:
        try:
            _download(f"{ADDRESS}/{file}", folder / file)
        except (OSError, HTTPException) as error:
            raise InputError(
                f"{ADDRESS}/{file} could not be downloaded to {folder}: {error}\n"
                f"Fetch {', '.join(needed)} where that address can be reached, put them in one "
                "folder, and name that folder as the encoder."
            ) from error
    return [folder / file for file in needed]


def _download(url: str, target: Path) -> None:
    """The file appears whole or not at all, even if several processes fetch it at once."""
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{target.name}.{uuid4().hex}")
    try:
        with urlopen(url, timeout=_TIMEOUT_SECONDS) as response, partial.open("wb") as file:
            size = int(response.headers.get("Content-Length", 0))
            with progress(f"Downloading {target.name}", size) as advance:
                while block := response.read(_BLOCK):
                    advance(file.write(block))
            if file.tell() < size:  # Reading in blocks does not notice a dropped connection.
                raise OSError(f"it ended after {file.tell():,} of {size:,} bytes")
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
