"""A training's objective, and the models that it starts from or learns from."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    objective: str = "cross-entropy"
    parent: str | None = None
    """A translator, a pre-trained model or a masked language model to start from."""
    teacher: str | None = None
    """A translator to distil: its output replaces the targets."""
    word_vectors: bool = False
    """Whether the embeddings start from word vectors trained on all the text."""
    expected: int = 0
    """How many more rows it will train on, such as back-translations. The model is sized for them."""
