"""Decoding with CTranslate2: on a CPU in int8 unless the model is narrow, on a GPU in float16."""

import os
import sys
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import ctranslate2

from bitextile.errors import InputError
from bitextile.models.hub import settings_in
from bitextile.models.translate import conversion
from bitextile.models.translate.batching import batches, printable
from bitextile.models.translate.decoding import LONGEST, Decoding, Hypothesis
from bitextile.models.translate.tokenizing import tokenizing
from bitextile.progress import Advance, unseen
from bitextile.text.languages import LanguagePair

_LONGEST_OUTPUT = 510
_QUEUED_BATCHES = 64


class Runtime:
    def __init__(self, name: str, langs: LanguagePair | None) -> None:
        self.checkpoint = conversion.locate(name)
        config = settings_in(self.checkpoint.folder / "config.json")
        if not (config.get("is_encoder_decoder") or "decoder_start_token_id" in config):
            raise InputError(f"{name} is no autoregressive translator, so it cannot be used here.")
        self.tokens = tokenizing(name, self.checkpoint.folder, langs)

    def fits(self, texts: Sequence[str]) -> list[bool]:
        return [len(tokens) <= LONGEST for tokens in self.tokens.split(texts)] if texts else []

    def translate(
        self, texts: Sequence[str], decoding: Decoding, advance: Advance = unseen
    ) -> list[list[Hypothesis]]:
        sources = self.tokens.split(texts) if texts else []
        beams: list[list[Hypothesis]] = [[Hypothesis("")] for _ in texts]
        search: dict[str, Any] = {"beam_size": max(decoding.beam, decoding.n_best)}
        engine = self._engine
        if decoding.sample:
            # Each worker has a generator of its own, which is seeded when it starts.
            ctranslate2.set_random_seed(decoding.seed)
            engine = self._start_engine(workers=1)
            search = {
                "beam_size": 1,
                "sampling_topk": decoding.top_k,
                "sampling_temperature": decoding.temperature,
            }
        planned = batches(texts, sources, advance)
        sources = [tokens[:LONGEST] for tokens in sources]
        for first in range(0, len(planned), _QUEUED_BATCHES):
            queued = planned[first : first + _QUEUED_BATCHES]
            pending = [
                self._submit(engine, [sources[row] for row in rows], decoding.n_best, search)
                for rows in queued
            ]
            for rows, futures in zip(queued, pending, strict=True):
                for row, future in zip(rows, futures, strict=True):
                    beams[row] = self._hypotheses(future.result())
                advance(len(rows))
        return self._with_token_scores(sources, beams) if decoding.token_scores else beams

    def _hypotheses(self, result: Any) -> list[Hypothesis]:
        outputs = (tokens[len(self.tokens.prefix) :] for tokens in result.hypotheses)
        return [
            Hypothesis(printable(self.tokens.join(tokens)), score, tokens)
            for tokens, score in zip(outputs, result.scores, strict=True)
        ]

    def _submit(
        self, engine: Any, sources: list[list[str]], n_best: int, search: dict[str, Any]
    ) -> Any:
        return engine.translate_batch(
            sources,
            [list(self.tokens.prefix)] * len(sources) if self.tokens.prefix else None,
            asynchronous=True,
            num_hypotheses=n_best,
            return_scores=True,
            max_input_length=0,
            # A model that loops would hold its whole batch up for hundreds of steps.
            max_decoding_length=min(5 * len(sources[0]) + 20, _LONGEST_OUTPUT),
            **search,
        )

    def _with_token_scores(
        self, sources: list[list[str]], beams: list[list[Hypothesis]]
    ) -> list[list[Hypothesis]]:
        prefix = self.tokens.prefix
        pairs = [
            (src, [*prefix, *one.tokens])
            for src, beam in zip(sources, beams, strict=True)
            for one in beam
        ]
        scored = iter(
            self._engine.score_batch(*map(list, zip(*pairs, strict=True)), max_batch_size=64)
            if pairs
            else ()
        )
        return [
            [one._replace(token_scores=next(scored).log_probs[len(prefix) :]) for one in beam]
            for beam in beams
        ]

    @cached_property
    def _engine(self) -> Any:
        return self._start_engine(workers=_cores())

    def _start_engine(self, workers: int) -> Any:
        """Start CTranslate2. On a CPU, one thread for each batch beats many threads on one."""
        folder = str(conversion.converted(self.checkpoint))
        if ctranslate2.get_cuda_device_count():
            return ctranslate2.Translator(folder, "cuda", compute_type="float16")
        threads = {"inter_threads": workers, "intra_threads": _cores() // workers}
        return ctranslate2.Translator(
            folder,
            compute_type=conversion.precision(self.checkpoint),
            max_queued_batches=-1,
            **threads,
        )


def _cores() -> int:
    allowed = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return int(os.environ.get("OMP_NUM_THREADS") or allowed)
