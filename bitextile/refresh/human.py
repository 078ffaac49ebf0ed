"""People's work as a refresh takes it in: translations as pairs, and verdicts over scores."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import polars as pl

from bitextile.engine.scores import MEASURABLE, Scorer, readable
from bitextile.engine.shards import Shards
from bitextile.schemas.tables import PHRASE, UNEDITED
from bitextile.tasks.prepare.pairs import clean_pairs, prepare_pairs
from bitextile.tasks.score import calibrate
from bitextile.text.cleaning import clean
from bitextile.text.languages import LanguagePair, canonical
from bitextile.workspace.workspace import Workspace

_FEWEST_VERDICTS = 50
_COLUMNS = dict.fromkeys(("src", "tgt", "source", "domain", "licence"), pl.String)


def translations(workspace: Workspace, langs: LanguagePair) -> Shards:
    """Translations and corrections as draft pairs. They are trusted, so a check only flags them."""

    def row(item: dict[str, Any]) -> dict[str, str]:
        mark = f", {UNEDITED}" if item["unchanged"] else ""
        mark += f", {PHRASE}" if "phrases" in item["method"] else ""
        source = f"annotator:{item['annotator']} ({item['id']}{mark}) + {item['source']}"
        declared = {"source": source, "domain": item["domain"], "licence": item["licence"]}
        return _oriented(item, item["text"], langs) | declared

    rows = [row(item) for item in workspace.annotated[langs] if item["action"] == "translate"]

    def compute() -> Iterator[pl.DataFrame]:
        yield _pairs(
            pl.DataFrame(rows, _COLUMNS).with_columns(origin=pl.lit("human"), trusted=True), langs
        )

    return workspace.cache.step("human", 2, (rows, langs), compute)


def verdicts(workspace: Workspace, langs: LanguagePair) -> pl.DataFrame:
    """Each judged pair's `id`, `repeat_key`, `src` and `tgt`, and if its last verdict is `good`.

    A correction is for the new pair and against the old one, which may still have been a
    translation. So both are marked `corrected`, and say nothing of `quality`.
    """
    rows = []
    for item in sorted(workspace.annotated.get(langs, ()), key=lambda item: item["event"]):
        if item["kind"] == "review":
            corrected = item["action"] == "translate"
            judged = {item["tgt"]: item["action"] == "good"} | (
                {item["text"]: True} if corrected else {}
            )
            rows += [
                _oriented(item, text, langs) | {"good": good, "corrected": corrected}
                for text, good in judged.items()
            ]
    said = pl.DataFrame(
        rows, {"src": pl.String, "tgt": pl.String, "good": pl.Boolean, "corrected": pl.Boolean}
    )
    pairs = _pairs(said, langs)["id", "repeat_key", "src", "tgt"]
    return pairs.hstack(said["good", "corrected"]).unique("id", keep="last", maintain_order=True)


def post_edits(workspace: Workspace, langs: LanguagePair) -> pl.DataFrame:
    """Each `src` and `tgt` that someone was shown, with what they made of it as `label`."""
    shown, rows = workspace.log.shown(), []
    for item in (item for own in workspace.annotated.values() for item in own):
        tags = [canonical(item[side]) for side in ("src_lang", "tgt_lang")]
        before = item["tgt"] or shown.get(item["event"])
        if before and item["action"] != "bad" and tags == [lang.tag for lang in langs]:
            rows.append((item["src"], before, item["text"] if item["action"] != "good" else before))
    found = pl.DataFrame(rows, dict.fromkeys(("src", "tgt", "label"), pl.String), orient="row")
    return found.with_columns(clean(found[side], langs[1]) for side in ("tgt", "label"))


def scorer(workspace: Workspace, langs: LanguagePair) -> Scorer:
    """A direction's scorer, fitted to its pairs' verdicts if they are enough and no file is named."""
    shipped = workspace.models.scorer
    pair = langs if langs in workspace.annotated else langs[::-1]
    judged = verdicts(workspace, pair).filter(~pl.col("corrected"), MEASURABLE)
    if (
        shipped.calibration(pair)
        or not readable(pair)
        or len(judged) < _FEWEST_VERDICTS
        or not calibrate.has_both(judged["good"])
    ):
        return shipped
    fitted = calibrate.calibrate(shipped.measures(judged, pair), judged["good"], pair)
    return replace(shipped, fitted=fitted.calibration)


def _oriented(item: dict[str, str], other: str, langs: LanguagePair) -> dict[str, Any]:
    same = canonical(item["src_lang"]) == langs[0].tag
    return {"src": item["src"], "tgt": other} if same else {"src": other, "tgt": item["src"]}


def _pairs(rows: pl.DataFrame, langs: LanguagePair) -> pl.DataFrame:
    return prepare_pairs(clean_pairs(rows.with_columns(malformed=False), langs), langs)
