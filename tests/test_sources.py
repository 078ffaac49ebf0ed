"""What a source declares: that it is trusted, a test set, a document, or to be converted."""

import polars as pl
from support import ANSWERS, configure, published, write

import bitextile

ROWS = [
    "死亡15人。\t51 people died.",
    "请写信到 li＠example.org 报名。\tWrite to li＠example.org to sign up.",
    "请拨打 +86 10 1234 5678。\tPlease call +86 10 1234 5678.",
    "Windows Update\tWindows Update",
    "门开着。\tThe door is open.",
    "门开着\tthe door is open",
    "门开着。\tThe door is open.",
]


def lines_kept(folder, *declared):
    write(folder / "own.tsv", *ROWS)
    configure(folder, "[[bitext]]", 'path = "own.tsv"', 'langs = ["zh", "en"]', *declared)
    bitextile.refresh(folder)
    own = published(folder).filter(pl.col("source").str.starts_with("own"))
    return sorted(int(source.split(":")[1]) for source in own["source"])


def test_trust_lifts_only_the_doubt_that_the_sides_translate_each_other(plain):
    assert lines_kept(plain, "trusted = true") == [1, 5]


def test_a_users_test_set_stays_whole_even_if_it_is_a_holdout_too(plain):
    configure(plain, "[[holdout]]", 'path = "own.tsv"', 'langs = ["zh", "en"]')
    assert lines_kept(plain, 'split = "test"') == [1, 2, 3, 4, 5, 6, 7]
    (plain / "own.tsv").unlink()
    write(plain / "more.zh", "另一句话。")
    configure(plain, "[[holdout]]", 'path = "more.zh"', 'lang = "zh"')
    tested = bitextile.pairs(plain, split="test")["source"]
    assert tested.str.starts_with("own").sum() == 7
    assert bitextile.verify(folder=plain).ok


def test_the_other_chinese_script_is_counted_and_converted_if_the_source_asks(plain, cli):
    write(plain / "own.tsv", "這個學生還沒有來。\tThis student has not come yet.")
    configure(plain, "[[bitext]]", 'path = "own.tsv"', 'langs = ["zh", "en"]')
    assert (
        "zh-en: Kept in the wrong Chinese script, Traditional or Simplified: 1."
        in cli("refresh")[1]
    )
    configure(plain, "convert_script = true")
    assert "zh-en: Repaired: script 1." in cli("refresh")[1]
    own = published(plain).filter(source="own.tsv:1")
    assert own["src", "repairs"].rows() == [("这个学生还没有来。", ["script"])]
    command = "filter", "own.tsv", "--langs", "zh", "en", "--rules-only", "-o", "kept.tsv"
    assert "Traditional or Simplified: 1." in cli(*command)[2]
    cli(*command, "--convert-script")
    assert (plain / "kept.tsv").read_text().startswith("这个学生")


def test_a_given_pair_has_a_document_only_if_its_source_says_so(plain):
    write(plain / "story.tsv", "天黑了。\tIt got dark.", "他回家了。\tHe went home.")
    configure(
        plain, "[[bitext]]", 'path = "story.tsv"', 'langs = ["zh", "en"]', 'documents = "files"'
    )
    bitextile.refresh(plain)
    placed = published(plain).drop_nulls("document").sort("position")
    assert placed["tgt", "document", "position"].rows() == [
        ("It got dark.", "story.tsv", 1),
        ("He went home.", "story.tsv", 2),
    ]
    assert published(plain)["position"].count() == 2


def test_mined_pairs_name_their_documents_and_their_place_there(tmp_path):
    write(tmp_path / "bitextile.toml", 'languages = ["zh", "en"]')
    for code, space in (("zh", ""), ("en", " ")):
        texts = ANSWERS[code].to_list()
        write(tmp_path / f"a.{code}", space.join(texts[:2]), "", *texts[2:6])
        write(tmp_path / f"b.{code}", *texts[6:12])
        configure(
            tmp_path, "[[text]]", f'path = "*.{code}"', f'lang = "{code}"', 'documents = "files"'
        )
    bitextile.refresh(tmp_path)
    assert published(tmp_path).sort("document", "position")[
        "src", "document", "position"
    ].rows() == [
        (ANSWERS["zh"][n], f"{name}.zh + {name}.en", n % 6 + 1)
        for n, name in enumerate("a" * 6 + "b" * 6)
    ]


def test_japanese_for_a_chinese_word_is_no_copy():
    pairs = pl.DataFrame({"src": ["图书馆", "图书馆"], "tgt": ["図書館", "图书馆"]})
    kept, rejected = bitextile.filter(pairs, ("zh", "ja"), rules_only=True)
    assert (kept["tgt"].to_list(), "copy" in rejected["reasons"][0]) == (["図書館"], True)
