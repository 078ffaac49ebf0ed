"""Files and folders that appear whole, or not at all."""

import os
import secrets
import shutil
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import mkdtemp

PARTIAL = ".partial-"


@contextmanager
def atomically(target: Path) -> Iterator[Path]:
    """Yield a path to fill with a file or a folder, which becomes `target` if nothing fails."""
    draft = target.with_name(f"{PARTIAL}{secrets.token_hex(4)}-{target.name}")
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        yield draft
        # Without this, a power cut can leave the new name with none of its content.
        for file in (draft, *draft.rglob("*")):
            if file.is_file():
                with file.open("rb+" if os.name == "nt" else "rb") as opened:
                    os.fsync(opened.fileno())
        draft.replace(target)
    finally:
        remove(draft)


def write_text(target: Path, text: str, mode: int = 0o666) -> None:
    with atomically(target) as draft:
        draft.touch(mode)
        draft.write_text(text, "utf-8")


def temporary_folder(owner: object) -> Path:
    """A new folder that is deleted with its owner, though not by a process that was forked."""
    folder, process = Path(mkdtemp(prefix="bitextile-")), os.getpid()

    def delete() -> None:
        if os.getpid() == process:
            shutil.rmtree(folder, ignore_errors=True)

    weakref.finalize(owner, delete)
    return folder


def remove(path: Path) -> None:
    """Delete a file or a folder, if it is there."""
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
