from collections import Counter, defaultdict

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from xxhash import xxh3_64_intdigest

from bitextile.schemas.tables import SENTENCE_SPLITS
from bitextile.tasks.split.dividing import Corpus, divide
from bitextile.tasks.split.held_out import HeldOut, sides
from bitextile.tasks.split.sampling import SplitOptions

NONE = SENTENCE_SPLITS.to_frame()


def pair(a, b, domain="", mined=False, declared=None, settled=False):
    """A sentence is written as its language's letter and a number."""
    return {
        "sides": [a, b],
        "langs": a[0] + b[0],
        "domain": domain,
        "mined": mined,
        "unfit": False,
        "declared": declared,
        "settled": settled,
    }


def keys(sentences):
    return pl.Series("key", [xxh3_64_intdigest(s.encode()) for s in sentences], pl.UInt64)


def table(pairs):
    """The pairs as a frame, and their members."""
    rows = pl.DataFrame(pairs, schema_overrides={"declared": pl.String})
    rows = rows.with_columns(kept=True, id=keys(" ".join(one["sides"]) for one in pairs))
    members = rows.with_row_index("row").explode("sides")
    return rows, members.select(
        "row", keys(members["sides"]), within=pl.lit(None, pl.UInt64), loose=False
    )


def run(pairs, previous=NONE, holdouts=(), **options):
    """Each pair's split, or why it has none, and the sentences' splits."""
    rows, members = table(pairs)
    a, b = pl.col("sides").list.first(), pl.col("sides").list.last()
    texts = rows.select(src=a, tgt=b, src_lang=pl.lit("en"), tgt_lang=pl.lit("de"))
    held = pl.Series("text", holdouts, pl.String).to_frame()
    held = held.with_columns(lang=pl.lit("en"), role=pl.lit("holdout"), original="text")
    corpus = Corpus(rows, members, sides(texts))
    splits = divide(corpus, HeldOut().plus(held), previous, SplitOptions(**options))
    fates = [split or ("holdout" if held else "leak") for split, held, _ in splits.pairs.rows()]
    return fates, pl.concat([previous, splits.sentences]).sort("key", "split")


def parallel(count, start=0, langs=("ab",), **traits):
    numbers = range(start, start + count)
    return [pair(f"{a}{n}", f"{b}{n}", **traits) for a, b in langs for n in numbers]


def test_each_domain_gives_its_share():
    fates, _ = run(parallel(1000, domain="news") + parallel(200, 1000, domain="law"))
    assert Counter(fates[:1000]) == {"train": 950, "dev": 25, "test": 25}
    assert Counter(fates[1000:]) == {"train": 190, "dev": 5, "test": 5}


def test_multiway_text_loses_nothing():
    fates, _ = run(parallel(400, langs=("ab", "ac", "bc")))
    assert fates[:400] == fates[400:800] == fates[800:]
    assert Counter(fates[:400]) == {"train": 380, "dev": 10, "test": 10}


def test_dev_and_test_stop_at_the_limit():
    fates, sentences = run(parallel(2000), limit=30)
    assert Counter(fates) == {"train": 1940, "dev": 30, "test": 30}
    assert set(run(parallel(4000), sentences, limit=30)[0][2000:]) == {"train"}


def test_small_additions_add_up_to_their_share():
    sentences = NONE
    for count in range(10, 201, 10):
        fates, sentences = run(parallel(count), sentences)
    assert Counter(fates) == {"train": 190, "dev": 5, "test": 5}


def test_given_pairs_are_preferred_to_mined_ones():
    fates, _ = run(parallel(900, mined=True) + parallel(100, 900))
    assert set(fates[:900]) == {"train"}


def test_a_very_large_group_goes_to_train():
    assert set(run([pair(f"a{n // 50}", f"b{n}") for n in range(500)], share=0.4)[0]) == {"train"}


def test_a_pair_that_would_join_two_splits_is_a_leak():
    previous = pl.DataFrame([keys(["a1", "b2"]), pl.Series("split", ["train", "test"])])
    fates, _ = run(
        [pair("a1", "b2"), pair("a1", "c1"), pair("b2", "c2"), pair("c2", "d2")], previous
    )
    assert fates == ["leak", "train", "test", "test"]


def test_a_users_test_set_is_the_only_one_of_its_language_pair():
    own = parallel(3, declared="test")
    fates, _ = run([*own, pair("a0", "b999"), pair("a1", "c1"), *parallel(200, 10)])
    assert fates[:5] == ["test", "test", "test", "leak", "test"]
    assert Counter(fates[5:]) == {"train": 195, "dev": 5}


def test_a_later_test_set_takes_its_sentences_out_of_train_for_good():
    _, sentences = run([pair("a1", "c1")])
    for _ in range(2):
        fates, sentences = run([pair("a1", "c1"), pair("a1", "b1", declared="test")], sentences)
        assert fates == ["leak", "test"]


def test_pairs_follow_a_users_test_set_only_up_to_the_limit():
    own, followers = parallel(50, declared="test"), parallel(50, langs=("ac",))
    fates, sentences = run([*own, *followers], limit=20)
    assert (set(fates[:50]), Counter(fates[50:])) == ({"test"}, {"test": 20, "leak": 30})
    assert run([*own, *followers], sentences, limit=20)[0] == fates


def test_a_lower_limit_takes_no_pair_out_of_test():
    own, followers = parallel(5, declared="test"), parallel(5, langs=("ac",), settled=True)
    assert set(run([*own, *followers], limit=2)[0]) == {"test"}


def test_one_test_sentence_does_not_fill_another_test_set():
    fates, _ = run([pair("a0", "b0", declared="test"), *(pair("a0", f"c{n}") for n in range(40))])
    assert Counter(fates) == {"test": 1, "leak": 40}


def test_a_holdouts_direct_translations_are_held_out():
    fates, _ = run([pair("a1", "b1"), pair("b1", "c1"), pair("c1", "d1")], holdouts=["a1"])
    assert fates == ["holdout", "holdout", "train"]


PAIRS = st.lists(
    st.builds(
        lambda langs, i, j, mined: pair(f"{langs[0]}{i}", f"{langs[1]}{j}", mined=mined),
        st.sampled_from(["ab", "ac", "bc"]),
        st.integers(0, 25),
        st.integers(0, 25),
        st.booleans(),
    ),
    min_size=1,
    max_size=30,
)


@pytest.mark.slow
@given(st.lists(PAIRS, min_size=2, max_size=3))
def test_no_sentence_is_ever_in_two_splits(corpora):
    seen, previous = defaultdict(set), NONE
    for pairs in corpora:
        fates, sentences = run(pairs, previous, ["a0"], share=0.3)
        assert run(pairs[::-1], previous, ["a0"], share=0.3)[0] == fates[::-1]
        again, unchanged = run(pairs, sentences, ["a0"], share=0.3)
        assert (again, unchanged.rows()) == (fates, sentences.rows())
        for one, fate in zip(pairs, fates, strict=True):
            for sentence in one["sides"] if fate in ("train", "dev", "test") else ():
                seen[sentence].add(fate)
        previous = sentences
    assert "a0" not in seen
    assert all(len(splits) == 1 for splits in seen.values())
