"""Vocabularies of subwords. None normalises text, since NFKC destroys marks that carry grammar."""

import io
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Protocol

import polars as pl

from bitextile.errors import InputError

UNKNOWN = "<unk>"
MOST_SENTENCES = 1_000_000

_COVERAGE = 0.9999
_BYTES = 256
# The special tokens that views write. Each is kept as one piece.
_MARKS = r"<(?:sep|mask|BT|2[A-Za-z_-]+|extra_id_\d+)>"


class Vocabulary(Protocol):
    @property
    def model(self) -> bytes: ...

    @property
    def extension(self) -> str: ...

    def __len__(self) -> int: ...

    def pieces(self, texts: pl.Series) -> pl.Series:
        """The list of each text's pieces, with UNKNOWN for what it cannot spell."""

    def text(self, pieces: pl.Series) -> pl.Series: ...


@dataclass(frozen=True)
class SentencePiece:
    model: bytes
    extension: str = ".model"

    @cached_property
    def _library(self) -> Any:
        from sentencepiece import SentencePieceProcessor

        return SentencePieceProcessor(model_proto=self.model)

    def __len__(self) -> int:
        return len(self._library)

    def pieces(self, texts: pl.Series) -> pl.Series:
        return pl.Series(
            self._library.encode(texts.to_list(), out_type=str), dtype=pl.List(pl.String)
        )

    def text(self, pieces: pl.Series) -> pl.Series:
        return pl.Series([self._library.decode(row) for row in pieces.to_list()], dtype=pl.String)


@dataclass(frozen=True)
class Tokenizers:
    model: bytes
    extension: str = ".json"

    @cached_property
    def _library(self) -> Any:
        from tokenizers import Tokenizer

        return Tokenizer.from_buffer(self.model)

    def __len__(self) -> int:
        return self._library.get_vocab_size()

    def pieces(self, texts: pl.Series) -> pl.Series:
        return pl.Series(
            [encoding.tokens for encoding in self._library.encode_batch(texts.to_list())],
            dtype=pl.List(pl.String),
        )

    def text(self, pieces: pl.Series) -> pl.Series:
        return pl.Series(map(self._library.decoder.decode, pieces.to_list()), dtype=pl.String)


def _letters(texts: pl.Series) -> pl.DataFrame:
    """Each `letter` with its `count`."""
    parts = (
        texts.slice(n, 20_000).str.extract_all(".").explode() for n in range(0, len(texts), 20_000)
    )
    return (
        pl.concat(part.drop_nulls().alias("letter").value_counts() for part in parts)
        .group_by("letter")
        .sum()
    )


def _sentencepiece(kind: str, texts: pl.Series, size: int, marks: list[str]) -> Vocabulary:
    from sentencepiece import SentencePieceTrainer

    model = io.BytesIO()
    SentencePieceTrainer.train(
        sentence_iterator=iter(texts),
        model_writer=model,
        model_type=kind,
        vocab_size=size,
        hard_vocab_limit=False,
        character_coverage=_COVERAGE,
        byte_fallback=True,
        normalization_rule_name="identity",
        user_defined_symbols=marks,
        max_sentence_length=1 << 16,
        eos_id=0,
        unk_id=1,
        bos_id=-1,
        minloglevel=2,
    )
    return SentencePiece(model.getvalue())


def _tokenizers(kind: str, texts: pl.Series, size: int, marks: list[str]) -> Vocabulary:
    from tokenizers import Regex, Tokenizer, decoders, models, pre_tokenizers, trainers

    special = ["</s>", UNKNOWN, "<pad>", *marks]
    options: dict[str, Any] = {
        "vocab_size": size,
        "special_tokens": special,
        "show_progress": False,
    }
    trainer: Any
    if kind == "byte-bpe":
        tokenizer = Tokenizer(models.BPE())
        tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        tokenizer.decoder = decoders.ByteLevel()
        trainer = trainers.BpeTrainer(
            initial_alphabet=pre_tokenizers.ByteLevel.alphabet(), **options
        )
    else:  # A word with one unknown character is lost whole, so a Chinese one stands alone.
        tokenizer = Tokenizer(models.WordPiece(unk_token=UNKNOWN, max_input_chars_per_word=1_000))
        alone = pre_tokenizers.Split(Regex(r"\p{Han}|\p{P}"), "isolated")
        tokenizer.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.Metaspace(), alone])
        tokenizer.decoder = decoders.Sequence(
            [decoders.Replace(Regex("^##"), ""), decoders.Metaspace()]
        )
        # The trainer numbers these as it meets them, in no fixed order, and breaks ties by number.
        inner = sorted("##" + _letters(texts)["letter"].replace(" ", "▁"))
        options["special_tokens"] = [*special, *inner]
        trainer = trainers.WordPieceTrainer(**options)
    tokenizer.train_from_iterator(iter(texts), trainer)
    described = json.loads(tokenizer.to_str())
    described["added_tokens"] = described["added_tokens"][: len(special)]
    return Tokenizers(json.dumps(described, ensure_ascii=False).encode())


KINDS: dict[str, Callable[[pl.Series, int, list[str]], Vocabulary]] = {
    **{kind: partial(_sentencepiece, kind) for kind in ("bpe", "unigram", "char")},
    **{kind: partial(_tokenizers, kind) for kind in ("byte-bpe", "wordpiece")},
}


def learn(
    texts: Sequence[pl.Series],
    merges: int,
    kind: str = "bpe",
    size: int | None = None,
    marks: Sequence[str] = (),
) -> Vocabulary:
    """Learn a vocabulary of the texts' characters plus `merges` longer pieces, or of `size` in all."""
    share = MOST_SENTENCES // len(texts)
    sample = pl.concat(side.gather_every(max(-(-len(side) // share), 1)) for side in texts)
    if sample.is_empty():
        raise InputError("There is no training text to learn a vocabulary from.")
    special = sorted({*marks, *sample.str.extract_all(_MARKS).explode().drop_nulls().unique()})
    letters = _letters(sample)["count"].sort(descending=True)
    alphabet = int((letters.cum_sum() < _COVERAGE * int(letters.sum())).sum()) + 2
    # WordPiece has each character twice, at the start of a word and inside one.
    base = {"byte-bpe": _BYTES, "wordpiece": 2 * len(letters)}.get(kind, _BYTES + alphabet)
    least = len(special) + 2 + base
    if size and size < least:
        raise InputError(f"The characters alone take {least:,} pieces. Name a larger vocabulary.")
    return KINDS[kind](sample, size or least + merges, special)


def load(file: Path) -> Vocabulary:
    return (Tokenizers if file.suffix == Tokenizers.extension else SentencePiece)(file.read_bytes())
