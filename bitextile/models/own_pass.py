"""The encoders that transformer.py runs, among them LaBSE."""

from bitextile.models.encoding import Encoder
from bitextile.models.hub import locate


def claims(name: str) -> bool:
    """All that no other backend has."""
    return True


def revision(name: str) -> str:
    return locate(name).revision


def numeric_path(name: str) -> str:
    from bitextile.models.linear import fastest_path

    return fastest_path().name


def load(name: str) -> Encoder:
    from bitextile.models.linear import fastest_path
    from bitextile.models.transformer import TransformerEncoder

    return TransformerEncoder(locate(name).folder, fastest_path())
