"""Active learning on files: which sentences to have translated."""

from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

import polars as pl

from bitextile.annotation import active_learning
from bitextile.api.job import File, Texts, job, split_options
from bitextile.api.options import PickKeywords
from bitextile.api.outputs import check_outputs, write_frames
from bitextile.formats.atomic import atomically
from bitextile.formats.lines import write_lines
from bitextile.schemas.tables import PASSED
from bitextile.tasks.select.choose import Choice
from bitextile.tasks.split.held_out import HeldOut
from bitextile.text.keys import key
from bitextile.text.words import require_segmenter


def pick(
    pool: Texts,
    lang: str,
    *,
    words: int,
    seen: Texts | None = None,
    holdouts: Sequence[Texts] = (),
    sample: Texts | None = None,
    models: Sequence[str | Path] = (),
    into: str | None = None,
    output: File | None = None,
    **options: Unpack[PickKeywords],
) -> pl.DataFrame:
    """Choose the sentences of a `pool` in `lang` that are most worth translating.

    Args:
        words: The budget, in the language's own units.
        seen: What is translated already.
        holdouts: Test sets, whose sentences are never picked.
        sample: Text of the kind to aim at.
        models: Translators, for a `method` that measures their uncertainty.
        into: Their target language, if they have several.
        output: A .txt, .tsv, .jsonl or .parquet file to write the result to as well.

    Returns:
        The sentences in the order of choice: `text`, `source`, `words`, `score` and `why`.

    >>> pool = ["The man buys a house.", "A woman paints old boats.", "A woman paints."]
    >>> bitextile.pick(pool, "en", words=5, seen=["The man buys a car."])["text"].to_list()
    ['A woman paints.']
    """
    kinds = ".txt", ".tsv", ".jsonl", ".parquet"
    check_outputs((pool, seen, sample, *holdouts), output, kinds=kinds)
    choice, rest = split_options(Choice, {**options, "words": words})
    with job(rest) as work:
        language, empty = work.language(lang), pl.Series("text", dtype=pl.String)
        require_segmenter(language)
        translated = empty if seen is None else pl.concat(work.cleaned(seen, language))
        held = pl.concat([empty, *(work.test_set(texts, language) for texts in holdouts)])
        seen_keys = pl.select(key(pl.lit(translated))).to_series().implode()
        candidates = pl.concat(
            rows.filter(PASSED, ~pl.col("key").is_in(seen_keys)).select("text", "source")
            for rows in work.sentences(pool, language, "pool")
        )
        candidates = candidates.filter(~HeldOut.of(held, language).holding(candidates["text"]))
        request = active_learning.Request(
            language,
            choice,
            translated,
            held,
            None if sample is None else pl.concat(work.cleaned(sample, language)),
            list(map(str, models)),
            work.language(into) if into else None,
        )
        picked = active_learning.pick(work.models, candidates, request)[0]
    picked = picked.select("text", "source", "words", "score", "why")
    if output and Path(output).suffix == ".txt":
        with atomically(Path(output)) as draft, draft.open("wb") as file:
            write_lines(file, picked["text"])
    elif output:
        write_frames(picked.lazy(), output, ("text", "source", "words", "why"))
    return picked
