"""A translator's initial weights: random, from a parent model, or from word vectors."""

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


def transferred(parent: Network, parent_pieces: Pieces, pieces: Pieces, seed: int) -> Network:
    """Copy a parent's layers, and its embeddings of the shared pieces (Zoph et al. 2016)."""
    child = type(parent)(parent.shape, len(pieces.ids), seed)
    child.positions = parent.positions
    weights, inherited = child.state_dict(), parent.state_dict()
    shared = [
        (n, parent_pieces.ids[piece])
        for piece, n in pieces.ids.items()
        if piece in parent_pieces.ids
    ]
    child_ids, parent_ids = torch.tensor(shared).T
    embeddings, bias = inherited.pop("shared.weight"), inherited.pop("final_logits_bias")
    weights["shared.weight"] *= embeddings.std() / weights["shared.weight"].std()
    weights["shared.weight"][child_ids] = embeddings[parent_ids]
    weights["final_logits_bias"][0, child_ids] = bias[0, parent_ids]
    child.load_state_dict(weights | inherited)
    return child


def start_from_word_vectors(network: Network, pieces: Pieces, texts: Sequence[pl.Series]) -> None:
    """Initialise the embeddings with skip-gram vectors learned from the texts."""
    shuffled = pl.concat(texts).shuffle(seed=0)
    vectors = word_vectors.learn(
        (pieces.source.encode(t, out_type=str) for t in shuffled), network.shape.d_model
    )
    for piece in vectors.keys() & pieces.ids.keys():
        network.shared.weight.data[pieces.ids[piece]] = torch.from_numpy(vectors[piece])
