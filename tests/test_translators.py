import json
import shutil
import sys

import polars as pl
import pytest
import torch
import transformers
from support import ANSWERS, write
from toy import DEV, TEST, TRAIN

import bitextile
from bitextile.models.translate.network import Network
from bitextile.models.translate.pieces import Pieces
from bitextile.tasks import subwords
from bitextile.training import initial, translation
from bitextile.training.muon import orthogonal
from bitextile.training.objectives.cross_entropy import Objective
from bitextile.training.presets import TrainingOptions

LANGS = ("en", "de")


def test_a_trained_model_translates_what_it_has_not_seen(toy_model, cli, tmp_path):
    write(tmp_path / "in.txt", TEST["src"][0], "", *TEST["src"][1:])
    status, out, _ = cli("translate", toy_model, "in.txt")
    first, blank, *rest = out.split("\n")[:-1]
    assert (status, blank) == (0, "")
    assert (pl.Series([first, *rest]) == TEST["tgt"]).mean() >= 0.9


def test_transformers_reads_the_model_as_marian_and_agrees(toy_model):
    tokenizer = transformers.AutoTokenizer.from_pretrained(toy_model)
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(toy_model).eval()
    batch = tokenizer(
        ["The man sees.", TEST["src"][0]],
        text_target=[TEST["tgt"][1], TEST["tgt"][0]],
        return_tensors="pt",
        padding=True,
    )
    ours = Network.load(toy_model)
    logits = ours.logits(ours.decode(batch["labels"], ours.encode(batch["input_ids"])))
    assert torch.allclose(model(**batch).logits[..., :-1], logits, atol=1e-4)
    output = model.generate(batch["input_ids"][1:], max_length=40)
    found = bitextile.translate(toy_model, TEST["src"][:1], token_scores=True).row(0, named=True)
    assert tokenizer.decode(output[0], skip_special_tokens=True) == found["text"] == TEST["tgt"][0]
    expected = logits[1].log_softmax(-1)[range(len(found["token_scores"])), output[0, 1:]]
    assert found["token_scores"] == pytest.approx(expected.tolist(), abs=0.05)


def test_an_n_best_list_is_ranked_and_sampling_is_seeded(toy_model, cli, tmp_path):
    write(tmp_path / "in.txt", TEST["src"][0])
    listed = json.loads(cli("translate", toy_model, "in.txt", "--n-best", "5")[1])
    scores = [one["score"] for one in listed]
    assert (len({tuple(one["tokens"]) for one in listed}), scores) == (
        5,
        sorted(scores, reverse=True),
    )
    hot = {"sample": True, "temperature": 3}
    a, b, c = (
        bitextile.translate(toy_model, TEST["src"], seed=n, **hot)["text"] for n in (1, 1, 2)
    )
    assert (a.equals(b), a.equals(c)) == (True, False)


def test_mistakes_in_translating_are_named(toy_model, cli, tmp_path):
    write(tmp_path / "in.txt", "Short.", "word " * 500)
    assert cli("translate", toy_model, "in.txt") == (
        2,
        "",
        "Line 2 is too long to translate whole.\nPut each sentence on a line of its own.\n",
    )
    assert "and not de to en" in cli("translate", toy_model, "in.txt", "--langs", "de", "en")[2]
    assert "is no model" in cli("translate", tmp_path, "in.txt")[2]


@pytest.mark.slow
def test_a_stopped_training_resumes_to_the_same_weights(tmp_path, monkeypatch):
    def train(name):
        bitextile.train(
            TRAIN[:300], LANGS, dev=DEV, output=tmp_path / name, epochs=3, batch_tokens=100
        )
        return (tmp_path / name / "model.safetensors").read_bytes()

    whole, looks, dev_loss = train("whole"), [], Objective.dev_loss

    def interrupted(*arguments):
        looks.append(1)
        if len(looks) == 2:
            raise KeyboardInterrupt
        return dev_loss(*arguments)

    monkeypatch.setattr(Objective, "dev_loss", interrupted)
    with pytest.raises(KeyboardInterrupt):
        train("stopped")
    assert train("stopped") == whole
    assert len(looks) == 1 + len(
        json.loads((tmp_path / "whole/training.json").read_text())["dev_losses"]
    )
    assert sorted(path.name for path in tmp_path.iterdir()) == ["stopped", "whole"]


def test_training_stops_when_the_dev_loss_no_longer_falls():
    assert not translation.State(losses=[5, 4, 3.99, 3.98, 3.9]).has_converged(3)
    assert translation.State(losses=[5, 4, 3.99, 4.1, 3.98]).has_converged(3)


def test_the_size_follows_from_the_data():
    assert [TrainingOptions().preset(n).width for n in (5_000, 29_000, 10**6)] == [128, 192, 512]


def test_muon_brings_singular_values_near_one():
    values = torch.linalg.svdvals(
        orthogonal(torch.randn(2, 96, 32, generator=torch.Generator().manual_seed(0)))
    )
    assert 0.6 < values.min() < values.max() < 1.25


def test_a_child_keeps_its_parents_layers_and_shared_embeddings(toy_model):
    parent, theirs = Network.load(toy_model), Pieces.load(toy_model)
    pieces = Pieces.joint(subwords.learn([ANSWERS["ko"], TRAIN["tgt"]], 300).model, ("ko", "de"))
    child = initial.transferred(parent, theirs, pieces, 0)
    assert pieces.ids["▁ein"] != theirs.ids["▁ein"]
    assert child.shared.weight[pieces.ids["▁ein"]].equal(parent.shared.weight[theirs.ids["▁ein"]])
    assert child.decoder[0].fc1.weight.equal(parent.decoder[0].fc1.weight)


