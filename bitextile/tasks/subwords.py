"""Learning a vocabulary of subwords."""

import io
from collections.abc import Sequence

import polars as pl
from sentencepiece import SentencePieceTrainer

_MOST_SENTENCES = 1_000_000
_COVERAGE = 0.9999
_BYTES = 256


def learn(texts: Sequence[pl.Series], merges: int) -> bytes:
    """A SentencePiece model of some texts' characters, all bytes, and this many BPE merges.

    It normalises nothing, and spells a rare character in bytes, so no text is lost or unknown.
    """
    share = _MOST_SENTENCES // len(texts)
    sample = pl.concat(own.gather_every(len(own) // share + 1) for own in texts)
    letters = sample.str.extract_all(".").explode().drop_nulls().value_counts(sort=True)["count"]
    alphabet = int((letters.cum_sum() < _COVERAGE * int(letters.sum())).sum()) + 2
    model = io.BytesIO()
    SentencePieceTrainer.train(
        sentence_iterator=iter(sample),
        model_writer=model,
        model_type="bpe",
        vocab_size=2 + _BYTES + alphabet + merges,
        hard_vocab_limit=False,
        character_coverage=_COVERAGE,
        byte_fallback=True,
        normalization_rule_name="identity",
        max_sentence_length=1 << 16,
        eos_id=0,
        unk_id=1,
        bos_id=-1,
        minloglevel=2,
    )
    return model.getvalue()
