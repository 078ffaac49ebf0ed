import random

import numpy as np
import polars as pl
import pytest
import torch
from support import write

import bitextile
from bitextile.tasks.score.agreement import agreement, hter
from bitextile.text.languages import language
from bitextile.training.estimation import Example, focal_weights, mismatched, reversed_gradient

WORDS = [f"w{number}" for number in range(12)]
TRAIN = ["--langs", "en", "de", "--epochs", "20", "--learning-rate", "3e-3", "--batch-size", "16"]


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """A small untrained BERT."""
    from transformers import BertConfig, BertModel, BertTokenizer

    folder = tmp_path_factory.mktemp("tiny")
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "junk", *WORDS]
    BertTokenizer(vocab={word: n for n, word in enumerate(vocabulary)}).save_pretrained(folder)
    sizes = {
        "hidden_size": 32,
        "num_hidden_layers": 2,
        "num_attention_heads": 2,
        "intermediate_size": 64,
    }
    torch.manual_seed(0)
    BertModel(BertConfig(vocab_size=len(vocabulary), **sizes)).save_pretrained(folder)
    return folder


def ratings(path, count, post_edits=False):
    """Copies with some words spoilt, each rated by the share that is not."""
    draw, rows = random.Random(count), []
    for _ in range(count):
        source, spoilt = draw.sample(WORDS, 5), draw.sample(range(5), draw.randint(0, 4))
        target = " ".join("junk" if n in spoilt else word for n, word in enumerate(source))
        label = " ".join(source) if post_edits else 1 - len(spoilt) / 5
        rows.append(f"{' '.join(source)}\t{target}\t{label}")
    return write(path, *rows)


@pytest.mark.parametrize(
    "flags",
    [
        "",
        "--architecture siamese --post-edits",
        "--augment --adversarial --focal --mix train.tsv et en",
    ],
)
@pytest.mark.slow
def test_a_trained_estimator_agrees_with_the_ratings(cli, tmp_path, tiny, flags):
    for name, count in (("train.tsv", 160), ("dev.tsv", 50)):
        ratings(tmp_path / name, count, "--post-edits" in flags)
    command = "train-qe", "train.tsv", "--dev", "dev.tsv", "--encoder", tiny, "-o", "model"
    status, out, errors = cli(*command, *TRAIN, *flags.split())
    assert status == 0, errors
    assert float(out.splitlines()[1].split()[0]) > 0.8
    pairs = pl.DataFrame(
        {"src": ["w1 w2 w3 w4 w5"] * 2, "tgt": ["w1 w2 w3 w4 w5", "junk junk junk junk w5"]}
    )
    good, bad = bitextile.score(pairs, ("en", "de"), scoring={"estimator": "model"})["qe"]
    assert good > bad + 0.2


def test_a_model_with_no_regression_head_is_refused(cli, tmp_path, tiny):
    ratings(tmp_path / "dev.tsv", 5)
    status, _, errors = cli("evaluate-qe", "dev.tsv", "--langs", "en", "de", "--estimator", tiny)
    assert (status, "is no regression model" in errors) == (2, True)


def test_another_encoder_embeds_as_transformers_does(tiny):
    from transformers import AutoModel, AutoTokenizer

    tokens = AutoTokenizer.from_pretrained(tiny)("w1 w2 junk", return_tensors="pt")
    mean = AutoModel.from_pretrained(tiny)(**tokens).last_hidden_state[0].mean(0).detach().numpy()
    ours = bitextile.embed(["w1 w2 junk"], "en", encoder=str(tiny))[0]
    assert ours @ mean / np.linalg.norm(mean) > 0.999


def test_hter_counts_edits_in_the_languages_own_words():
    assert (
        hter(
            pl.Series(["the cat sat down"]), pl.Series(["the dog sat down"]), language("en")
        ).item()
        == 0.25
    )
    assert hter(pl.Series(["我爱猫"]), pl.Series(["我很爱猫。"]), language("zh")).item() == 0.4


def test_an_estimator_that_ignores_the_source_shows_its_bias():
    rated = pl.DataFrame({"src": range(200), "tgt": range(200), "rating": np.arange(200.0)})
    blind = agreement(rated, lambda rows: rows["tgt"].to_numpy() + 2.0)
    assert (blind.pearson, blind.mae, blind.rmse, blind.bias) == pytest.approx((1, 2, 2, 1))
    fair = agreement(
        rated, lambda rows: np.where(rows["src"] == rows["tgt"], rows["tgt"], rows["src"] % 2)
    )
    assert abs(fair.bias) < 0.2


def test_the_remedies_do_what_they_say():
    states = torch.ones(1, requires_grad=True)
    (forward := reversed_gradient(states)).backward()
    assert (forward.item(), states.grad.item()) == pytest.approx((1, -0.1))
    easy, hard = focal_weights(torch.tensor([0.01, 1.0]))
    assert easy < 0.01 < 1.9 < hard
    made_up = mismatched([Example((f"s{n}", f"t{n}"), n + 1) for n in range(40)], random.Random(0))
    assert len(made_up) == 10
    assert all(e.rating == 1 and e.pair[0][1:] != e.pair[1][1:] for e in made_up)
