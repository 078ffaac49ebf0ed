"""Bilingual Expert, from annotators' post-edits to a version's `qe` and a translator's reward."""

import random

import polars as pl
import pytest
import torch
from support import configure, published, write
from toy import DEV, TEST, TRAIN, WHAT

import bitextile
from bitextile.annotation import answers as work
from bitextile.models.expert import Predictor
from bitextile.models.translate.network import Shape
from bitextile.refresh import human
from bitextile.training.presets import TrainingOptions
from bitextile.workspace.workspace import Workspace

EDITED = TRAIN[500:700]


def spoiled(pairs):
    """With another noun in each translation."""
    draw = random.Random(0)

    def changed(text):
        start, noun = text[:-1].rsplit(" ", 1)
        return f"{start} {draw.choice([own for own in WHAT.values() if own != noun])}."

    return pairs.with_columns(tgt=pl.Series(map(changed, pairs["tgt"])))


@pytest.fixture(scope="module")
def edited(tmp_path_factory):
    """A workspace that no encoder reads. Half of its 200 drafts were wrong, and were put right."""
    folder = tmp_path_factory.mktemp("expert")
    write(folder / "pairs.tsv", *map("\t".join, TRAIN[:500].rows()))
    write(folder / "bitextile.toml", 'languages = ["de", "en"]', "language.en.encoded = false")
    configure(folder, 'bitext = [{ path = "pairs.tsv", langs = ["en", "de"] }]')
    space, drafts = Workspace(folder), pl.concat([EDITED[:100], spoiled(EDITED[100:])])
    items = [{"src": a, "draft": b, "words": 6, "why": "", "source": "x"} for a, b in drafts.rows()]
    with space.log.writing() as log:
        log.add_batch(
            {"kind": "translate", "src_lang": "en", "tgt_lang": "de", "method": ""}, items
        )
    answers = zip(space.log.items(), EDITED["tgt"], strict=True)
    with space.log.writing() as log:
        for item, text in answers:
            event = work.Event(request=item["id"], item=item["id"], action="translate", text=text)
            log.add("events", work.log_entry("Dolma", item, event, space.languages[0]))
    bitextile.refresh(folder)
    return folder


def test_post_edits_are_read_with_the_draft_that_was_shown(edited):
    space = Workspace(edited)
    rows = human.post_edits(space.log, space.log.items(), space.direction(["en", "de"]))
    assert rows["label"].equals(EDITED["tgt"], check_names=False)
    assert (rows["tgt"] == rows["label"]).to_list() == [True] * 100 + [False] * 100
    assert human.post_edits(space.log, space.log.items(), space.direction(["de", "en"])).is_empty()


def test_an_expert_learns_from_a_workspace_and_then_scores_and_rewards(
    edited, toy_model, cli, tmp_path, monkeypatch
):
    quick = TrainingOptions(steps=150, average=1, batch_tokens=200)
    monkeypatch.setattr("bitextile.backtranslation.expert.TrainingOptions", lambda seed: quick)
    model = edited / "models/expert"
    command = ["train-qe", "-C", edited, "--architecture", "expert", "-o", model, "--langs"]
    assert "No annotator has post-edited" in cli(*command, "de", "en")[2]
    status, _, errors = cli(*command, "en", "de")
    assert (status, "whose source is also among the ratings" in errors) == (0, True)
    named = {"scoring": {"estimator": str(model)}, "language": {"en": {"encoded": False}}}
    good, bad = (bitextile.score(own, ("en", "de"), **named)["qe"] for own in (TEST, spoiled(TEST)))
    assert (good > bad).mean() > 0.9
    assert good.mean() - bad.mean() > 0.04  # One word in six was edited.
    with pytest.raises(bitextile.InputError, match="rates only en-de"):
        bitextile.score(TEST, ("en", "fr"), **named)

    # The corpus has the pair the other way round.
    configure(edited, 'scoring.estimator.en-de = "models/expert"')
    assert "qe for en-de" in bitextile.refresh(edited).manifest.models
    rows = published(edited)
    direct = bitextile.score(rows.select(src="tgt", tgt="src"), ("en", "de"), **named)
    assert rows["qe"].to_list() == pytest.approx(direct["qe"].to_list(), abs=1e-4)

    recipe = {"objective": "qe-reward", "init": toy_model, "steps": 2, "bleu_share": 0, **named}
    trained = bitextile.train(TRAIN[:50], ("en", "de"), dev=DEV, output=tmp_path / "m", **recipe)
    assert trained.dev_losses[0] == pytest.approx(1 - 1 / (2 - good.mean()), abs=0.05)


def test_the_predictor_sees_both_contexts_and_never_the_token_itself():
    network, src = Predictor(Shape(16, 1, 1, 2, 16), 10).eval(), torch.tensor([[1, 2, 0]])
    a, b = (network.around(src, torch.tensor([[3, n, 5, 0, 9]]))[0][0, :4] for n in (4, 6))
    assert torch.isclose(a, b, atol=1e-6).all(1).tolist() == [False, True, False, False]
