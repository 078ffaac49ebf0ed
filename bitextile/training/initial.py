"""What a translator starts from: chance, a parent model, or word vectors."""

from collections.abc import Sequence

import polars as pl
import torch

from bitextile.models import word_vectors
from bitextile.models.translate.network import Network, Shape
from bitextile.models.translate.pieces import Pieces
from bitextile.training.presets import Preset


def fresh(kind: type[Network], preset: Preset, pieces: Pieces, seed: int) -> Network:
    shape = Shape(
        preset.width, preset.encoder_layers, preset.decoder_layers, preset.heads, preset.hidden
    )
    return kind(shape, len(pieces.ids), seed)


def transferred(parent: Network, theirs: Pieces, pieces: Pieces, seed: int) -> Network:
    """The parent's layers, and its embedding of each shared piece (Zoph et al. 2016)."""
    child = type(parent)(parent.shape, len(pieces.ids), seed)
    child.positions = parent.positions
    own, inherited = child.state_dict(), parent.state_dict()
    shared = [(n, theirs.ids[piece]) for piece, n in pieces.ids.items() if piece in theirs.ids]
    here, there = torch.tensor(shared).T
    embeddings, bias = inherited.pop("shared.weight"), inherited.pop("final_logits_bias")
    own["shared.weight"] *= embeddings.std() / own["shared.weight"].std()
    own["shared.weight"][here] = embeddings[there]
    own["final_logits_bias"][0, here] = bias[0, there]
    child.load_state_dict(own | inherited)
    return child


def start_from_word_vectors(network: Network, pieces: Pieces, texts: Sequence[pl.Series]) -> None:
    """Give each piece that the texts hold its skip-gram vector."""
    shuffled = pl.concat(texts).shuffle(seed=0)
    found = word_vectors.learn(
        (pieces.source.encode(t, out_type=str) for t in shuffled), network.shape.d_model
    )
    for piece in found.keys() & pieces.ids.keys():
        network.shared.weight.data[pieces.ids[piece]] = torch.from_numpy(found[piece])
