"""A calibration belongs to one language pair. The samples are model-written."""

import json

import polars as pl
import pytest
from support import ANSWERS, write

import bitextile
from bitextile.errors import InputError
from bitextile.refresh.human import apply_verdicts
from bitextile.tasks.score.features import FEATURES
from bitextile.text.languages import language
from bitextile.workspace.workspace import Workspace

ZH, EN, KO = map(language, ("zh", "en", "ko"))
EVEN = [0.0] * (len(FEATURES) + 2)  # Log odds of 0, so every pair gets a quality of one half.


def saved(folder, name, *langs):
    content = {"weights": EVEN} | ({"langs": langs} if langs else {})
    return str(write(folder / name, json.dumps(content)))


def checked(folder, calibration, others=("en", "ko")):
    write(folder / "a.tsv", "a\tb")
    sources = ", ".join(f'{{ path = "a.tsv", langs = ["zh", "{code}"] }}' for code in others)
    lines = 'languages = ["zh", "en", "ko"]', f"bitext = [{sources}]"
    write(folder / "bitextile.toml", *lines, f"scoring.calibration = {calibration}")
    (workspace := Workspace(folder)).check()
    return workspace.models


@pytest.mark.parametrize(
    ("langs", "setting"),
    [
        (("en", "zh"), '"a.json"'),
        (("zh", "en"), '{ en-zho_Hans = "a.json" }'),
        ((), '{ zh-en = "a.json" }'),
    ],
)
def test_a_calibration_applies_to_its_own_pair_in_both_directions(tmp_path, langs, setting):
    saved(tmp_path, "a.json", *langs)
    scorer = checked(tmp_path, setting).scorer
    assert scorer((ZH, EN)).calibration.weights == scorer((EN, ZH)).calibration.weights == EVEN
    assert scorer((ZH, KO)).calibration is None


def test_a_file_without_languages_serves_the_only_pair(tmp_path):
    saved(tmp_path, "a.json")
    assert checked(tmp_path, '"a.json"', ["ko"]).scorer((ZH, KO)).calibration.weights == EVEN


def test_verdicts_calibrate_their_own_pair_beside_another_pairs_file(tmp_path):
    saved(tmp_path, "a.json", "zh", "en")
    models, scorers = checked(tmp_path, '"a.json"'), {}
    for langs in ((ZH, EN), (ZH, KO)):
        chinese, other = ANSWERS["zh"].head(50), ANSWERS[langs[1].code]
        review = {"kind": "review", "src_lang": "zh"}
        items = [
            review
            | {"event": n, "src": text, "tgt": other[n + n % 2], "action": ("good", "bad")[n % 2]}
            for n, text in enumerate(chinese)
        ]
        scorers[langs] = apply_verdicts(models, langs, items).scorer
    assert scorers[ZH, KO].calibration.langs == ("zh", "ko")
    assert scorers[ZH, KO].calibration.weights != EVEN
    assert scorers[ZH, EN].calibration.weights == EVEN
    assert models.scorer((EN, KO)).calibration is None


@pytest.mark.parametrize(
    ("langs", "setting", "message"),
    [
        ((), '"a.json"', r"does not record .*calibration = \{ zh-en ="),
        (("zh", "bo"), '"a.json"', "fitted to zh-bo, and says nothing of zh-en or zh-ko"),
        (("zh", "en"), '{ zh-ko = "a.json" }', "fitted to zh-en, and says nothing of zh-ko"),
        ((), '{ en-ko = "a.json" }', "calibration.en-ko is none"),
        ((), '{ zh-en = "b.json" }', "b.json is no calibration"),
    ],
)
def test_a_workspace_refuses_a_calibration_that_fits_no_one_pair(tmp_path, langs, setting, message):
    saved(tmp_path, "a.json", *langs)
    with pytest.raises(InputError, match=f"(?s){message}"):
        checked(tmp_path, setting)


def test_a_command_on_files_takes_only_its_own_pairs_calibration(tmp_path):
    pairs = pl.DataFrame({"src": ["门开着。"], "tgt": ["The door is open."]})

    def quality(calibration):
        return bitextile.score(pairs, ("zh", "en"), scoring={"calibration": calibration})["quality"]

    assert quality(saved(tmp_path, "own.json", "en", "zh")).item() == 0.5
    assert quality(saved(tmp_path, "bare.json")).item() == 0.5
    other = saved(tmp_path, "other.json", "zh", "ko")
    assert quality({"zh-ko": other}).item() > 0.8
    with pytest.raises(InputError, match="fitted to zh-ko, and says nothing of zh-en"):
        quality(other)
