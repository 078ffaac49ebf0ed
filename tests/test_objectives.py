"""The training recipes, on the toy language."""

import json
import math

import numpy as np
import polars as pl
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu import BLEU
from support import ANSWERS, write
from toy import DEV, TEST, TRAIN
from transformers import (
    AutoModel,
    AutoTokenizer,
    BertConfig,
    BertModel,
    BertTokenizer,
    MarianMTModel,
)

import bitextile
from bitextile.backtranslation import training
from bitextile.backtranslation.recipe import Recipe
from bitextile.errors import InputError
from bitextile.models.estimator import Judge
from bitextile.models.translate.mask_predict import lowest, stutters
from bitextile.models.translate.network import Network
from bitextile.models.translate.pieces import Pieces
from bitextile.tasks import subwords
from bitextile.text.languages import language
from bitextile.training import masked_lm
from bitextile.training.material import Material, mixed
from bitextile.training.objectives import OBJECTIVES
from bitextile.training.objectives.reward import advantages, prefix_bleu
from bitextile.training.presets import TrainingOptions

LANGS = ("en", "de")
WAY = tuple(map(language, LANGS))
QUICK = {"dev": DEV, "batch_tokens": 200, "average": 1}


def right(model, sources=TEST["src"], wanted=TEST["tgt"], *langs, **decoding):
    return (bitextile.translate(model, sources, *langs, **decoding)["text"] == wanted).mean()


def offered(model, wordings, **decoding):
    """The share of test sentences for which one of three hypotheses is an accepted wording."""
    beams = bitextile.translate(model, TEST["src"], n_best=3, **decoding)["line", "text"].rows()
    return len({line for line, text in beams if text in wordings(TEST["tgt"][line - 1])}) / len(
        TEST
    )


def tsv(path, pairs):
    return write(path, *("\t".join(map(str, row)) for row in pairs.rows()))


def test_mask_predict_is_distilled_and_translates(toy_model, cli, tmp_path):
    tsv(tmp_path / "train.tsv", TRAIN[:600].with_columns(tgt=pl.lit("Ein Haus.")))
    tsv(tmp_path / "dev.tsv", DEV)
    recipe = ["--objective", "mask-predict", "--init", toy_model, "--teacher", toy_model]
    given = ["train.tsv", "--langs", *LANGS, "--dev", "dev.tsv", "--steps", 250, "--average", 3]
    assert cli("train", *given, *recipe, "-o", "fast")[0] == 0
    assert right(tmp_path / "fast", iterations=1) > 0.8
    # With the default passes, so small a model picks its lengths half by luck. This seed suits AVX2
    # and AVX-512 alike.
    brief = [*given[:-4], "--steps", 125, "--average", 1, "--seed", 2]
    assert cli("train", *brief, *recipe, "-o", "brief")[0] == 0
    assert right(tmp_path / "brief") > 0.6
    # Refined, a toy sentence that lacks a word is as likely as the whole one, so any length counts.
    assert offered(tmp_path / "fast", lambda text: [text]) > 0.8
    best = bitextile.translate(tmp_path / "fast", ["", TEST["src"][0]], n_best=3, token_scores=True)
    assert best["line"].to_list() == [1, 2, 2, 2]
    assert best["score"][1:].is_sorted(descending=True)
    write(tmp_path / "in.txt", TEST["src"][0])
    assert "cannot sample" in cli("translate", "fast", "in.txt", "--sample")[2]
    attention = ["--method", "attention", "--model", "fast"]
    assert "no autoregressive" in cli("align", "dev.tsv", "--langs", *LANGS, *attention)[2]


