"""Tiny random models, saved by sentence-transformers and compared with it."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch
import transformers
from safetensors.torch import load_file
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer import modules

from bitextile.errors import InputError
from bitextile.models import encoder, linear
from bitextile.models.sentence_transformer import claims
from bitextile.models.transformer import TransformerEncoder
from bitextile.progress import unseen

TEXTS = ["the River rose", "snow closed the old pass on monday", "", "rain 雨"]
LETTERS = "abcdefghijklmnopqrstuvwxyzR"


def tokenizer(kind):
    if kind == "xlm-roberta":
        pieces = ["<s>", "<pad>", "</s>", "<unk>", "▁", *LETTERS, "<mask>"]
        return transformers.XLMRobertaTokenizer(vocab=[(piece, -1.0) for piece in pieces])
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *LETTERS, *(f"##{c}" for c in LETTERS)]
    numbers = {piece: number for number, piece in enumerate(pieces)}
    return transformers.BertTokenizer(vocab=numbers, do_lower_case=False)


def saved(folder, kind="bert", pooling="mean", after=(), **options):
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(
        kind, vocab_size=64, hidden_size=16, num_hidden_layers=2, num_attention_heads=2,
        intermediate_size=24, max_position_embeddings=64, initializer_range=0.3,
    )  # fmt: skip
    transformers.AutoModel.from_config(config).save_pretrained(folder / "base")
    tokenizer(kind).save_pretrained(folder / "base")
    stack = [modules.Transformer(str(folder / "base")), modules.Pooling(16, pooling), *after]
    model = SentenceTransformer(modules=stack, device="cpu", **options)
    model.save(str(folder / "model"), create_model_card=False)
    return folder / "model"


def changed(file, **settings):
    file.write_text(json.dumps(json.loads(file.read_text()) | settings))


def expected(folder):
    return SentenceTransformer(str(folder), device="cpu").encode(TEXTS, normalize_embeddings=True)


def runs_through_the_library(folder):
    vectors = encoder.load(str(folder)).encode(TEXTS, unseen).vectors
    named = encoder.identity(str(folder)).numeric_path.startswith("sentence-transformers")
    return named and np.allclose(vectors, expected(folder), atol=1e-5)


@pytest.mark.parametrize("kind", ["bert", "xlm-roberta"])
@pytest.mark.parametrize("pooling", ["mean", "cls"])
def test_our_pass_equals_the_librarys(tmp_path, kind, pooling):
    after = [modules.Dense(16, 8), modules.Normalize()] if pooling == "cls" else []
    folder = saved(tmp_path, kind, pooling, after)
    assert not claims(str(folder))
    vectors = TransformerEncoder(folder, linear.FLOAT32).encode(TEXTS, unseen).vectors
    assert np.allclose(vectors, expected(folder), atol=1e-5)


@pytest.mark.parametrize(
    "options",
    [
        {"kind": "electra"},
        {"pooling": "max"},
        {"pooling": ("cls", "mean")},
        {"after": [modules.Dense(16, 8, activation_function=torch.nn.Identity())]},
        {"after": [modules.Dense(16, 8, bias=False)]},
        {"after": [modules.Dense(16, 8), modules.Dense(8, 4)]},
        {"after": [modules.Normalize(), modules.Dense(16, 8)]},
        {"prompts": {"query": "query "}, "default_prompt_name": "query"},
    ],
)
def test_what_our_pass_cannot_compute_runs_through_the_library(tmp_path, options):
    assert runs_through_the_library(saved(tmp_path, **options))


def test_lower_casing_runs_through_the_library(tmp_path):
    changed(saved(tmp_path) / "sentence_bert_config.json", do_lower_case=True)
    assert runs_through_the_library(tmp_path / "model")


def test_an_old_model_runs_and_its_vocabulary_is_in_its_identity(tmp_path):
    folder, numbers = saved(tmp_path), tokenizer("bert").get_vocab()
    torch.save(load_file(folder / "model.safetensors"), folder / "pytorch_model.bin")
    for file in ("model.safetensors", "tokenizer.json"):
        (folder / file).unlink()
    (folder / "vocab.txt").write_text("\n".join(sorted(numbers, key=numbers.get)))
    other = shutil.copytree(folder, tmp_path / "other")
    (other / "vocab.txt").write_text("\n".join(sorted(numbers)))
    assert runs_through_the_library(folder)
    assert encoder.identity(str(folder)) != encoder.identity(str(other))


def test_a_model_with_code_of_its_own_is_refused(tmp_path):
    changed(saved(tmp_path) / "config.json", auto_map={"AutoModel": "own.Model"})
    with pytest.raises(InputError, match="code of its own"):
        encoder.load(str(tmp_path / "model"))


def test_the_library_gives_no_token_states(tmp_path):
    model = encoder.load(str(saved(tmp_path, pooling="max")))
    assert model.encode([], unseen).vectors.shape == (0, 16)
    with pytest.raises(InputError, match="no token states"):
        model.encode(TEXTS, unseen, layer=1)


def test_without_the_library_the_error_names_the_extra(tmp_path, monkeypatch):
    folder = saved(tmp_path, pooling="max")
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(InputError, match=r"bitextile\[sentence-transformers\]"):
        encoder.load(str(folder))


def test_importing_the_encoders_does_not_import_torch():
    code = "import sys, bitextile.models.encoder; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
