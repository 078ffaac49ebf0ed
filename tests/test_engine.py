"""Declared steps, shards and the row store."""

import pickle
import random
from itertools import product

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bitextile.engine import rows as stores
from bitextile.engine.cache import Cache
from bitextile.engine.rows import RowStore
from bitextile.engine.runner import Runner
from bitextile.engine.shards import LARGEST, SMALLEST, cut_by_content
from bitextile.engine.steps import Step, key_of, step
from bitextile.schemas.tables import SPLIT
from bitextile.text.languages import language

CALLS = []


@step(version=1, light=True)
def scaled(shard, factor):
    CALLS.append(factor)
    return shard.read(pl.col("n") * factor)


@pytest.fixture
def cache(tmp_path):
    CALLS.clear()
    return Cache(tmp_path)


def numbers(cache, *values):
    return cache.store([pl.DataFrame({"n": values})]).single


def test_a_step_runs_once_for_the_same_content_arguments_and_version(cache):
    assert scaled(cache, numbers(cache, 1, 2), 3).columns()["n"].to_list() == [3, 6]
    scaled(cache, numbers(cache, 1, 2), 3)
    assert CALLS == [3]
    scaled(cache, numbers(cache, 1, 2), 4)
    scaled(cache, numbers(cache, 2, 1), 4)
    Step(scaled.compute, version=2, light=False)(cache, numbers(cache, 2, 1), 4)
    assert CALLS == [3, 4, 4, 4]
    assert pickle.loads(pickle.dumps(scaled)) is scaled


def test_frames_that_differ_anywhere_have_different_keys():
    schema = {"a": pl.Boolean, "b": pl.Boolean, "split": SPLIT, "src": pl.String, "tgt": pl.String}
    flags, texts = (None, False, True), (None, "", "a", "b", "ab")
    rows = list(product(flags, flags, (None, "train", "dev"), texts, texts))
    frames = [[row] for row in rows] + [rows[:2], rows[1::-1], []]
    keys = {key_of(pl.DataFrame(frame, schema, orient="row")) for frame in frames}
    assert len(keys) == len(frames)


def test_a_step_does_not_depend_on_layers_that_it_is_not_given(cache):
    shard = numbers(cache, 1, 2)
    for notes in (["a", "b"], ["c", "d"]):
        noted = shard.plus(cache.store([pl.DataFrame({"note": notes})]).single)
        assert noted.read().rows() == [(1, notes[0]), (2, notes[1])]
        scaled(cache, noted.only("n"), 2)
    assert CALLS == [2]


def test_the_runner_makes_no_task_of_a_cached_step(cache):
    class Listing(Runner):
        def execute(self, call):
            labels.append(call.label)
            return super().execute(call)

    labels, shards, zh = [], [numbers(cache, n) for n in range(3)], language("zh")
    scaled(cache, shards[1], 5)
    results = Listing().parts(scaled, {zh: [(cache, shard, 5) for shard in shards]})
    assert [result.columns().item() for result in results[zh]] == [0, 5, 10]
    assert sorted(labels) == ["scaled zh, 1 of 3", "scaled zh, 3 of 3"]


def test_one_edit_anywhere_changes_one_shard_however_the_rows_arrive():
    def cut(texts, size):
        frames = cut_by_content(texts.to_frame("text").iter_slices(size))
        return [(len(rows), rows["text"].hash().sum()) for rows in frames]

    texts, draw = pl.int_range(300_000, eager=True).cast(pl.String), random.Random(0)
    before = cut(texts, 100_000)
    assert before == cut(texts, 7_001)
    assert all(SMALLEST < size <= LARGEST for size, _ in before[:-1])
    for middle in ([], ["changed"], ["added", "too"]) * 4:
        at = draw.randrange(len(texts))
        edited = pl.concat([texts[:at], pl.Series(middle, dtype=pl.String), texts[at + 1 :]])
        assert len({*cut(edited, 100_000)} - {*before}) == 1


def rows(*hashes):
    return pl.DataFrame(
        {"hash": pl.Series(hashes, dtype=pl.UInt64), "value": [h % 7 for h in hashes]}
    )


@given(st.lists(st.lists(st.integers(0, 2**64 - 1) | st.integers(0, 30), min_size=1), max_size=12))
def test_a_store_gives_back_what_any_process_added(tmp_path_factory, batches):
    folder, added = tmp_path_factory.mktemp("store"), []
    reader, writers = RowStore(folder), [RowStore(folder), RowStore(folder)]
    for number, batch in enumerate(batches):
        writers[number % 2].add(rows(*batch))
        added += batch
        assert reader.get(rows(*added[::-1])["hash"]).equals(rows(*added[::-1]))
        assert reader.missing(rows(*range(31)))["hash"].to_list() == sorted({*range(31)} - {*added})


def test_a_lookup_opens_only_the_segments_that_hold_its_rows(tmp_path, monkeypatch):
    store = RowStore(tmp_path)
    for start in range(0, 2_000, 10):
        store.add(rows(*range(start, start + 10)))
    checked, is_intact = set(), stores.is_intact
    monkeypatch.setattr(stores, "is_intact", lambda file: checked.add(file) or is_intact(file))
    monkeypatch.setattr(type(tmp_path), "glob", lambda *_: pytest.fail("the folder was listed"))
    assert store.get(rows(15, 1_999, 11)["hash"])["value"].to_list() == [1, 4, 4]
    assert len(checked) == 2
    assert len(store._runs) <= np.log2(200) + 1


def test_forgotten_rows_leave_the_disk_even_if_they_were_stored_twice(tmp_path):
    store = RowStore(tmp_path)
    store.add(rows(1, 2, 3))
    store.add(rows(3, 4))
    store.forget(rows(3)["hash"])
    assert sorted(h for file in tmp_path.iterdir() for h in pl.read_ipc(file)["hash"]) == [1, 2, 4]
