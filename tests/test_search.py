import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bitextile.models import linear
from bitextile.tasks.search import SearchOptions, exact, search
from bitextile.tasks.search.neighbours import Neighbours


def levels(vectors):
    return np.rint(90 * vectors / np.abs(vectors).max(1, keepdims=True)).astype(np.int8)


def cosines(a, b):
    a, b = (x / np.linalg.norm(x.astype(float), axis=1, keepdims=True) for x in (a, b))
    return a @ b.T


def found(a, b, k, method):
    return search(a, b, k, SearchOptions(method=method), lambda done: None)


@pytest.mark.parametrize("path", [linear.fastest_path(), linear.FLOAT32], ids=["fastest", "float"])
@given(st.integers(1, 300), st.integers(1, 300))
def test_exact_search_finds_the_true_neighbours_both_ways(path, n, m):
    draw = np.random.default_rng(n * m)
    a, b = levels(draw.normal(size=(n, 48))), levels(draw.normal(size=(m, 48)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(exact, "_BLOCK", {"cpu": 128, "cuda": 128})
        patch.setattr(exact, "fastest_path", lambda: path)
        results = found(a, b, 5, "exact")
    for side, true in zip(results, (cosines(a, b), cosines(b, a)), strict=True):
        k = min(5, true.shape[1])
        assert np.allclose(side.cosines[:, :k], -np.sort(-true)[:, :k], atol=1e-6)
        assert np.allclose(
            np.take_along_axis(true, side.rows[:, :k], 1), side.cosines[:, :k], atol=1e-6
        )
        assert (side.rows[:, k:] == -1).all()


def test_the_largest_components_do_not_overflow():
    a = np.full((40, 768), 90, np.int8)
    assert np.allclose(found(a, a, 2, "exact")[0].cosines, 1)


def test_approximate_search_finds_the_translations_with_their_exact_cosines():
    draw = np.random.default_rng(0)
    meanings = draw.normal(size=(3000, 64))
    a, b = (
        levels(meanings + draw.normal(size=64) + 0.5 * draw.normal(size=meanings.shape))
        for _ in "ab"
    )
    for side, true in zip(
        found(a, b, 4, "approximate"), (cosines(a, b), cosines(b, a)), strict=True
    ):
        assert (side.rows == np.arange(3000)[:, None]).any(1).mean() > 0.98
        assert np.allclose(side.cosines[:, 0], true[np.arange(3000), side.rows[:, 0]], atol=1e-5)


def test_fewer_sentences_than_an_index_has_clusters():
    a = levels(np.random.default_rng(0).normal(size=(7, 16)))
    assert found(a, a, 4, "approximate")[0].rows[:, 0].tolist() == list(range(7))


def test_search_turns_approximate_by_itself_only_where_both_sides_are_large():
    sizes = (100_000, 100_000), (10_000, 1_000_000), (500_000, 500_000)
    assert [SearchOptions().is_exact(*size) for size in sizes] == [True, True, False]


def test_merged_searches_of_shards_equal_one_search():
    draw = np.random.default_rng(1)
    a, b = levels(draw.normal(size=(60, 32))), levels(draw.normal(size=(90, 32)))
    merged = Neighbours.none(60, 6)
    for rows in np.split(draw.permutation(90), [3, 50]):
        merged.merge(np.arange(60), found(a, b[rows], 6, "exact")[0], rows)
    whole = found(a, b, 6, "exact")[0]
    assert np.array_equal(merged.rows, whole.rows)
    assert np.array_equal(merged.cosines, whole.cosines)