def test_mask_predict_refines_a_mixture_of_word_orders_into_one(toy_model, tmp_path):
    def orders(text):
        """The verb is the likeliest word in two places, so one pass cannot be right."""
        article, who, verb, ein, which, what = text.removesuffix(".").split()
        ends = [verb, which, what], [verb, what, which], [which, verb, what], [what, verb, which]
        return [" ".join([article, who, ein, *end]) + "." for end in ends]

    train, dev = (
        pairs.with_columns(tgt=pl.Series(map(orders, pairs["tgt"]))).explode("tgt")
        for pairs in (TRAIN[:300], DEV)
    )
    recipe = {"objective": "mask-predict", "init": toy_model, "steps": 350, "rate": 0.5}
    options = {"average": 3, "batch_tokens": 200, "patience": 20}
    bitextile.train(train, LANGS, dev=dev, output=tmp_path / "m", **recipe, **options)
    assert offered(tmp_path / "m", orders, iterations=7) > 0.8


def test_the_least_likely_tokens_inside_a_translation_are_masked_again():
    scores = torch.tensor([[-1.0, -3, -2, -9], [-5, -1, -9, -9]])
    masked = lowest(scores, torch.tensor([2, 3]), torch.tensor([3, 2]))
    assert masked.int().tolist() == [[0, 1, 1, 0], [1, 1, 0, 0]]


def test_only_a_doubtful_repeat_is_a_stutter():
    scores = torch.tensor([[-0.5, -2, -3, -0.1, -0.2]])
    assert stutters(torch.tensor([[7, 7, 2, 0, 0]]), scores).int().tolist() == [[0, 1, 0, 0, 0]]


@given(*[st.lists(st.integers(0, 3), min_size=4, max_size=12)] * 2)
def test_every_prefix_has_sacrebleus_smoothed_score(hypothesis, reference):
    metric = BLEU(tokenize="none", smooth_method="add-k", effective_order=True)
    found, wanted = prefix_bleu(hypothesis, reference), [" ".join(map(str, reference))]
    for end in range(4, len(hypothesis) + 1):
        score = metric.sentence_score(" ".join(map(str, hypothesis[:end])), wanted).score
        assert 100 * found[end - 1] == pytest.approx(score, abs=1e-4)


def test_a_token_is_credited_with_what_is_still_to_come_less_the_mean():
    rewards = np.array([[[0.1, 0.5, 0.9], [0.1, 0.1, 0.3]]])  # To come: .9 .8 .4, and .3 .2 .2.
    found = advantages(rewards, np.array([[0.5, 0.3]]))
    assert found == pytest.approx(np.array([[[0.4, 0.4, 0.2], [-0.4, -0.4, -0.2]]]))


def test_a_model_learns_what_its_estimator_rewards(toy_model, tmp_path):
    def estimate(pairs):
        return pairs["tgt"].str.contains("Haus").cast(pl.Float32)

    options = TrainingOptions(steps=25, rate=0.5, batch_tokens=120, bleu_share=0, reward_share=1)
    material, recipe = (
        Material({WAY: TRAIN[:300]}, {}, Judge(estimate)),
        Recipe("qe-reward", str(toy_model)),
    )
    training.train(material, DEV, tmp_path / "housed", options, recipe)
    before, after = (
        bitextile.translate(model, TEST["src"])["text"].str.contains("Haus").mean()
        for model in (toy_model, tmp_path / "housed")
    )
    assert after > before + 0.3


def test_the_reward_works_with_the_default_estimator(toy_model, tmp_path):
    recipe = {"objective": "qe-reward", "init": toy_model, "steps": 2, "batch_tokens": 30}
    trained = bitextile.train(TRAIN[:20], LANGS, dev=DEV[:4], output=tmp_path / "m", **recipe)
    assert 0 < trained.dev_losses[0] < 0.4  # BLEU alone would leave 0.5.
    unknown = {"language": {"de": {"known": False}}}
    with pytest.raises(InputError, match="does not know en-de"):
        bitextile.train(TRAIN, LANGS, dev=DEV, output=tmp_path / "n", **unknown, **recipe)