def test_word_vectors_put_words_of_one_context_together(monkeypatch):
    monkeypatch.setattr("bitextile.models.word_vectors.SEEN_TOKENS", 200_000)
    texts = [TRAIN["src"], TRAIN["tgt"]]
    pieces = Pieces.joint(subwords.learn(texts, 400).model, LANGS)
    network = initial.fresh(Network, TrainingOptions().preset(1), pieces, 0)
    initial.start_from_word_vectors(network, pieces, texts)
    sees, buys, kauft = (
        network.shared.weight.data[pieces.ids[f"▁{word}"]] for word in ("sees", "buys", "kauft")
    )
    assert float(sees @ buys) > 0.5 > float(sees @ kauft)


@pytest.mark.parametrize(
    "text", ["ᠪᠢ ᠰᠤᠷᠭᠠᠭᠤᠯᠢ\u202fᠳᠤ ᠶᠠᠪᠤᠨ\u180eᠠ᠃", "Ｆｕｌｌ，①龘🙂", ANSWERS["bo"][0]]
)
def test_a_vocabulary_loses_no_text(text):
    pieces = Pieces.joint(subwords.learn([ANSWERS["zh"], ANSWERS["bo"]], 100).model, ("zh", "bo"))
    assert pieces.source.decode(pieces.source.encode(text)) == text


def test_a_command_is_a_translator_whose_lines_are_counted(cli, tmp_path):
    write(tmp_path / "in.txt", "one", "two; $(three)")
    assert cli("translate", "--command", "tr a-z A-Z", "in.txt")[:2] == (0, "ONE\nTWO; $(THREE)\n")
    status, out, errors = cli("translate", "--command", "head -n 1", "in.txt")
    assert (status, out, "read 2 lines and wrote 1" in errors) == (2, "", True)
    with pytest.raises(bitextile.InputError, match="status 3"):
        bitextile.translate([sys.executable, "-c", "exit(3)"], ["one"])


def test_t5_gets_its_prefix():
    found = bitextile.translate("google-t5/t5-small", ["The house is wonderful."], LANGS)
    assert found["text"].to_list() == ["Das Haus ist wunderbar."]
    with pytest.raises(bitextile.InputError, match="does not translate en to bo"):
        bitextile.translate("google-t5/t5-small", ["Hello."], ("en", "bo"))


def tagged_model(family, width, folder, toy_model):
    """Random weights in a family's format, with the tags that it gives Chinese and Korean."""
    pieces = Pieces.load(toy_model)
    vocabulary = {
        p: n for n, p in enumerate(dict.fromkeys(["<s>", "<pad>", "</s>", "<unk>", *pieces.ids]))
    }
    if family == "m2m":
        write(folder / "vocab.json", json.dumps(vocabulary))
        spm = shutil.copy(toy_model / "source.spm", folder / "sentencepiece.bpe.model")
        tokenizer = transformers.M2M100Tokenizer(str(folder / "vocab.json"), str(spm))
        tags = ("zh", "__ko__")
    elif family == "nllb":
        tokenizer = transformers.NllbTokenizer(vocab=vocabulary, merges=[])
        tags = ("zho_Hans", "kor_Hang")
    else:
        tokenizer = transformers.MBart50Tokenizer(
            vocab=[(p, -1.0) for p in ["<unk>", "<s>", "</s>", *list(vocabulary)[4:]]]
        )
        tags = ("zh_CN", "ko_KR")
    size = len(tokenizer.get_vocab()) + (108 if family == "m2m" else 0)
    kind = "MBart" if family == "mbart" else "M2M100"
    shape = {
        f"{side}_{name}": n
        for side in ("encoder", "decoder")
        for name, n in (("layers", 1), ("attention_heads", 2), ("ffn_dim", 32))
    }
    std = 0.3 if width == 32 else 0.07  # Larger random weights lose more to int8 than trained ones.
    config = getattr(transformers, f"{kind}Config")(
        vocab_size=size, d_model=width, decoder_start_token_id=2, init_std=std, **shape
    )
    torch.manual_seed(0)
    model = getattr(transformers, f"{kind}ForConditionalGeneration")(config).eval()
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return model, tokenizer, tags


# A narrow model runs in float32, where only rounding differs, and a wide one in int8.
@pytest.mark.parametrize(
    ("family", "width", "tolerance"),
    [("m2m", 32, 0.001), ("nllb", 32, 0.001), ("mbart", 32, 0.001), ("mbart", 288, 0.15)],
)
def test_models_of_many_languages_are_told_theirs_as_transformers_does(
    family, width, tolerance, toy_model, tmp_path, monkeypatch
):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    model, tokenizer, (src, tgt) = tagged_model(family, width, tmp_path / "model", toy_model)
    found = bitextile.translate(
        tmp_path / "model", ["The man"], ("zh-CN", "ko"), beam=1, token_scores=True
    ).row(0, named=True)
    tokenizer.src_lang = src
    ids = tokenizer.convert_tokens_to_ids(["</s>", tgt, *found["tokens"][:3]])
    logits = model(
        **tokenizer(["The man"], return_tensors="pt"), decoder_input_ids=torch.tensor([ids[:-1]])
    ).logits[0]
    expected = logits.log_softmax(-1)[range(1, 4), ids[2:]].tolist()
    assert found["token_scores"][:3] == pytest.approx(expected, abs=tolerance)
    with pytest.raises(bitextile.InputError, match="no tag for cv"):
        bitextile.translate(tmp_path / "model", ["a"], ("zh", "cv"))
