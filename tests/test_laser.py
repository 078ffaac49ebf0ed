"""LASER on tiny random weights, saved as Meta saves its checkpoints."""

import importlib.util
import shutil
import threading
from argparse import Namespace
from fractions import Fraction
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import numpy as np
import pytest
import sentencepiece
import torch
from torch.nn.functional import normalize

from bitextile.errors import InputError
from bitextile.models import encoder
from bitextile.models.laser import download
from bitextile.models.laser.names import files_of
from bitextile.models.laser.text import Pieces
from bitextile.progress import unseen
from bitextile.text.languages import language

TEXTS = ["the river rose", "snow closed the old pass on monday", "", "rain 雨", "the river fell"]
SPECIAL = ["<s>", "<pad>", "</s>", "<unk>"]
UYGHUR = "laser3-uig_Arab.v1.pt"
SIZES = {"encoder_layers": 2, "encoder_attention_heads": 2}


@pytest.fixture(scope="module")
def vocabulary(tmp_path_factory):
    folder = tmp_path_factory.mktemp("vocabulary")
    with (folder / "laser2.spm").open("wb") as file:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(TEXTS[:2] * 5), model_writer=file, vocab_size=26,
            hard_vocab_limit=False, num_threads=1, minloglevel=2,
        )  # fmt: skip
    model = sentencepiece.SentencePieceProcessor(model_file=str(folder / "laser2.spm"))
    pieces = sorted(model.id_to_piece(number) for number in range(3, len(model)))
    (folder / "laser2.cvocab").write_text("".join(f"{piece} 7\n" for piece in pieces), "utf-8")
    return folder, model, {piece: number for number, piece in enumerate(SPECIAL + pieces)}


@pytest.fixture
def folder(vocabulary, tmp_path):
    """A folder with a LASER2 checkpoint."""
    folder, numbers = shutil.copytree(vocabulary[0], tmp_path / "models"), vocabulary[2]
    torch.manual_seed(0)
    network = torch.nn.ModuleDict(
        {
            "embed_tokens": torch.nn.Embedding(len(numbers), 8),
            "lstm": torch.nn.LSTM(8, 12, num_layers=5, bidirectional=True),
        }
    )
    params = {
        "num_embeddings": len(numbers), "padding_idx": 1, "embed_dim": 8, "hidden_size": 12,
        "num_layers": 5, "bidirectional": True,
    }  # fmt: skip
    saved = {"params": params, "model": randomised(network).state_dict(), "dictionary": numbers}
    torch.save(saved, folder / "laser2.pt", _use_new_zipfile_serialization=False)
    return folder


@pytest.fixture(autouse=True)
def meta(folder, tmp_path, monkeypatch):
    """A server on loopback in place of Meta's, which serves the folder."""

    class Handler(SimpleHTTPRequestHandler):
        def copyfile(self, source, target):
            server.asked.append(self.path)
            target.write(source.read(server.limit))

        def log_message(self, *arguments):
            pass

    server = HTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder))
    server.asked, server.limit = [], -1
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    monkeypatch.setattr(download, "ADDRESS", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    yield server
    server.shutdown()
    server.server_close()


def randomised(network):
    """Fresh layer norms and biases are ones and zeros, which would hide a mix-up."""
    for weight in network.parameters():
        torch.nn.init.normal_(weight, std=0.5)
    return network.eval()


def encode(name, texts=TEXTS):
    return encoder.load(str(name)).encode(texts, unseen).vectors


def ported(kind, size):
    """One of transformers' two ports of fairseq's encoder, with fairseq's options for it."""
    from transformers import BartConfig, M2M100Config
    from transformers.models.bart.modeling_bart import BartEncoder
    from transformers.models.m2m_100.modeling_m2m_100 import M2M100Encoder

    sizes = {"vocab_size": size, "d_model": 16, "encoder_ffn_dim": 24, **SIZES}
    options = {"encoder_embed_dim": 16, "encoder_ffn_embed_dim": 24, **SIZES}
    if kind == "m2m":
        network = M2M100Encoder(M2M100Config(**sizes))
        return randomised(network), options | {"encoder_normalize_before": True}
    network = BartEncoder(BartConfig(**sizes, max_position_embeddings=40))
    return randomised(network), options | {"activation_fn": "gelu", "no_scale_embedding": True}


def save_laser3(file, network, options, *, pooling="max", decoder=False):
    tensors = {**network.state_dict(), "version": torch.ones(1)}
    if decoder:
        tensors = {f"encoder.{name}": tensor for name, tensor in tensors.items()}
        tensors["decoder.version"] = torch.ones(1)
    config = Namespace(**options, sentemb_criterion=pooling, prepend_bos=pooling == "cls")
    torch.save({"cfg": {"model": config}, "model": tensors}, file)


def test_laser2_equals_the_reference_implementation(folder, vocabulary):
    package = importlib.util.find_spec("laserembeddings")
    if package is None:
        pytest.skip("needs: pip install --no-deps laserembeddings")
    # Its network needs only torch, while importing the package needs its other dependencies.
    spec = importlib.util.spec_from_file_location("ref", Path(package.origin).parent / "encoder.py")
    reference = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(reference)
    lines = [" ".join(vocabulary[1].encode(text, out_type=str)) for text in TEXTS]
    model = reference.SentenceEncoder(folder / "laser2.pt", max_sentences=8, cpu=True)
    expected = normalize(torch.tensor(model.encode_sentences(lines))).numpy()
    assert np.abs(expected[0] - expected[1]).max() > 0.01
    assert np.allclose(encode(folder / "laser2.pt"), expected, atol=1e-5)


@pytest.mark.parametrize("kind", ["m2m", "bart"])
@pytest.mark.parametrize(("pooling", "decoder"), [("max", False), ("cls", True)])
def test_laser3_equals_transformers_ports_of_fairseq(folder, vocabulary, kind, pooling, decoder):
    _, model, numbers = vocabulary
    network, options = ported(kind, len(numbers) + (kind == "m2m"))
    save_laser3(folder / UYGHUR, network, options, pooling=pooling, decoder=decoder)
    for text, vector in zip(TEXTS, encode(folder / UYGHUR), strict=True):
        ids = [numbers.get(piece, 3) for piece in model.encode(text, out_type=str)]
        with torch.no_grad():
            states = network(torch.tensor([[0] * (pooling == "cls") + ids + [2]]))[0][0]
        expected = states[0] if pooling == "cls" else states.max(0).values
        assert np.allclose(vector, normalize(expected, dim=0), atol=1e-5)


def test_the_end_of_a_text_beyond_the_last_position_counts(folder, vocabulary):
    save_laser3(folder / UYGHUR, *ported("bart", len(vocabulary[2])))
    a, b = encode(folder / UYGHUR, ["the river " * 60 + end * 30 for end in ("rose ", "pass ")])
    assert not np.allclose(a, b, atol=1e-4)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The\u200bRIVER\x00rose", "the river rose"),
        ("„Ja“ – gut…", '"ja" - gut...'),
        ("‘so’ it’s", '"so" it\'s'),
    ],
)
def test_text_is_prepared_as_meta_prepares_it(folder, text, expected):
    assert Pieces(folder / "laser2.spm", {}).normalised(text) == expected


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("zh", "laser2.pt"), ("zh-TW", "laser2.pt"), ("ko", "laser2.pt"), ("ug", UYGHUR),
        ("bo", "laser3-bod_Tibt.v1.pt"), ("mn", "laser3-khk_Cyrl.v1.pt"),
        ("fa", "laser3-pes_Arab.v1.pt"), ("prs", "laser3-prs_Arab.v1.pt"),
        ("ps", "laser3-pbt_Arab.v1.pt"),
    ],
)  # fmt: skip
def test_a_language_gets_its_checkpoint_without_a_download(folder, meta, code, expected):
    assert encoder.for_language("laser", language(code)) == f"laser/{expected}"
    assert encoder.for_language(str(folder), language(code)) == str(folder / expected)
    assert encoder.for_language(encoder.LABSE, language(code)) == encoder.LABSE
    assert meta.asked == []


