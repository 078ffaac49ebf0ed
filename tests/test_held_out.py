"""A held-out sentence reaches nothing that can be trained on, and stays out until it is lifted."""

import json
import os
import random
import shutil
from collections import Counter

import polars as pl
import pytest
from support import ANSWERS, configure, log_of, pair_lines, published, write

import bitextile
from benchmarks.disguises import DISGUISES
from bitextile.backtranslation.context import Context
from bitextile.corpus.pool import Pool
from bitextile.workspace.workspace import Workspace

ZH, EN, KO = (ANSWERS[code].to_list() for code in ("zh", "en", "ko"))
VIEWS = ("mbart", "deltalm", "reconstruct", "mrasp", "cemat", "constraints")
EVERY_SPLIT = ["train", "dev", "test"]


def hold_out(folder, *lines, name="held.zh", lang="zh"):
    write(folder / name, *lines)
    configure(folder, "[[holdout]]", f'path = "{name}"', f'lang = "{lang}"')


def three_languages(folder, *configuration):
    """Chinese with English in one file, and the same English with Korean in another."""
    write(folder / "zh-en.tsv", *pair_lines())
    write(folder / "en-ko.tsv", *map("\t".join, zip(EN, KO, strict=True)))
    write(
        folder / "bitextile.toml",
        'languages = ["zh", "en", "ko"]',
        "language.en.encoded = false",
        "gates.max_shrink = 1",
        *configuration,
    )
    for a, b in (("zh", "en"), ("en", "ko")):
        configure(folder, "[[bitext]]", f'path = "{a}-{b}.tsv"', f'langs = ["{a}", "{b}"]')
    return folder


def exported(folder, **options):
    rows = bitextile.pairs(folder, split=EVERY_SPLIT, **options)
    return {*rows["src"], *rows["tgt"]}


@pytest.mark.slow
def test_a_late_holdout_is_in_no_export_of_any_version_and_fails_verify(cli, tmp_path):
    folder = three_languages(tmp_path)
    bitextile.refresh(folder)
    numbers = [ZH.index(published(folder, f"data/zh-en/{s}-*")["src"][0]) for s in ("train", "dev")]
    gone = {texts[n] for n in numbers for texts in (ZH, EN, KO)}
    everything = exported(folder)
    hold_out(folder, *(ZH[n] for n in numbers))
    assert exported(folder) == everything - gone
    assert "Leaving out 4 of the pairs of v0001" in cli("export", "-o", "out")[2]
    assert EN[numbers[0]] not in (folder / "out/train.en-ko.en").read_text()
    status, out, _ = cli("verify")
    assert (
        status,
        "en-ko/train-00000.parquet shares sentences with the holdout held.zh in 1 " in out,
    ) == (1, True)
    bitextile.refresh(folder)
    assert bitextile.verify("v0002", folder).ok
    cli("rollback", "v0001")
    assert exported(folder) == exported(folder, version="v0002") == everything - gone
    assert {problem.version for problem in bitextile.verify(folder=folder).problems} == {"v0001"}


def test_a_late_test_set_is_in_no_training_export(plain):
    src, tgt = published(plain, "data/*/train-*")["src", "tgt"].row(0)
    write(plain / "own.tsv", f"{src}\tAnother way of saying it.")
    configure(plain, "[[bitext]]", 'path = "own.tsv"', 'langs = ["zh", "en"]', 'split = "test"')
    assert tgt not in bitextile.pairs(plain)["tgt"]
    assert not bitextile.verify(folder=plain).ok


def test_a_holdout_outlasts_its_file_and_its_link_until_it_is_lifted(cli, tmp_path):
    folder = three_languages(tmp_path)
    hold_out(folder, ZH[3], ZH[4])
    bitextile.refresh(folder)
    assert "still listed" in cli("lift", "held.zh")[2]
    write(folder / "held.zh", ZH[3])
    write(folder / "zh-en.tsv", *pair_lines(4))
    shutil.rmtree(folder / "cache")
    assert (
        "no longer lists stay held out: 1. To release them, run: bitextile lift held.zh"
        in cli("refresh")[2]
    )
    bitextile.prune(folder, keep=1, delete=True)
    assert exported(folder).isdisjoint([ZH[4], EN[3], EN[4], KO[3], KO[4]])
    assert bitextile.explain(EN[3], folder).holdouts == ["held.zh"]
    assert "It remembers held.zh" in cli("lift", "other.zh")[2]
    assert cli("lift", "held.zh")[1].startswith("Released 1 sentence of held.zh")
    assert bitextile.refresh(folder).published
    assert exported(folder) & {ZH[4], EN[3], EN[4], KO[3], KO[4]} == {ZH[4], EN[4], KO[4]}


