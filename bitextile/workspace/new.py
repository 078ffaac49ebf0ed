"""Making a new workspace."""

import shutil
from pathlib import Path

from bitextile.errors import InputError
from bitextile.workspace.config import FILE

_PACKAGE = Path(__file__).parents[1]


def init(folder: str | Path, *, example: bool = False) -> Path:
    """Make a workspace with a commented configuration, and with `example` the sample texts."""
    folder = Path(folder)
    model = _PACKAGE / "example"
    files = {FILE: _PACKAGE / "workspace" / "template.toml"}
    if example:
        files = {str(f.relative_to(model)): f for f in sorted(model.rglob("*")) if f.is_file()}
    if taken := [name for name in (FILE, *files) if (folder / name).exists()]:
        raise InputError(f"{folder / taken[0]} exists, and is left as it is. Name another folder.")
    for name, file in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, folder / name)
    return folder / FILE