@pytest.mark.slow
@pytest.mark.parametrize("objective", ["mbart", "deltalm", "reconstruct", "mrasp", "cemat"])
def test_pretraining_learns_and_its_vocabulary_is_kept(objective, tmp_path):
    text = {} if objective == "mrasp" else {"de": TRAIN["tgt"][200:300]}
    own = {"objective": objective, "text": text, "steps": 30, "merges": 150}
    trained = bitextile.train(TRAIN[:100], LANGS, output=tmp_path / "pre", **QUICK, **own)
    pieces = Pieces.load(tmp_path / "pre")
    assert trained.dev_losses[-1] < 0.7 * math.log(len(pieces.ids))
    with pytest.raises(InputError, match="only pre-trained"):
        bitextile.translate(tmp_path / "pre", ["The man."])
    if objective == "cemat":
        tuning = {"output": tmp_path / "tuned", "init": tmp_path / "pre", "steps": 1}
        bitextile.train(TRAIN[:50], LANGS, **QUICK, **tuning)
        assert Pieces.load(tmp_path / "tuned").ids == pieces.ids


@pytest.mark.slow
def test_after_cemat_a_few_steps_of_fine_tuning_are_enough(tmp_path):
    """From random weights, these 25 steps get almost no sentence right."""
    recipe = {"objective": "cemat", "steps": 400, "rate": 0.3, "merges": 400, "patience": 20}
    bitextile.train(TRAIN[:600], LANGS, output=tmp_path / "pre", **QUICK, **recipe)
    tuning = {"output": tmp_path / "tuned", "init": tmp_path / "pre", "steps": 25}
    bitextile.train(TRAIN[:600], LANGS, **QUICK, **tuning)
    assert right(tmp_path / "tuned") > 0.8
    # Beside a wrong source, only a decoder that could see its masked words would restore them.
    wrong, pieces = DEV.with_columns(pl.col("src").reverse()), Pieces.load(tmp_path / "pre")
    cemat = OBJECTIVES["cemat"]("cemat", Material({WAY: TRAIN}), wrong, pieces, TrainingOptions())
    assert cemat.dev_loss(Network.load(tmp_path / "pre"), torch.device("cpu")) > 1


@pytest.mark.parametrize("codes", [("zh", "bo"), ("en", "ko")])
def test_cemat_masks_whole_words_and_loses_no_text(codes):
    pairs = ANSWERS.select(src=codes[0], tgt=codes[1]).drop_nulls()
    material = Material({tuple(map(language, codes)): pairs})
    model = subwords.learn(material.sides, 200, marks=["<mask>"]).model
    pieces = Pieces.joint(model, (None, None))
    corpus = OBJECTIVES["cemat"]("cemat", material, pairs, pieces, TrainingOptions()).corpus(0)
    ids = corpus.tgt.padded(np.arange(len(pairs)), pieces.pad)
    assert 0.25 < (ids < 0).sum() / (ids != pieces.pad).sum() < 0.45
    whole = ([n for n in row if n != pieces.pad] for row in ids.where(ids >= 0, ~ids).tolist())
    assert pieces.decode(list(whole)) == pairs["tgt"].to_list()


@pytest.mark.slow
def test_one_model_translates_several_directions(cli, tmp_path):
    tsv(tmp_path / "train.tsv", TRAIN[:600])
    tsv(tmp_path / "back.tsv", pl.concat([TRAIN[600:800], DEV]).select("tgt", "src"))
    tsv(tmp_path / "dev.tsv", DEV)
    given = ["train.tsv", "--langs", *LANGS, "--dev", "dev.tsv", "--mix", "de-en=back.tsv"]
    assert cli("train", *given, "--epochs", 8, "--average", 2, "-o", "both")[0] == 0
    assert json.loads((tmp_path / "both/training.json").read_text())["pairs"] == 800  # No dev pair.
    assert right(tmp_path / "both", TEST["src"], TEST["tgt"], LANGS) > 0.7
    assert right(tmp_path / "both", TEST["tgt"], TEST["src"], LANGS[::-1]) > 0.7
    child = {"output": tmp_path / "one", "init": tmp_path / "both", "steps": 1}
    bitextile.train(TRAIN[:50], LANGS, **QUICK, **child)
    assert right(tmp_path / "one") > 0.7
    with pytest.raises(InputError, match="not de to en"):
        bitextile.translate(tmp_path / "one", ["Haus"], LANGS[::-1])


