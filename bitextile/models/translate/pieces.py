"""A Marian model's vocabulary, read and written without importing transformers."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from sentencepiece import SentencePieceProcessor

from bitextile.models.hub import settings_in

END, UNKNOWN, PAD = "</s>", "<unk>", "<pad>"


@dataclass(frozen=True)
class Pieces:
    source: SentencePieceProcessor
    target: SentencePieceProcessor
    ids: dict[str, int]
    langs: tuple[str | None, str | None]

    @classmethod
    def joint(cls, model: bytes, langs: tuple[str, str]) -> Self:
        """From one SentencePiece model for both languages."""
        both = SentencePieceProcessor(model_proto=model)
        pieces = [*both.id_to_piece(list(range(len(both)))), PAD]
        return cls(both, both, {piece: n for n, piece in enumerate(pieces)}, langs)

    @classmethod
    def load(cls, folder: Path) -> Self:
        source, target = (
            SentencePieceProcessor(model_proto=(folder / f"{side}.spm").read_bytes())
            for side in ("source", "target")
        )
        config = settings_in(folder / "tokenizer_config.json")
        langs = config.get("source_lang"), config.get("target_lang")
        return cls(source, target, settings_in(folder / "vocab.json"), langs)

    def save(self, folder: Path) -> None:
        (folder / "source.spm").write_bytes(self.source.serialized_model_proto())
        (folder / "target.spm").write_bytes(self.target.serialized_model_proto())
        (folder / "vocab.json").write_text(json.dumps(self.ids))
        config = {
            "tokenizer_class": "MarianTokenizer",
            "source_lang": self.langs[0],
            "target_lang": self.langs[1],
        }
        (folder / "tokenizer_config.json").write_text(json.dumps(config, indent=2))

    def encode(self, texts: Sequence[str], side: int) -> list[list[int]]:
        """The ids of each source (0) or target (1), with the end's."""
        own = self._ids[side]
        return [
            [own[n] for n in ids] + [self.ids[END]] for ids in self._sides[side].encode(list(texts))
        ]

    @property
    def _sides(self) -> tuple[SentencePieceProcessor, SentencePieceProcessor]:
        return self.source, self.target

    @cached_property
    def _ids(self) -> list[list[int]]:
        pieces = (side.id_to_piece(list(range(len(side)))) for side in self._sides)
        return [[self.ids.get(piece, self.ids[UNKNOWN]) for piece in own] for own in pieces]
