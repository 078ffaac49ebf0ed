import json
from functools import cache

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ANSWERS, configure, published, write

import bitextile
from bitextile.tasks.documents import alignment
from bitextile.tasks.documents.path import best_path

ZH, EN = ANSWERS["zh"].to_list(), ANSWERS["en"].to_list()
# A model-written story, translated freely.
STORY = [
    ("那年冬天来得特别早，十月刚过，河面上就结了一层薄冰，渡船也停了。", ["Winter came early that year.", "October was barely out when the river skinned over with ice, and the ferry stopped running."]),
    ("母亲坐在灯下，一针一线地缝着我的棉袄。", ["Mother sat by the lamp, stitching away at my padded coat."]),
    ("“疼吗？”", ['"Does it hurt?"']),
    ("我摇摇头，把冻裂的手藏到身后，可她早就看见了，叹了口气，起身去灶上烧水。", ["I shook my head and hid my chapped hands behind my back.", "But she had seen them already.", "With a sigh she got up to put some water on the stove."]),
    ("第二天一早，父亲从城里回来了。", ["Father was back from town first thing next morning."]),
]  # fmt: skip


@given(st.integers(1, 6), st.integers(1, 6), st.integers(0, 99))
def test_the_path_has_the_best_total_of_any(n, m, seed):
    shapes = [(1, 1), (1, 2), (2, 1), (2, 3)]
    scores = np.random.default_rng(seed).normal(size=(len(shapes), n, m))

    @cache
    def best(i, j):
        if i == n or j == m:
            return 0
        fitting = [(s, a, b) for s, (a, b) in enumerate(shapes) if i + a <= n and j + b <= m]
        return max(
            best(i + 1, j),
            best(i, j + 1),
            *(scores[s, i, j] + best(i + a, j + b) for s, a, b in fitting),
        )

    path = best_path(scores, shapes)
    assert sum(scores[shapes.index(g.shape), g.src, g.tgt] for g in path) == pytest.approx(
        best(0, 0)
    )


def test_a_free_translation_is_aligned_in_groups_with_omissions(cli, tmp_path):
    english = [line for _, lines in STORY for line in lines]
    write(tmp_path / "a.txt", *(zh for zh, _ in STORY))
    write(
        tmp_path / "b.txt",
        "Translated with the support of a regional arts fund.",
        english[0],
        "",
        *english[1:],
    )
    assert (
        cli("mine", "--documents", "a.txt", "b.txt", "--langs", "zh", "en", "-o", "out.parquet")[0]
        == 0
    )
    groups = pl.read_parquet(tmp_path / "out.parquet")
    assert groups["src", "tgt"].rows() == [(zh, " ".join(lines)) for zh, lines in STORY]
    assert groups["source"][0] == "a.txt:1 + b.txt:2-4"


def test_a_long_document_is_aligned_in_stretches(monkeypatch):
    monkeypatch.setattr(alignment, "_STRETCH", 1_500)
    kept = [*range(10), *range(25, 40)]
    groups = bitextile.mine(ZH[:40], [EN[n] for n in kept], ("zh", "en"), documents=True)
    assert groups["src", "tgt"].rows() == [(ZH[n], EN[n]) for n in kept]


@pytest.mark.parametrize("count", [0, 1])
def test_the_shortest_documents(count):
    assert len(bitextile.mine(ZH[:count], EN[:1], ("zh", "en"), documents=True)) == count


def test_a_workspace_pairs_documents_by_content_and_aligns_them(tmp_path):
    write(tmp_path / "zh/1.txt", *(zh for zh, _ in STORY))
    write(tmp_path / "zh/2.txt", *ZH[:4])
    rows = [
        " ".join(EN[:4]),
        " ".join(EN[10:14]),
        " ".join(line for _, own in STORY for line in own),
    ]
    write(tmp_path / "en.jsonl", *(json.dumps({"text": text}) for text in rows))
    write(tmp_path / "bitextile.toml", 'languages = ["zh", "en"]')
    configure(tmp_path, "[[text]]", 'path = "zh/*.txt"', 'lang = "zh"', 'documents = "files"')
    configure(tmp_path, "[[text]]", 'path = "en.jsonl"', 'lang = "en"', 'documents = "rows"')
    bitextile.refresh(tmp_path)
    pairs = dict(published(tmp_path)["src", "tgt"].rows())
    assert [pairs[zh] for zh in ZH[:4]] == EN[:4]
    assert pairs[STORY[0][0]] == " ".join(STORY[0][1])
    assert not set(EN[10:14]) & set(pairs.values())
