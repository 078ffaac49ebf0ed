"""Training a specialist from the user's own labelled text."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import polars as pl

from bitextile.errors import InputError
from bitextile.models.identify.classifier import LABEL, as_lines
from bitextile.models.identify.tables import answer_for
from bitextile.text.hashing import hashed

_LEAST_LINES, _MOST_LINES = 10, 30_000
_HELD_BACK = 10  # One line in so many.
_UPDATES = 30_000  # Fewer leave it undecided, and more make it sure of its mistakes.
# Single characters count, because in Chinese they are words and no spaces mark any others.
_SETTINGS = {"minn": 1, "maxn": 4, "dim": 16, "bucket": 200_000, "minCount": 3, "lr": 0.5}


def train_specialist(texts: Mapping[str, Iterable[str]], output: Path) -> float:
    """Write a classifier of these languages, and return its accuracy on lines that it has not seen.

    The accuracy is the mean over languages, of a model trained without a tenth of each. The model
    that is written has learned from that tenth too. Of more than 30,000 lines, a sample is taken.
    """
    lines = _labelled(texts)
    held = pl.int_range(pl.len()).over("label") % _HELD_BACK == 0
    try:
        output.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".partial-", dir=output.parent) as name:
            folder = Path(name)
            trial, test = _train(lines.filter(~held), folder), lines.filter(held)
            guesses = [
                trial.f.predict(f"{text}\n", 1, 0.0, "replace")[0][1] for text in test["text"]
            ]
            _train(lines, folder).save_model(str(folder / "model.bin"))
            (folder / "model.bin").replace(output)
    except OSError as error:
        raise InputError(f"{output} cannot be written: {error.strerror}. Name another.") from error
    right = test.with_columns(right=pl.col("label") == pl.Series(guesses))
    return right.group_by("label").agg(pl.mean("right")).select(pl.mean("right")).item()


def _labelled(texts: Mapping[str, Iterable[str]]) -> pl.DataFrame:
    """Distinct lines, in an order that mixes the languages and does not depend on the input's."""
    by_tag: dict[str, set[str]] = {}
    for code, given in texts.items():
        lines = map(str.strip, as_lines(pl.Series(list(given), dtype=pl.String)))
        by_tag.setdefault(answer_for(code), set()).update(filter(None, lines))
    if len(by_tag) < 2:
        raise InputError(
            f"A specialist chooses between languages, and there is text in {len(by_tag)}. "
            "Give text in two or more. Simplified and Traditional Chinese count as one."
        )
    for tag, distinct in by_tag.items():
        if len(distinct) < _LEAST_LINES:
            raise InputError(
                f"The text in {tag} has {len(distinct)} distinct lines, too few to learn from. "
                f"Give at least {_LEAST_LINES}, and some hundreds if you can."
            )
    rows = [(LABEL + tag, text) for tag, distinct in by_tag.items() for text in distinct]
    frame = pl.DataFrame(rows, schema=["label", "text"], orient="row")
    shuffled = frame.sort(hashed(pl.col("text")), "label")
    return shuffled.filter(pl.int_range(pl.len()).over("label") < _MOST_LINES)


def _train(lines: pl.DataFrame, folder: Path) -> Any:
    import fasttext

    file = folder / "lines.txt"
    with file.open("w", encoding="utf-8") as opened:
        opened.writelines(f"{label} {text}\n" for label, text in lines.iter_rows())
    epochs = min(max(_UPDATES // len(lines), 5), 200)
    # More threads would race, and give another model each time.
    return fasttext.train_supervised(str(file), epoch=epochs, thread=1, verbose=0, **_SETTINGS)
