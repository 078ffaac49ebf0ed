"""How a translator is trained, beyond its pairs and the trainer's options."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    objective: str = "cross-entropy"
    parent: str | None = None
    """A translator, a pre-trained model or a masked language model to start from."""
    teacher: str | None = None
    """A translator whose output takes the targets' place."""
    word_vectors: bool = False
    """Whether the embeddings start from vectors of all the text."""
    expected: int = 0
    """The rows beside its pairs that it will learn from, now or later, which the size allows for."""
