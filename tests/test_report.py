import polars as pl
from support import published, write

import bitextile
from bitextile.tasks.split import vocabulary
from bitextile.text.languages import language


def unseen_rates(test, train, lang):
    words = vocabulary.words_by_domain(test, lang)
    unseen = words["word"].unique()
    for texts in train:
        unseen = vocabulary.lacking(unseen, texts, lang)
    return vocabulary.shares(words, unseen)


def test_unseen_words_are_counted_in_each_languages_own_units():
    test = pl.DataFrame({"domain": ["a", "b"], "text": ["The cat saw the category.", "Dogs!"]})
    train = [pl.Series(["the concatenation"]), pl.Series(["I saw dogs."])]
    assert unseen_rates(test, train, language("en")) == {"a": 2 / 5, "b": 0}
    test = pl.DataFrame({"domain": ["a"], "text": ["བོད་སྐད་ཡིན།"]})
    assert unseen_rates(test, [pl.Series(["སྐད། བོད་པ།"])], language("bo")) == {"a": 1 / 3}


def test_the_summary_agrees_with_the_files(example):
    write(
        example / "memory/zh-en.tsv", *(example / "memory/zh-en.tsv").read_text().splitlines()[1:]
    )
    sections = {section.title: section for section in bitextile.refresh(example).summary}
    kept, rejected = published(example), published(example, "rejected/*-*/*")
    funnel = list(sections["Funnel"].charts[-1].values.values())
    assert (funnel[0], funnel[-1]) == (len(kept) + len(rejected), len(kept))
    assert funnel == sorted(funnel, reverse=True)
    assert sections["Change"].table.rows == [("zh-en", "removed", "input", 1)]
    (quality,) = [chart for chart in sections["Scores"].charts if chart.title == "zh-en quality"]
    low = rejected.filter(pl.col("reasons").list.contains("low_quality"))
    assert (quality.threshold, sum(quality.counts[:10])) == (0.5, len(low))
    assert sections["Bridge plan"].table.rows[2] == [
        "ko",
        "",
        "",
        f"{len(kept.filter(src_lang='ko'))} (hub en)",
    ]
