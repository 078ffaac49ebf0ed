"""Cost follows change, and the result is that of a run with no cache. The text is made up."""

import random
import shutil
from collections import Counter

import polars as pl
import pytest
from support import ANSWERS, configure, latest, published, write

import bitextile
from bitextile.engine import shards
from bitextile.refresh import coverage, read, road
from bitextile.refresh import write as writing
from bitextile.storage import draft
from bitextile.tasks.rules import RuleSet
from bitextile.tasks.split.comparing import Comparison

WORDS = [
    ANSWERS[code].str.extract_all(word).explode().drop_nulls().unique().sort().to_list()
    for code, word in (("zh", r"\p{Han}{2}"), ("en", "[a-z]{3,}"))
]


def made_up(draw):
    zh, en = (draw.sample(words, 9) for words in WORDS)
    return f"{''.join(zh)}。\t{' '.join(en).capitalize()}."


def set_shard_size(monkeypatch, smallest):
    monkeypatch.setattr(shards, "SMALLEST", smallest)
    monkeypatch.setattr(shards, "LARGEST", 2 * smallest)
    monkeypatch.setattr(writing, "SMALLEST", smallest)


@pytest.fixture
def large(tmp_path, monkeypatch):
    """A workspace that is large beside the limits set here, and the lines of its one source."""
    set_shard_size(monkeypatch, 100)
    monkeypatch.setattr(coverage, "_SAMPLE", 200)
    monkeypatch.setattr(draft, "_SENTENCES_IN_A_FILE", 500)
    draw, folder = random.Random(0), tmp_path / "large"
    lines = [made_up(draw) for _ in range(1_000)]
    write(folder / "pairs.tsv", *lines)
    write(folder / "held.en", *(line.split("\t")[1] for line in lines[::97]))
    write(folder / "bitextile.toml", 'languages = ["zh", "en"]', "language.zh.encoded = false")
    configure(folder, "splits.limit = 10", 'holdout = [{ path = "held.en", lang = "en" }]')
    configure(folder, 'bitext = [{ path = "pairs.tsv", langs = ["zh", "en"] }]')
    bitextile.refresh(folder)
    return folder, lines