def test_a_holdout_finds_its_translation_in_a_source_that_goes_as_it_comes(tmp_path):
    folder = three_languages(tmp_path)
    bitextile.refresh(folder)
    write(folder / "zh-en.tsv", *pair_lines(1))
    hold_out(folder, ZH[0])
    bitextile.refresh(folder)
    assert KO[0] not in exported(folder)


def test_a_mistaken_holdout_that_a_gate_stops_is_not_remembered(plain):
    before = (plain / "bitextile.toml").read_text()
    hold_out(plain, *ZH[:60])
    with pytest.raises(bitextile.InputError, match="shrank"):
        bitextile.refresh(plain)
    (plain / "bitextile.toml").write_text(before)
    assert not bitextile.refresh(plain).published


def test_a_holdout_that_cannot_be_read_stops_an_export_unless_it_is_remembered(plain, cli):
    configure(plain, "[[holdout]]", 'path = "held.zh"', 'lang = "zh"')
    assert "No file matches held.zh" in cli("export", "-o", "out")[2]
    assert cli("verify")[0] == 1
    write(plain / "held.zh", ZH[0])
    bitextile.refresh(plain)
    for gone in ("held.zh", "memory/a.tsv", "memory/b.tsv"):
        (plain / gone).unlink()
    assert set(ZH) - exported(plain, version="v0001") == {ZH[0]}
    (plain / ".holdouts.parquet").write_bytes(b"PAR1")
    assert ".holdouts.parquet is damaged" in cli("export", "-o", "out")[2]


@pytest.mark.parametrize("line", ["doc-7\t{}", '<seg id="7">{}</seg>'])
def test_a_holdout_with_ids_or_segments_protects_its_sentences(plain, line):
    hold_out(plain, line.format("你好。"), line.format(ZH[5]))
    assert set(ZH) - exported(plain) == {ZH[5]}


def test_the_other_half_of_two_joined_lines_stays_free(tmp_path):
    folder = three_languages(tmp_path)
    write(folder / "zh-en.tsv", f"{ZH[0]}{ZH[1]}\t{EN[0]} {EN[1]}", *pair_lines(1))
    hold_out(folder, ZH[0])
    bitextile.refresh(folder)
    assert {*ZH, *KO} - exported(folder) == {ZH[0], KO[0]}


def test_a_line_of_short_sentences_is_in_no_view(plain):
    write(plain / "news.zh", "下雨了。快进来。坐下吧。", "天晴了。")
    configure(plain, "[[text]]", 'path = "news.zh"', 'lang = "zh"')
    hold_out(plain, "下雨了。快进来。坐下吧。")
    targets = "".join(bitextile.pairs(plain, view="mbart")["target"])
    assert [text in targets for text in ("下雨了", "快进来", "坐下吧", "天晴了")] == [
        False,
        False,
        False,
        True,
    ]


def test_a_test_set_that_shares_boilerplate_pulls_nothing_into_test(tmp_path):
    folder = three_languages(tmp_path)
    footer = " Subscribe to our newsletter for more stories."
    write(
        folder / "en-ko.tsv",
        *(f"{en}{footer}\t{ko}" for en, ko in zip(EN[1:], KO[1:], strict=True)),
    )
    configure(folder, "trusted = true")
    write(folder / "own.tsv", f"{ZH[0]}\t{EN[0]}{footer}")
    configure(folder, "[[bitext]]", 'path = "own.tsv"', 'langs = ["zh", "en"]', 'split = "test"')
    bitextile.refresh(folder)
    assert Counter(published(folder, "data/en-ko/*")["split"]) == {"train": 87, "dev": 2}
    assert bitextile.verify(folder=folder).ok