def test_a_mixed_direction_that_is_all_dev_adds_nothing(tmp_path):
    mix = {LANGS[::-1]: DEV.select(src="tgt", tgt="src")}
    trained = bitextile.train(TRAIN[:600], LANGS, **QUICK, output=tmp_path / "m", steps=1, mix=mix)
    assert trained.pairs == 600


def test_the_mixture_warms_up_to_its_temperature():
    sources = {n: pl.DataFrame({"text": range(n)}) for n in (9_000, 1_000)}
    options = TrainingOptions(temperature=2, warm_up=2)
    assert len(mixed(sources, options, 0)[1_000]) == 1_000
    assert len(mixed(sources, options, 2)[1_000]) == pytest.approx(2_500, rel=0.03)  # 3 to 1.


@pytest.mark.slow
def test_a_masked_language_model_becomes_the_encoder_and_is_saved_whole(tmp_path):
    words = sorted({word for side in TRAIN for word in " ".join(side).replace(".", "").split()})
    vocabulary = {
        w: n for n, w in enumerate(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words])
    }
    torch.manual_seed(0)
    sizes = {"hidden_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = BertConfig(
        vocab_size=len(vocabulary), intermediate_size=64, initializer_range=0.1, **sizes
    )
    BertModel(config).save_pretrained(tmp_path / "bert")
    BertTokenizer(vocabulary, do_lower_case=False).save_pretrained(tmp_path / "bert")
    pieces, text = (
        Pieces.joint(subwords.learn(TRAIN.get_columns(), 400).model, LANGS),
        "The man sees one",
    )
    network = masked_lm.initialised(Network, tmp_path / "bert", 0, 1, pieces, 0).eval()
    tokens = AutoTokenizer.from_pretrained(tmp_path / "bert")(text, return_tensors="pt")
    theirs = AutoModel.from_pretrained(tmp_path / "bert")(**tokens).last_hidden_state[0, 1:]
    own = network.encode(torch.tensor(pieces.encode([text], 0)))[0][0]
    assert torch.cosine_similarity(own, theirs).min() > 0.9

    bitextile.train(
        TRAIN[:600], LANGS, output=tmp_path / "m", init=tmp_path / "bert", steps=2, **QUICK
    )
    network, marian = Network.load(tmp_path / "m"), MarianMTModel.from_pretrained(tmp_path / "m")
    src = torch.tensor(Pieces.load(tmp_path / "m").encode([text], 0))
    assert torch.allclose(network.encode(src)[0], marian.model.encoder(src)[0], atol=1e-4)
    assert json.loads((tmp_path / "m/config.json").read_text())["d_model"] == 64


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--objective", "bart"], "bart is no objective"),
        (["--objective", "qe-reward"], "Name it with --init"),
        (["--text", "en=dev.tsv"], "Only pre-training reads --text"),
        (["--objective", "mbart", "--text", "dev.tsv"], "as in bo=news.txt"),
        (["--mix", "en-de=dev.tsv"], "named twice"),
    ],
)
def test_a_recipe_that_cannot_work_is_refused(cli, tmp_path, flags, message):
    tsv(tmp_path / "dev.tsv", DEV)
    status, _, errors = cli(
        "train", "dev.tsv", "--langs", *LANGS, "--dev", "dev.tsv", "-o", "m", *flags
    )
    assert (status, message in errors) == (2, True)
