import numpy as np
import polars as pl
import pytest
from support import write

import bitextile
from bitextile.tasks.align import methods


@pytest.mark.parametrize("seed", range(5))
def test_simaligns_methods_give_simaligns_links(seed):
    from simalign import SentenceAligner as Peer

    draw = np.random.default_rng(seed)
    x, y = (draw.normal(size=(size, 8)).astype(np.float32) for size in draw.integers(2, 12, 2))
    similarity = Peer.get_similarity(x, y)
    forward, backward = Peer.get_alignment_matrix(similarity)
    assert np.array_equal(methods.argmax(x, y), forward * backward)
    assert np.array_equal(methods.itermax(x, y), Peer.iter_max(similarity))
    assert np.array_equal(methods.match(x, y), Peer.get_max_weight_match(similarity))


def test_neighbours_decide_between_two_alike_tokens():
    a, b, c, the = np.eye(4, dtype=np.float32)
    links = methods.context(np.array([the, a, b, c, the, c]), np.array([the, a, b, c, the, c]))
    assert links[0, 0] > 0.5 > links[0, 4]


@pytest.mark.parametrize("method", methods.METHODS)
def test_align_prints_a_line_of_links_for_every_pair(cli, tmp_path, method):
    write(tmp_path / "in.tsv", "the red car\tla voiture rouge", "alone\t", "thanks\tmerci")
    command = "align", "in.tsv", "--langs", "en", "fr", "--tokenized", "--method", method
    assert cli(*command)[:2] == (0, "0-0 1-2 2-1\n\n0-0\n")


def test_raw_text_is_divided_into_each_languages_words(cli, tmp_path):
    write(tmp_path / "in.tsv", "我爱猫。\tI love cats.")
    out = cli("align", "in.tsv", "--langs", "zh", "en", "--words")[1]
    assert out == "我 爱 猫 。\tI love cats .\t0-0 1-1 2-2 3-3\n"


def test_a_token_that_cleaning_empties_keeps_its_number():
    pairs = pl.DataFrame({"src": ["\u3000 \u200b cats"], "tgt": ["Katzen"]})
    assert bitextile.align(pairs, ("en", "de"), tokenized=True)["links"].to_list() == [[[2, 0]]]


def test_words_past_the_models_window_are_linked():
    pairs = pl.DataFrame(
        {"src": ["we walk and " * 200 + "elephant"], "tgt": ["wir gehen und " * 200 + "Elefant"]}
    )
    assert [600, 600] in bitextile.align(pairs, ("en", "de"))["links"].to_list()[0]
    with pytest.raises(bitextile.InputError, match="line 1, has a side of over 5,000"):
        bitextile.align(pairs.with_columns(src=pl.col("src") + pl.col("tgt")), ("en", "de"))
