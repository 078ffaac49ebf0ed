"""What a translator starts from: chance, a parent model, or word vectors."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
import torch

from bitextile.models.translate.network import Network, Shape
from bitextile.models.translate.pieces import Pieces
from bitextile.training.presets import Preset

_SEEN_TOKENS = 5_000_000  # fastText passes over a small text until it has seen this many.


def fresh(preset: Preset, pieces: Pieces, seed: int) -> Network:
    shape = Shape(
        preset.width, preset.encoder_layers, preset.decoder_layers, preset.heads, preset.hidden
    )
    return Network(shape, len(pieces.ids), seed)


def transferred(parent: Network, theirs: Pieces, pieces: Pieces, seed: int) -> Network:
    """The parent's layers, and its embedding of each shared piece (Zoph et al. 2016)."""
    child = Network(parent.shape, len(pieces.ids), seed)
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
    import fasttext

    with TemporaryDirectory(prefix="bitextile-") as folder:
        tokens, file = 0, Path(folder, "pieces.txt")
        with file.open("w", encoding="utf-8") as opened:
            for text in pl.concat(texts).shuffle(seed=0):
                tokens += len(own := pieces.source.encode(text, out_type=str))
                print(*own, file=opened)
        epochs = min(max(_SEEN_TOKENS // tokens, 2), 20)
        # More threads would race, and give other vectors each time.
        model = fasttext.train_unsupervised(
            str(file),
            dim=network.shape.d_model,
            epoch=epochs,
            minCount=1,
            t=1e-3,
            maxn=0,
            thread=1,
            verbose=0,
        )
    known = [piece for piece in model.words if piece in pieces.ids]
    vectors = torch.from_numpy(np.stack([model[piece] for piece in known]))
    vectors = torch.nn.functional.normalize(vectors - vectors.mean(0))
    network.shared.weight.data[[pieces.ids[piece] for piece in known]] = vectors
