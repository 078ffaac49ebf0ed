"""Batches as other tools send them back."""

import json

import pytest
from support import write
from test_formats import texts

from bitextile.formats import batches


def test_label_studios_other_controls_never_replace_the_translation(tmp_path):
    results = [
        {"from_name": "translation", "type": "textarea", "value": {"text": ["It rains."]}},
        {"from_name": "remark", "type": "textarea", "value": {"text": ["not sure"]}},
        {"from_name": "span", "type": "labels", "value": {"text": "It", "labels": ["X"]}},
        {"from_name": "stars", "type": "rating", "value": {"rating": 3}},
    ]
    task = {"data": {"item": "b1-1", "source": "下雨了。"}, "annotations": [{"result": results}]}
    (answer,) = batches.read(write(tmp_path / "b.json", json.dumps([task])))
    assert (answer.text, answer.verdict) == ("It rains.", "")


@pytest.mark.parametrize(
    ("second", "wanted"),
    [
        (
            '<segment state="final"><source>B.</source><target order="1">乙。</target></segment>',
            ("乙。甲。", "good"),
        ),
        ("<segment><source>B.</source></segment>", ("", "")),
    ],
)
def test_an_xliff_2_unit_comes_back_whole_or_not_at_all(tmp_path, second, wanted):
    first = '<segment state="final"><source>A. </source><target order="2">甲。</target></segment>'
    unit = f'<unit id="b1-1"><notes><note>why: it is new</note></notes>{first}{second}</unit>'
    file = f'<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0"><file>{unit}</file></xliff>'
    (answer,) = batches.read(write(tmp_path / "b.xlf", file))
    assert (answer.src, (answer.text, answer.verdict), answer.note) == ("A. B.", wanted, "")


def test_a_rejected_target_or_a_mere_suggestion_is_no_translation(tmp_path):
    marks = ['"rejected-inaccurate"', '"mt-suggestion"', '"mt-suggestion" state="final"']
    units = "".join(
        f"<trans-unit><source>好</source><target state-qualifier={own}>Good</target></trans-unit>"
        for own in marks
    )
    file = write(tmp_path / "a.xlf", f'<xliff><file source-language="zh">{units}</file></xliff>')
    assert [row[1] for row in texts(file, langs="zh en")] == [None, None, "Good"]
    assert batches.read(file)[0].verdict == "bad"