def test_tibetan_has_its_own_vocabulary_and_uyghur_shares_laser2s():
    assert files_of("laser3-bod_Tibt.v1.pt")[2] == "laser3-bod_Tibt.v1.cvocab"
    assert files_of(UYGHUR) == [UYGHUR, "laser2.spm", "laser2.cvocab"]


def test_an_unknown_language_is_refused():
    with pytest.raises(InputError, match="no model for mn-Mong"):
        encoder.for_language("laser", language("mn-Mong"))


def test_a_folder_without_the_languages_checkpoint_does_not_use_laser2(folder, meta):
    with pytest.raises(InputError, match=f"has no {UYGHUR}"):
        encoder.load(encoder.for_language(str(folder), language("ug")))
    assert meta.asked == []


def test_each_checkpoint_has_its_own_identity(folder, vocabulary):
    save_laser3(folder / UYGHUR, *ported("m2m", len(vocabulary[2])))
    copy = shutil.copytree(folder, folder.with_name("copy"))
    names = folder / "laser2.pt", folder / UYGHUR, copy / UYGHUR
    laser2, laser3, copied = (encoder.identity(str(name)) for name in names)
    assert laser2 != laser3 == copied


def test_no_texts_give_no_vectors_and_token_states_are_refused(folder):
    assert encode(folder / "laser2.pt", []).shape == (0, 24)
    with pytest.raises(InputError, match="no token states"):
        encoder.load(str(folder / "laser2.pt")).encode(TEXTS, unseen, layer=0)


def test_a_checkpoint_with_other_objects_is_not_loaded(folder):
    torch.save(torch.load(folder / "laser2.pt") | {"more": Fraction(1, 2)}, folder / "laser2.pt")
    with pytest.raises(InputError, match="more than tensors"):
        encode(folder / "laser2.pt")


def test_another_checkpoints_vocabulary_is_refused(folder):
    save_laser3(folder / UYGHUR, *ported("m2m", 90))
    with pytest.raises(InputError, match="has 90"):
        encode(folder / UYGHUR)


def test_published_files_are_downloaded_once(folder, meta):
    for _ in range(2):
        weights, _ = download.locate("laser/laser2.pt")
    assert weights.read_bytes() == (folder / "laser2.pt").read_bytes()
    assert meta.asked == ["/laser2.pt", "/laser2.spm"]


@pytest.mark.parametrize("checkpoint", ["laser2.pt", UYGHUR], ids=["cut short", "not found"])
def test_a_failed_download_leaves_nothing_and_says_how_to_supply_a_folder(
    meta, tmp_path, checkpoint
):
    meta.limit = 100
    with pytest.raises(InputError, match="name that folder as the encoder"):
        download.locate(f"laser/{checkpoint}")
    assert not list((tmp_path / "cache/bitextile/laser").iterdir())
