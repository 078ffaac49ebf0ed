"""People's work as a refresh takes it in: translations as pairs, and verdicts over scores."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import polars as pl

from bitextile.pipeline.scoring import MEASURABLE, Scorer, readable
from bitextile.pipeline.workspace import Workspace
from bitextile.schemas.tables import UNEDITED
from bitextile.storage.cache import Shards
from bitextile.tasks.prepare.pairs import clean_pairs, prepare_pairs
from bitextile.tasks.score import calibrate
from bitextile.text.languages import LanguagePair, canonical

_FEWEST_VERDICTS = 50
_COLUMNS = dict.fromkeys(("src", "tgt", "source", "domain", "licence"), pl.String)


def translations(workspace: Workspace, langs: LanguagePair) -> Shards:
    """Translations and corrections as draft pairs. They are trusted, so a check only flags them."""

    def row(item: dict[str, Any]) -> dict[str, str]:
        mark = f", {UNEDITED}" if item["unchanged"] else ""
        source = f"annotator:{item['annotator']} ({item['id']}{mark}) + {item['source']}"
        declared = {"source": source, "domain": item["domain"], "licence": item["licence"]}
        return _oriented(item, item["text"], langs) | declared

    rows = [row(item) for item in workspace.annotated[langs] if item["action"] == "translate"]

    def compute() -> Iterator[pl.DataFrame]:
        yield _pairs(
            pl.DataFrame(rows, _COLUMNS).with_columns(origin=pl.lit("human"), trusted=True), langs
        )

    return workspace.cache.step("human", 1, (rows, langs), compute)


def verdicts(workspace: Workspace, langs: LanguagePair) -> pl.DataFrame:
    """Each judged pair's `id`, `src` and `tgt`, and whether the last verdict on it is `good`.

    A pair that was `corrected` is replaced, though it may have been a translation.
    """
    items = sorted(
        (i for i in workspace.annotated.get(langs, ()) if i["kind"] == "review"),
        key=lambda i: i["event"],
    )
    texts = pl.DataFrame(
        [_oriented(i, i["tgt"], langs) for i in items], {"src": pl.String, "tgt": pl.String}
    )
    actions = pl.Series([item["action"] for item in items], dtype=pl.String)
    judged = _pairs(texts, langs).select(
        "id", "src", "tgt", good=actions == "good", corrected=actions == "translate"
    )
    return judged.unique("id", keep="last", maintain_order=True)


def calibrated(scorer: Scorer, judged: pl.DataFrame, langs: LanguagePair) -> Scorer:
    """The scorer, fitted to a language pair's verdicts if they are enough and none is configured."""
    judged = judged.filter(~pl.col("corrected"), MEASURABLE)
    if (
        scorer.calibration
        or not readable(langs)
        or len(judged) < _FEWEST_VERDICTS
        or not calibrate.has_both(judged["good"])
    ):
        return scorer
    return replace(
        scorer,
        fitted=calibrate.calibrate(scorer.measures(judged, langs), judged["good"]).calibration,
    )


def _oriented(item: dict[str, str], other: str, langs: LanguagePair) -> dict[str, str]:
    same = canonical(item["src_lang"]) == langs[0].tag
    return {"src": item["src"], "tgt": other} if same else {"src": other, "tgt": item["src"]}


def _pairs(rows: pl.DataFrame, langs: LanguagePair) -> pl.DataFrame:
    return prepare_pairs(clean_pairs(rows.with_columns(malformed=False), langs), langs)
