"""The default backend: BERT-style encoders such as LaBSE, run by transformer.py."""

from bitextile.models.encoding import Encoder
from bitextile.models.hub import locate


def claims(name: str) -> bool:
    """It comes last, and takes every model that no other backend has claimed."""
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
