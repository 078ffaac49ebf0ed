"""A Marian model's vocabulary, read and written without importing transformers."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

from sentencepiece import SentencePieceProcessor

from bitextile.models.hub import settings_in

END, UNKNOWN, PAD = "</s>", "<unk>", "<pad>"

Direction = tuple[str | None, str | None]


def _opening(tag: str) -> str:
    return f">>{tag.replace('-', '_')}<<"


@dataclass(frozen=True)
class Pieces:
    source: SentencePieceProcessor
    target: SentencePieceProcessor
    ids: dict[str, int]
    langs: Direction
    """The source and target language, if the model has only one direction."""
    languages: tuple[str, ...] = ()
    """The languages that the vocabulary was learned from."""

    @classmethod
    def joint(
        cls,
        model: bytes,
        langs: Direction,
        languages: Sequence[str] = (),
        targets: Sequence[str] = (),
    ) -> Self:
        """From one SentencePiece model for all languages, with a tag for each of several `targets`."""
        shared = SentencePieceProcessor(model_proto=model)
        pieces = [*shared.id_to_piece(list(range(len(shared)))), *map(_opening, targets), PAD]
        return cls(
            shared, shared, {piece: n for n, piece in enumerate(pieces)}, langs, tuple(languages)
        )

    @classmethod
    def load(cls, folder: Path) -> Self:
        source, target = (
            SentencePieceProcessor(model_proto=(folder / f"{side}.spm").read_bytes())
            for side in ("source", "target")
        )
        config = settings_in(folder / "tokenizer_config.json")
        langs = config.get("source_lang"), config.get("target_lang")
        languages = tuple(config.get("languages", ()))
        return cls(source, target, settings_in(folder / "vocab.json"), langs, languages)

    def save(self, folder: Path) -> None:
        (folder / "source.spm").write_bytes(self.source.serialized_model_proto())
        (folder / "target.spm").write_bytes(self.target.serialized_model_proto())
        (folder / "vocab.json").write_text(json.dumps(self.ids))
        config = {
            "tokenizer_class": "MarianTokenizer",
            "source_lang": self.langs[0],
            "target_lang": self.langs[1],
            "languages": self.languages,
        }
        (folder / "tokenizer_config.json").write_text(json.dumps(config, indent=2))

    def serves(
        self, languages: Sequence[str], marks: Sequence[str], targets: Sequence[str]
    ) -> bool:
        """Whether this vocabulary covers these languages, special tokens and target tags."""
        known = set(languages) <= set(self.languages) or self.langs == tuple(languages)
        tagged = not self.openings or all(map(self.opening, targets))
        return known and tagged and all(mark in self.ids for mark in marks)

    def naming(self, langs: Direction) -> Self:
        return replace(self, langs=langs)

    @property
    def pad(self) -> int:
        return self.ids[PAD]

    @cached_property
    def names(self) -> list[str]:
        return sorted(self.ids, key=self.ids.__getitem__)

    @cached_property
    def openings(self) -> list[str]:
        """The tags that tell a model of several target languages which to write."""
        return [piece for piece in self.ids if piece.startswith(">>") and piece.endswith("<<")]

    def opening(self, target: str) -> list[int]:
        """The id of the tag that starts a source for this target language, or no id."""
        return self.numbered([_opening(target)]) if _opening(target) in self.ids else []

    def numbered(self, pieces: Sequence[str]) -> list[int]:
        return [self.ids.get(piece, self.ids[UNKNOWN]) for piece in pieces]

    def joined(self, pieces: list[str]) -> str:
        return self.target.decode(pieces).replace("▁", " ").strip() if pieces else ""

    def decode(self, rows: Sequence[Sequence[int]]) -> list[str]:
        hidden = set(self.numbered([END, *self.openings]))
        return [self.joined([self.names[n] for n in ids if n not in hidden]) for ids in rows]

    def encode(self, texts: Sequence[str], side: int) -> list[list[int]]:
        """The token ids of each source (side 0) or target (side 1), ending in </s>."""
        to_id = self._ids[side]
        return [
            [to_id[n] for n in ids] + [self.ids[END]]
            for ids in self._sides[side].encode(list(texts))
        ]

    @property
    def _sides(self) -> tuple[SentencePieceProcessor, SentencePieceProcessor]:
        return self.source, self.target

    @cached_property
    def _ids(self) -> list[list[int]]:
        pieces = (side.id_to_piece(list(range(len(side)))) for side in self._sides)
        return list(map(self.numbered, pieces))
