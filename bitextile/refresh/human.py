"""Annotators' work as a source: their translations as pairs, and their verdicts over the checks.

`items` are one language pair's finished items of the annotation log.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import polars as pl

from bitextile.engine.cache import Cache
from bitextile.engine.runner import Runner
from bitextile.engine.scores import MEASURABLE, Scorer, readable
from bitextile.engine.shards import Shards
from bitextile.engine.steps import step
from bitextile.refresh.road import Checks
from bitextile.schemas.provenance import places_from_source
from bitextile.schemas.tables import VERDICTS
from bitextile.storage.annotations import Log, Row
from bitextile.tasks.prepare.pairs import draft_pairs
from bitextile.tasks.score import calibrate
from bitextile.text.cleaning import clean
from bitextile.text.languages import LanguagePair, canonical
from bitextile.workspace.models import Models

_FEWEST_VERDICTS = 50
_TEXTS = dict.fromkeys(("src", "tgt"), pl.String())
_TRANSLATIONS = {
    **_TEXTS,
    **dict.fromkeys(("annotator", "credit", "source", "domain", "licence"), pl.String()),
    "unfit": pl.Boolean(),
}


def read_annotations(
    run: Runner,
    models: Models,
    pairs: Sequence[LanguagePair],
    items: Mapping[LanguagePair, Sequence[Row]],
) -> tuple[dict[LanguagePair, Shards], dict[LanguagePair, Checks]]:
    """The translations of the language pairs that have `items`, and the checks of all `pairs`."""
    drafts = {langs: translations(models.cache, items[langs], langs) for langs in items}
    return drafts, run.each(apply_verdicts, {p: (models, p, items.get(p, ())) for p in pairs})


def translations(cache: Cache, items: Sequence[Row], langs: LanguagePair) -> Shards:
    """Translations and corrections as draft pairs. They are trusted, so a check only flags them."""

    def row(item: Row) -> Row:
        marks = ["draft unchanged"] * bool(item["unchanged"])
        marks += ["phrase"] * ("phrases" in item["method"])
        credit = f"annotator:{item['annotator']} ({', '.join([item['id'], *marks])})"
        return (
            item | _oriented(item, item["text"], langs) | {"credit": credit, "unfit": bool(marks)}
        )

    rows = [row(item) for item in items if item["action"] == "translate"]
    return _human_pairs(cache, pl.DataFrame(rows, _TRANSLATIONS), langs)


@step(version=1)
def _human_pairs(rows: pl.DataFrame, langs: LanguagePair) -> pl.DataFrame:
    rows = rows.with_columns(
        **places_from_source() | {"annotator": pl.col("annotator")},
        source=pl.format("{} + {}", "credit", "source"),
        origin=pl.lit("human"),
        trusted=True,
    )
    return draft_pairs(rows, langs)


def apply_verdicts(models: Models, langs: LanguagePair, items: Sequence[Row]) -> Checks:
    """A language pair's checks with its verdicts, which also calibrate `quality` if they are many."""
    judged = verdicts(items, langs)
    scorer = _calibrated(models.scorer(langs), judged.filter(~pl.col("corrected"), MEASURABLE))
    return replace(Checks.of(models, langs), scorer=scorer, verdicts=judged[VERDICTS.names()])


def verdicts(items: Sequence[Row], langs: LanguagePair) -> pl.DataFrame:
    """Each judged pair's `id`, `repeat_key`, `src` and `tgt`, and whether its last verdict is `good`.

    A correction is for the new pair and against the old one, which may still have been a
    translation. So both are marked `corrected`, and say nothing of `quality`.
    """
    rows = []
    for item in sorted(items, key=lambda item: item["event"]):
        if item["kind"] == "review":
            corrected = item["action"] == "translate"
            judged = {item["tgt"]: item["action"] == "good"}
            judged |= {item["text"]: True} if corrected else {}
            rows += [
                _oriented(item, text, langs) | {"good": good, "corrected": corrected}
                for text, good in judged.items()
            ]
    given = pl.DataFrame(rows, {**_TEXTS, "good": pl.Boolean(), "corrected": pl.Boolean()})
    pairs = draft_pairs(given, langs)["id", "repeat_key", "src", "tgt"]
    return pairs.hstack(given["good", "corrected"]).unique("id", keep="last", maintain_order=True)


def post_edits(log: Log, items: Iterable[Row], langs: LanguagePair) -> pl.DataFrame:
    """Each `src` and `tgt` that someone was shown in one direction, with their version as `label`."""
    drafts, rows = log.shown(), []
    for item in items:
        tags = [canonical(item[side]) for side in ("src_lang", "tgt_lang")]
        before = item["tgt"] or drafts.get(item["event"])
        if before and item["action"] != "bad" and tags == [lang.tag for lang in langs]:
            rows.append((item["src"], before, item["text"] if item["action"] != "good" else before))
    edits = pl.DataFrame(rows, {**_TEXTS, "label": pl.String()}, orient="row")
    return edits.with_columns(clean(edits[side], langs[1]) for side in ("tgt", "label"))


def _calibrated(scorer: Scorer, judged: pl.DataFrame) -> Scorer:
    """The scorer fitted to some verdicts, if they are enough and the user has named no calibration."""
    enough = len(judged) >= _FEWEST_VERDICTS and calibrate.has_both(judged["good"])
    if scorer.calibration or not (enough and readable(scorer.langs)):
        return scorer
    fitted = calibrate.calibrate(scorer.measures(judged), judged["good"], scorer.langs)
    return replace(scorer, calibration=fitted.calibration)


def _oriented(item: Row, translation: str, langs: LanguagePair) -> Row:
    """An item's text and a translation of it, as `src` and `tgt` in the order of `langs`."""
    texts = item["src"], translation
    is_forward = canonical(item["src_lang"]) == langs[0].tag
    return dict(zip(_TEXTS, texts if is_forward else texts[::-1], strict=True))
