"""fastText's skip-gram vectors, learned from a text's own tokens."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.typing import NDArray

SEEN_TOKENS = 5_000_000  # fastText passes over a small text until it has seen this many.


def learn(texts: Iterable[Sequence[str]], width: int) -> dict[str, NDArray[np.float32]]:
    """Train skip-gram vectors, and return each token's, centred and normalised."""
    import fasttext

    with TemporaryDirectory(prefix="bitextile-") as folder:
        tokens, file = 1, Path(folder, "tokens.txt")
        with file.open("w", encoding="utf-8") as opened:
            for text in texts:
                tokens += len(text)
                print(*text, file=opened)
        epochs = min(max(SEEN_TOKENS // tokens, 2), 20)
        # More threads would race, and give other vectors each time.
        model = fasttext.train_unsupervised(
            str(file), dim=width, epoch=epochs, minCount=1, t=1e-3, maxn=0, thread=1, verbose=0
        )
    vectors = np.stack([model[token] for token in model.words])
    vectors -= vectors.mean(0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)
    return dict(zip(model.words, vectors, strict=True))