def test_pairs_that_nearly_repeat_each_other_are_not_parted_and_not_lost(tmp_path):
    folder = three_languages(tmp_path, "splits.share = 0.1")
    twins = [f"{zh[:-1]}吧。\t{en[:-1]} now." for zh, en in zip(ZH[:30], EN, strict=False)]
    write(folder / "zh-en.tsv", *pair_lines(), *twins)
    bitextile.refresh(folder)
    splits = dict(published(folder, "data/zh-en/*")["tgt", "split"].rows())
    assert len(splits) == 120
    assert [splits[en] for en in EN[:30]] == [splits[f"{en[:-1]} now."] for en in EN[:30]]
    assert min(Counter(splits.values()).values()) >= 9
    tested = published(folder, "data/zh-en/test-*").filter(~pl.col("tgt").str.ends_with("now."))
    src, tgt = tested["src", "tgt"].row(-1)
    write(folder / "zh-en.tsv", *pair_lines(), *twins, f"据说{src}\tApparently {tgt}")
    bitextile.refresh(folder)
    assert published(folder, "rejected/zh-en/*")["reasons"].to_list() == [["leak"]]
    assert bitextile.verify(folder=folder).ok


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_no_disguise_reaches_anything_that_can_be_trained_on(tmp_path, seed):
    """Each disguised sentence is marked by its line, in pairs and in monolingual text."""
    draw, codes = random.Random(seed), ("zh", "ko", "bo", "en")
    numbers = draw.sample([n for n, text in enumerate(EN[:60]) if len(text) > 45], 8)
    free = [n for n in range(len(EN)) if n not in numbers]
    write(
        tmp_path / "bitextile.toml",
        f"languages = {json.dumps([*codes, 'de'])}",
        "gates.max_shrink = 1",
    )
    disguised = set()
    for code in codes:
        texts = ANSWERS[code].to_list()
        made = (
            d(texts[n], code, [texts[n] for n in free[:20]], draw)
            for n in numbers
            for d in DISGUISES
        )
        own = [*filter(None, made), f"“{texts[numbers[0]]}”"]
        disguised |= {f"{code}.tsv:{line}" for line in range(1, len(own) + 1)}
        pairs = [*own, *(texts[n] for n in free[20:50])]
        write(
            tmp_path / f"{code}.tsv",
            *(f"{text}\tDas ist Satz {code} {n}." for n, text in enumerate(pairs)),
        )
        write(tmp_path / f"{code}.txt", *own, *(texts[n] for n in free[50:]))
        configure(
            tmp_path,
            f"[language.{code}]",
            "encoded = false",
            "[[text]]",
            f'path = "{code}.txt"',
            f'lang = "{code}"',
        )
        configure(
            tmp_path,
            "[[bitext]]",
            f'path = "{code}.tsv"',
            f'langs = ["{code}", "de"]',
            "trusted = true",
        )
    bitextile.refresh(tmp_path)
    assert len(disguised & set(bitextile.pairs(tmp_path)["source"])) > 100
    for code in codes:
        hold_out(tmp_path, *ANSWERS[code][numbers], name=f"held.{code}", lang=code)
    innocent = {text for code in codes for text in ANSWERS[code][free]}
    for _ in ("before a refresh has seen the holdouts", "and after"):
        kept = bitextile.pairs(tmp_path, split=EVERY_SPLIT)
        assert set(kept["src"]) == {text for code in codes for text in ANSWERS[code][free[20:50]]}
        pool = Pool.of(Workspace(tmp_path))
        for langs in pool.workspace.pairs:
            targets = set(Context.of(pool.workspace).targets(langs[::-1]))
            assert len(targets) > 20
            assert all(any(text in whole for whole in innocent) for text in targets)
        bitextile.refresh(tmp_path)
    assert bitextile.verify("v0002", tmp_path).ok
    allowed = {
        *kept["id"],
        *(
            i
            for lang in pool.workspace.sources.texts
            for rows in pool.lines(lang, pl.Series(dtype=pl.UInt64))
            for i in rows["id"]
        ),
    }
    for view in VIEWS:
        rows = bitextile.pairs(tmp_path, view=view, version="v0001")
        assert len(rows) > 100
        assert set(rows["id"]) <= allowed
    bitextile.select(tmp_path, directions=[f"{code}-de" for code in codes], words=99_999)
    shown = {
        text
        for row in log_of(tmp_path, "select src, before, after from items")
        for text in row
        if text
    }
    assert len(shown) > 100
    assert all(any(text in whole for whole in innocent) for text in shown)


