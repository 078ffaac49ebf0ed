"""LASER as one of the encoders."""

from bitextile.models.encoding import Encoder
from bitextile.models.laser import download, names
from bitextile.text.hashing import digest, file_digest


def claims(name: str) -> bool:
    return names.is_checkpoint(name) or names.is_family(name)


def revision(name: str) -> str:
    return digest([file_digest(file) for file in download.locate(name)])


def numeric_path(name: str) -> str:
    from bitextile.models.linear import fastest_path

    return f"float32-{fastest_path().device}"


def load(name: str) -> Encoder:
    from bitextile.models.laser.encoding import LaserEncoder
    from bitextile.models.linear import fastest_path

    return LaserEncoder(download.locate(name), fastest_path().device)
