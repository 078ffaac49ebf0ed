"""From pairs to a translator's folder."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl
from pydantic import BaseModel

from bitextile.errors import InputError
from bitextile.formats.atomic import atomically, remove
from bitextile.models.translate import conversion
from bitextile.models.translate.pieces import END, Pieces
from bitextile.progress import Status, duration, note
from bitextile.tasks import subwords
from bitextile.text.hashing import digest, hashed
from bitextile.text.languages import LanguagePair, pair_name
from bitextile.training.presets import TrainingOptions

if TYPE_CHECKING:
    from bitextile.models.translate.network import Network

_RECORD = "training.json"
_DEV_PAIRS = 2_000


class Trained(BaseModel):
    """A model's training.json."""

    langs: tuple[str, str]
    pairs: int
    parameters: int
    steps: int
    dev_losses: list[float]
    options: TrainingOptions


@dataclass(frozen=True)
class Start:
    """What training starts from, other than chance."""

    parent: str | None = None
    texts: Sequence[pl.Series] = ()
    """Monolingual text, which the vocabulary is also learned from."""
    word_vectors: bool = False
    """Whether the embeddings start from vectors of that text."""
    expected: int = 0
    """The pairs that later training will add, which the size allows for."""


def train(
    pairs: pl.DataFrame,
    dev: pl.DataFrame,
    langs: LanguagePair,
    output: Path,
    options: TrainingOptions,
    start: Start = Start(),
) -> Trained:
    """Train on `src` and `tgt`. A run that was stopped goes on from its last look at the dev set."""
    from bitextile.training import batches, translation

    label, dev = f"Training {pair_name(langs)}", dev.head(_DEV_PAIRS)
    preset = options.preset(len(pairs) + start.expected)
    parent = conversion.locate(start.parent) if start.parent else None
    network, pieces = _initial(pairs, langs, options, start, parent.folder if parent else None)
    corpora = batches.Corpus(pairs, pieces), batches.Corpus(dev, pieces)
    if not all(corpus.tokens for corpus in corpora):
        raise InputError(f"No pair is within {batches.LONGEST} tokens. Split them into sentences.")
    if long := len(pairs) - len(corpora[0].rows):
        note(f"Left out {long:,} pairs that are longer than {batches.LONGEST} tokens.")
    parameters = sum(own.numel() for own in network.parameters())
    note(f"{label}: {len(corpora[0].rows):,} pairs, {parameters / 1e6:.1f} million parameters")
    data = [
        own.select(hashed(pl.concat_str("src", "tgt", separator="\t")).sum()).item()
        for own in (pairs, dev)
    ]
    unfinished = output.with_name(f"{output.name}.unfinished")
    begun = pieces.ids, preset, parent and parent.revision, start.word_vectors
    checkpoint = unfinished / f"{digest([data, options, begun])}.pt"
    if checkpoint.exists():
        note(f"{label}: resuming from {unfinished}")
    with Status() as status:

        def report(epoch: float, state: translation.State) -> None:
            loss = f", dev loss {state.losses[-1]:.3f}" if state.losses else ""
            status.show(
                label,
                f"epoch {epoch:.1f}{loss}, {duration(time.monotonic() - status.started)} so far",
            )

        state = translation.fit(network, *corpora, preset, options, checkpoint, report)
    record = Trained(
        langs=(langs[0].code, langs[1].code),
        pairs=len(corpora[0].rows),
        parameters=parameters,
        steps=state.step,
        dev_losses=state.losses,
        options=options,
    )
    with atomically(output) as draft:
        draft.mkdir()
        network.save(draft, pieces.ids[END])
        pieces.save(draft)
        (draft / _RECORD).write_text(record.model_dump_json(indent=2))
        conversion.converted(conversion.locate(str(draft)), beside=True)
    remove(unfinished)
    return record


def _initial(
    pairs: pl.DataFrame,
    langs: LanguagePair,
    options: TrainingOptions,
    start: Start,
    parent: Path | None,
) -> tuple["Network", Pieces]:
    from bitextile.models.translate.network import Network
    from bitextile.training import initial

    codes, preset = (langs[0].tag, langs[1].tag), options.preset(len(pairs) + start.expected)
    if parent:
        network, theirs = Network.load(parent), Pieces.load(parent)
        if theirs.langs == codes:
            return network, theirs
    texts = [pairs["src"], pairs["tgt"], *start.texts]
    merges = (
        min(preset.merges, sum(map(len, texts)) // 4) if options.merges is None else options.merges
    )
    pieces = Pieces.joint(subwords.learn(texts, merges).model, codes)
    if parent:
        return initial.transferred(network, theirs, pieces, options.seed), pieces
    network = initial.fresh(preset, pieces, options.seed)
    if start.word_vectors:
        initial.start_from_word_vectors(network, pieces, texts)
    return network, pieces