def rows_seen(monkeypatch):
    """Counts the rows that each costly piece of work is given from now on."""
    seen = Counter()

    def count(name, owner, attribute, size):
        original = getattr(owner, attribute)

        def counting(*arguments):
            seen[name] += size(*arguments)
            return original(*arguments)

        monkeypatch.setattr(owner, attribute, counting)

    count("prepared", read, "draft_pairs", lambda rows, langs: len(rows))
    count("ruled", RuleSet, "apply_built_in", lambda rules, rows: len(rows))
    count("decided", road.deciding, "decide", lambda rows, thresholds: len(rows))
    count("aligned", coverage, "divided", lambda rows, langs: len(rows))
    count("searched", Comparison, "hits", lambda comparison, part: part.size // 2)
    return seen


def without_cache(folder, elsewhere):
    """The checksums that a copy of a workspace publishes with no cache."""
    shutil.rmtree(elsewhere, ignore_errors=True)
    shutil.copytree(folder, elsewhere, ignore=shutil.ignore_patterns("cache"))
    return bitextile.refresh(elsewhere).manifest.checksums


@pytest.mark.parametrize("edit", ["added", "changed", "removed"])
def test_one_edit_in_the_middle_costs_one_shard(large, edit, monkeypatch, tmp_path):
    folder, lines = large
    new = made_up(random.Random(1))
    at = published(folder, "data/*/train-*").filter(pl.col("src_line") > 500)["src_line"].min() - 1
    lines[at : at + 1] = {"added": [new, lines[at]], "changed": [new], "removed": []}[edit]
    write(folder / "pairs.tsv", *lines)
    expected = without_cache(folder, tmp_path / "copy")
    seen = rows_seen(monkeypatch)
    assert bitextile.refresh(folder).manifest.checksums == expected
    assert 100 < seen["prepared"] == seen["ruled"] == seen["decided"] == seen["aligned"] <= 200
    assert (
        seen["searched"] <= 2 * seen["prepared"]
    )  # For the holdout, and for all that is held out.

    for pair in published(folder, "*/zh-en/*").iter_rows(named=True):
        assert lines[pair["src_line"] - 1] == f"{pair['src']}\t{pair['tgt']}"
        assert pair["source"] == f"pairs.tsv:{pair['tgt_line']}"
    # The lines below an added or removed one have new numbers, so their files cannot be shared.
    for file in (folder / "corpus/v0002/data/zh-en").glob("train-*"):
        numbers = pl.read_parquet(file)["src_line"]
        is_same = numbers.max() <= at or (edit == "changed" and numbers.min() > at + 1)
        assert file.samefile(folder / "corpus/v0001/data/zh-en" / file.name) == is_same
    assert (folder / "corpus/v0002/sentence-splits.parquet").stat().st_nlink == 2
    assert (
        bitextile.explain(lines[-2].split("\t")[0], folder)
        .pairs[0]
        .source.endswith(f":{len(lines) - 1}")
    )


@pytest.mark.slow
def test_any_run_of_edits_gives_what_a_run_with_no_cache_gives(large, tmp_path):
    (folder, lines), draw = large, random.Random(2)
    for _ in range(5):
        tested = published(folder, "data/*/test-*").row(0, named=True)
        held = (folder / "held.en").read_text().splitlines()
        reworded = draw.choice([tested["tgt"], *held]).replace(" ", " very ", 1)
        lines.remove(f"{tested['src']}\t{tested['tgt']}")
        del lines[(at := draw.randrange(len(lines))) : at + draw.randrange(30)]
        new = [made_up(draw) for _ in range(draw.randrange(60))]
        new += [draw.choice(lines), f"{made_up(draw).split()[0]}\t{reworded}"]
        for line in new:
            lines.insert(draw.choice([at, len(lines)]), line)
        write(folder / "pairs.tsv", *lines)
        expected = without_cache(folder, tmp_path / "copy")
        assert bitextile.refresh(folder).manifest.checksums == expected
        assert reworded not in published(folder, "data/*/train-*")["tgt"]
    assert published(folder, "rejected/zh-en/*")["reasons"].list.contains("duplicate").any()
    assert bitextile.verify(latest(folder), folder).ok


@pytest.mark.slow
def test_the_size_of_shards_changes_no_pair(large, monkeypatch):
    folder, _ = large
    before = published(folder, "*/zh-en/*")
    set_shard_size(monkeypatch, 10_000)
    for name in ("corpus", "cache"):
        shutil.rmtree(folder / name)
    bitextile.refresh(folder)
    assert published(folder, "*/zh-en/*").equals(before)


@pytest.mark.slow
def test_pruning_spares_what_the_next_edit_needs(large, monkeypatch):
    folder, lines = large
    configure(folder, "rules.min_quality = 0.4")
    seen = rows_seen(monkeypatch)
    bitextile.refresh(folder)
    assert (seen["prepared"], seen["ruled"], seen["decided"]) == (0, 0, 1_000)
    bitextile.prune(folder, delete=True)
    write(folder / "pairs.tsv", *lines, made_up(random.Random(3)))
    bitextile.refresh(folder)
    assert 0 < seen["prepared"] == seen["ruled"] <= 200


@pytest.mark.slow
def test_an_aligner_serves_until_the_pairs_have_doubled(large):
    (folder, lines), draw = large, random.Random(4)
    aligners = []
    for count in (0, 900, 200):
        lines += [made_up(draw) for _ in range(count)]
        write(folder / "pairs.tsv", *lines)
        aligners.append(bitextile.refresh(folder).manifest.checksums["aligner-zh-en.parquet"])
    assert aligners[0] == aligners[1] != aligners[2]


@pytest.mark.slow
def test_a_rule_that_reads_line_numbers_sees_the_true_ones(large):
    folder, lines = large
    rule = 'def early(src, tgt, options): return pl.all_horizontal(pl.col("src_line", "tgt_line") == 900)'
    write(folder / "own.py", "import polars as pl", rule)
    configure(folder, 'rules.custom = ["own.py:early"]')
    for text in (lines, lines[1:]):
        write(folder / "pairs.tsv", *text)
        bitextile.refresh(folder)
        rejected = published(folder, "rejected/zh-en/*")
        assert rejected.filter(pl.col("reasons").list.contains("early"))["src"].item() in text[899]


def test_a_mined_pair_meets_the_rules_once(monkeypatch):
    ruled, apply = Counter(), RuleSet.apply_built_in
    monkeypatch.setattr(
        RuleSet,
        "apply_built_in",
        lambda rules, rows: ruled.update(rows.get_column("id", default=())) or apply(rules, rows),
    )
    mined = bitextile.mine(ANSWERS["zh"][:12], ANSWERS["en"][:12], ("zh", "en"))
    assert [ruled[id_] for id_ in mined["id"]] == [1] * 12