def test_questions_and_views_work_on_a_read_only_workspace(plain, monkeypatch):
    write(plain / "news.zh", "天晴了。")
    configure(plain, "[[text]]", 'path = "news.zh"', 'lang = "zh"')
    hold_out(plain, ZH[0])
    shutil.rmtree(plain / "cache/index")
    # Permissions do not bind root, so the system is made to answer as it would to anyone else.
    access = os.access
    monkeypatch.setattr(
        os,
        "access",
        lambda path, mode: (
            access(path, mode) and not (mode & os.W_OK and str(path).startswith(str(plain)))
        ),
    )
    before = sorted(plain.rglob("*"))
    assert bitextile.explain(ZH[1], plain).pairs[0].source == "memory/a.tsv:2"
    targets = bitextile.pairs(plain, view="mbart")["target"]
    assert ("天晴了。" in targets, ZH[0] in targets) == (True, False)
    assert sorted(plain.rglob("*")) == before


def test_a_held_out_line_that_the_splitter_cuts_is_in_no_view(plain):
    line = "今天的渡轮不会开航，风暴还没有完全过去，请大家改天再来。"
    write(plain / "news.zh", line.replace("，", "。"), "天晴了。风也停了。")
    configure(plain, "[[text]]", 'path = "news.zh"', 'lang = "zh"')
    hold_out(plain, line)
    targets = "".join(bitextile.pairs(plain, view="mbart")["target"])
    assert ("渡轮" in targets, "风暴" in targets, "风也停了" in targets) == (False, False, True)


def test_an_escaped_holdout_protects_its_plain_text(plain):
    text = next(text for text in EN if "'" in text)
    hold_out(
        plain, text.replace("'", " &apos;").replace(" ", " &quot; "), name="held.en", lang="en"
    )
    assert set(EN) - exported(plain) == {text}


def test_a_new_holdout_finds_its_translation_in_an_older_version(tmp_path):
    folder = three_languages(tmp_path)
    bitextile.refresh(folder)
    write(folder / "zh-en.tsv", *pair_lines(1))
    bitextile.refresh(folder)
    hold_out(folder, ZH[0])
    assert set(KO) - exported(folder) == {KO[0]}


def test_wrong_translations_go_with_their_source_if_doubted_and_else_when_lifted(plain, cli):
    held = ["山上有73座房子。", "河边的老柳树今年又长出了新的枝条。"]
    write(plain / "memory/c.tsv", f"{held[0]}\t{EN[0]}", f"{held[1]}\t{EN[1]}")
    hold_out(plain, *held)
    bitextile.refresh(plain)
    assert set(EN) - exported(plain) == {EN[0], EN[1]}
    (plain / "memory/c.tsv").unlink()
    bitextile.refresh(plain, accept=True)
    assert set(EN) - exported(plain) == {EN[1]}  # The first pair's numbers conflicted.
    assert cli("lift", "held.zh", "--translations")[1].startswith("Forgot 1 translation of held.zh")
    bitextile.refresh(plain)
    assert set(EN) <= exported(plain)


def test_a_version_is_not_blamed_for_what_a_later_one_draws(tmp_path):
    folder = three_languages(tmp_path, "splits.share = 0.2")
    write(folder / "en-ko.tsv", f"{EN[0]}\t{KO[0]}")
    bitextile.refresh(folder)
    first = exported(folder)
    write(
        folder / "zh-en.tsv", *(f"据说{zh}\tApparently {en}" for zh, en in zip(ZH, EN, strict=True))
    )
    bitextile.refresh(folder)
    assert len(published(folder, "data/zh-en/test-*")) > 5
    assert bitextile.verify(folder=folder).ok
    assert exported(folder, version="v0001") == first
