import dataclasses

import numpy as np
import pytest
import torch
from support import ANSWERS

import bitextile
from bitextile.models import encoder, linear
from bitextile.models.hub import locate
from bitextile.models.transformer import TransformerEncoder

TEXTS = [text for row in ANSWERS.head(4).rows() for text in row]


def encode(texts, model=None):
    return (model or encoder.load(encoder.LABSE)).encode(texts, lambda done: None).vectors


@pytest.fixture(scope="module")
def reference():
    """LaBSE's vectors as transformers computes them. Its pooler is LaBSE's dense layer."""
    from transformers import AutoModel, AutoTokenizer

    folder = locate(encoder.LABSE).folder
    tokens = AutoTokenizer.from_pretrained(folder)(TEXTS, padding=True, return_tensors="pt")
    with torch.no_grad():
        pooled = AutoModel.from_pretrained(folder)(**tokens).pooler_output
    return torch.nn.functional.normalize(pooled).numpy()


def test_the_fastest_path_agrees_with_transformers(reference):
    assert (encode(TEXTS) * reference).sum(1).mean() > 0.995


@pytest.mark.parametrize(
    ("path", "least"),
    [(linear.FLOAT32, 0.99999), (dataclasses.replace(linear.FLOAT16, device="cpu"), 0.999)],
    ids=["float32", "float16"],
)
def test_the_float_paths_agree_with_transformers(reference, path, least):
    model = TransformerEncoder(locate(encoder.LABSE).folder, path)
    assert (encode(TEXTS[:2], model) * reference[:2]).sum(1).min() > least


def test_a_vector_does_not_depend_on_its_batch():
    together = encode(TEXTS)
    assert np.array_equal(together[::-1], encode(TEXTS[::-1]))
    assert np.array_equal(together[5], encode([TEXTS[5]])[0])


def test_the_end_of_a_text_longer_than_the_window_counts():
    start = "The market opens early. " * 55
    a, b = encode([start + "Snow closed the pass. " * 40, start + "She plays the violin. " * 40])
    assert a @ b < 0.95


@pytest.mark.skipif(linear.fastest_path().weight_limit is None, reason="no int8 on this machine")
@pytest.mark.parametrize("after_gelu", [False, True])
def test_int8_keeps_small_tokens_beside_huge_ones(after_gelu):
    torch.manual_seed(0)
    weight, bias = torch.randn(96, 128), torch.randn(96)
    x = torch.randn(3, 128) * torch.tensor([[1.0], [10.0], [1000.0]])
    x = torch.nn.functional.gelu(x) if after_gelu else x
    layer = linear.fastest_path().linear(weight, bias, after_gelu=after_gelu)
    exact = x @ weight.T + bias
    assert ((layer(x) - exact).norm(dim=1) / exact.norm(dim=1)).max() < 0.04


def test_embed_gives_a_unit_vector_for_every_line_in_order(cli, tmp_path):
    (tmp_path / "a.txt").write_bytes(b"\xef\xbb\xbfSnow.\r\n\r\nRain.\r\nSnow.")
    assert cli("embed", "a.txt", "--lang", "en", "-o", "x.npy")[0] == 0
    assert np.array_equal(np.load(tmp_path / "x.npy"), encode(["Snow.", "", "Rain.", "Snow."]))
    assert np.allclose(np.linalg.norm(np.load(tmp_path / "x.npy"), axis=1), 1)


def test_no_lines_give_no_vectors():
    assert bitextile.embed([], "en").shape == (0, 768)


def test_a_script_that_the_encoder_cannot_read_is_refused():
    with pytest.raises(bitextile.InputError, match="cannot read the script of mn-Mong"):
        bitextile.embed(["ᠮᠣᠩᠭᠣᠯ"], "mn-Mong")


def test_a_folder_without_a_model_says_what_it_lacks(tmp_path):
    with pytest.raises(bitextile.InputError, match=r"has no config\.json"):
        bitextile.embed(["a"], "en", encoder=str(tmp_path))
