import json
import math

import polars as pl
import pytest
import torch
import transformers
from support import ANSWERS, configure, published, with_text_to_translate, write
from toy import DOES, TRAIN, WHAT

import bitextile
from bitextile.tasks import subwords
from bitextile.tasks.views import mixture
from bitextile.tasks.views.texts import Learned, changed
from bitextile.text import truecasing
from bitextile.text.hashing import hashed, hexadecimal
from bitextile.text.languages import language


@pytest.fixture(scope="module")
def toy_corpus(tmp_path_factory):
    """A large direction and a small one, which no model scores. The last pair is misaligned."""
    folder = tmp_path_factory.mktemp("toy-corpus")
    write(
        folder / "de.tsv",
        *map("\t".join, TRAIN[:810].rows()),
        "The cook sells one old boat.\tDie Frau malt ein neues Haus.",
    )
    write(folder / "zh.tsv", *map("\t".join, ANSWERS["en", "zh"].rows()))
    write(
        folder / "bitextile.toml",
        'languages = ["en", "de", "zh"]',
        "language.en.encoded = false",
        "splits.share = 0",
        'rules.off = ["language"]',  # The identifier takes some of the toy language for Norwegian.
    )
    configure(
        folder,
        'bitext = [{ path = "de.tsv", langs = ["en", "de"], trusted = true }, { path = "zh.tsv", langs = ["en", "zh"] }]',
    )
    bitextile.refresh(folder)
    return folder


@pytest.mark.parametrize(
    "view", ["mbart", "deltalm", "reconstruct", "mrasp", "cemat", "constraints"]
)
def test_no_view_holds_held_out_text(refreshed_example, cli, tmp_path, view):
    assert cli("export", "-C", refreshed_example, "--view", view, "-o", "out")[0] == 0
    rows = pl.read_ndjson(tmp_path / f"out/train.{view}.jsonl")
    held = published(refreshed_example).filter(pl.col("split") != "train")
    held = pl.concat(
        [
            held,
            published(refreshed_example, "rejected/*-*/*").filter(
                pl.col("reasons").list.contains("holdout")
            ),
        ]
    )
    texts = pl.concat([held["src"], held["tgt"]])
    ids = [*held["id"], *pl.select(hexadecimal(hashed(pl.lit(texts)))).to_series()]
    assert len(rows) > 300
    assert not rows["id"].is_in(ids).any()
    assert not (rows["input"] + rows["target"]).str.contains_any(texts.to_list()).any()
    assert json.loads((tmp_path / "out/export.json").read_text())["version"] == "v0001"


def test_monolingual_text_joins_a_view_once_and_keeps_its_licence(tmp_path):
    bitextile.refresh(with_text_to_translate(tmp_path))
    chinese = bitextile.pairs(tmp_path, view="mbart").filter(src_lang="zh")["target"]
    tested = published(tmp_path).filter(pl.col("split") != "train")["src"]
    assert sorted(chinese) == sorted(set(ANSWERS["zh"]) - {*tested, ANSWERS["zh"][60]})
    assert len(bitextile.pairs(tmp_path, view="mbart", licence="CC0-1.0")) == 39


def test_a_temperature_gives_each_direction_its_share_and_warms_up(toy_corpus, cli):
    def small(**options):
        rows = bitextile.pairs(toy_corpus, temperature=2, language_tags=True, **options)
        assert (rows["src"].str.extract(r"^<2(\w+)> ") == rows["tgt_lang"]).all()
        return (rows["tgt_lang"] == "zh").mean()

    assert [small(), small(warm_up=2), small(warm_up=2, epoch=1)] == pytest.approx(
        [1 / 4, 1 / 10, 1 / (1 + 9 ** (2 / 3))], abs=0.02
    )
    assert "25.0%" in cli("export", "-C", toy_corpus, "--temperature", 2, "-o", "mixed.tsv")[1]
    assert mixture.shares({"a": 0, "b": 5}, 5) == {"a": 0, "b": 1}


@pytest.mark.parametrize("kind", ["bpe", "unigram", "char", "byte-bpe", "wordpiece"])
def test_pieces_come_back_as_the_text(refreshed_example, tmp_path, kind):
    options = {"direction": "ko-bo", "vocabulary": kind, "separate_vocabularies": kind == "bpe"}
    result = bitextile.export(
        tmp_path, refreshed_example, text=["pieces", "jamo", "syllables"], **options
    )
    stored = published(refreshed_example, "data/bo-ko/train-*")
    for code, side in (("bo", "src"), ("ko", "tgt")):
        assert (tmp_path / f"train.ko-bo.{code}").read_text().splitlines() != stored[side].to_list()
        assert (
            bitextile.restore(tmp_path, tmp_path / f"train.ko-bo.{code}", code).to_list()
            == stored[side].to_list()
        )
    assert [row[0] for row in result.sections[0].table.rows] == ["ko", "bo"]
    assert len(list(tmp_path.glob("vocabulary*"))) == 1 + (kind == "bpe")


def test_a_vocabulary_learns_nothing_from_test_and_reports_what_it_lacks(plain):
    write(plain / "dev.tsv", "龘靐齉。\tJinx quiz.")
    configure(plain, "[[bitext]]", 'path = "dev.tsv"', 'langs = ["zh", "en"]', 'split = "dev"')
    bitextile.refresh(plain)
    (section,) = bitextile.export(plain / "out", plain, vocabulary="wordpiece").sections
    assert "龘" not in (plain / "out/vocabulary.json").read_text()
    assert section.table.rows[0][2:4] == [5.0, "60.00%"]
    with pytest.raises(bitextile.InputError, match="characters alone"):
        bitextile.export(plain / "out", plain, vocabulary="bpe", vocabulary_size=300)


def test_folding_truecasing_and_tokenising_are_undone(plain, cli):
    cli("export", "--text", "tokenize", "--text", "fold", "--text", "truecase", "-o", "out")
    stored = published(plain, "data/*/train-*")
    assert "，" not in (plain / "out/train.zh-en.zh").read_text()
    assert "\nthe " in (plain / "out/train.zh-en.en").read_text()
    for code, side in (("zh", "src"), ("en", "tgt")):
        assert (
            pl.Series(
                cli("restore", "out", f"out/train.zh-en.{code}", "--lang", code)[1].splitlines()
            )
            == stored[side]
        ).mean() > 0.95


def test_truecasing_lowers_only_words_that_are_lower_elsewhere():
    en, tr = language("en"), language("tr")
    lowered = truecasing.learn(
        [pl.Series(["We saw the sea in May.", "In May we may go to Lhasa."])], en
    )
    texts = pl.Series(["“The end”", "May came.", "Lhasa is high.", "iPhone sales", "12 men"])
    cased = truecasing.truecase(texts, lowered, en)
    assert cased.to_list() == ["“the end”", *texts[1:]]
    assert truecasing.recase(cased, en).equals(texts)
    texts = pl.Series(["Ilık su", "İyi gün"])
    cased = truecasing.truecase(texts, truecasing.learn([pl.Series(["Çok iyi ve ılık"])], tr), tr)
    assert (cased.to_list(), truecasing.recase(cased, tr).equals(texts)) == (
        ["ılık su", "iyi gün"],
        True,
    )


@pytest.mark.parametrize("view", ["fold", "tokenize"])
@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("mn-Mong", "ᠮᠣᠩᠭᠣᠯ\u202fᠤᠨ ᠬᠡᠯᠡ᠂ ᠪᠢᠴᠢᠭ᠃"),
        ("ug", "سىز، «كىتاب» ئوقۇمسىز؟"),
        ("th", "ฉันกินข้าว แล้วไปโรงเรียน"),
    ],
)
def test_a_languages_own_spacing_comes_back(view, code, text):
    there = changed(pl.Series([text]), language(code), [view], Learned())
    assert changed(there, language(code), [view], Learned(), reverse=True).item() == text


def test_wordpiece_is_the_same_each_time():
    assert len({subwords.learn([ANSWERS["en"]], 300, "wordpiece").model for _ in range(4)}) == 1


def test_a_view_keeps_out_a_holdout_that_is_newer_than_its_version(plain):
    held = published(plain, "data/*/train-*")["src"][0]
    write(plain / "held.zh", held)
    configure(plain, "[[holdout]]", 'path = "held.zh"', 'lang = "zh"')
    assert held not in bitextile.pairs(plain, view="mbart")["target"]


@pytest.mark.parametrize(
    ("method", "least"),
    [("statistical", 12), ("pmi", 12), ("cpe", 12), ("links", 11), ("procrustes", 4)],
)
def test_a_lexicon_finds_the_toy_languages_words(method, least, monkeypatch):
    monkeypatch.setattr("bitextile.models.word_vectors.SEEN_TOKENS", 100_000)
    found = dict(
        bitextile.lexicon(TRAIN[: 40 if method == "links" else 1000], ("en", "de"), method=method)[
            "src", "tgt"
        ].rows()
    )
    assert sum(found.get(word) == own.lower() for word, own in (DOES | WHAT).items()) >= least


def test_a_lexicon_comes_from_a_version_and_serves_a_view(toy_corpus, cli, tmp_path):
    assert cli("lexicon", "-C", toy_corpus, "--langs", "de", "en", "-o", "words.tsv")[0] == 0
    assert "\nhaus\thouse\t" in (tmp_path / "words.tsv").read_text()
    own = write(tmp_path / "own.tsv", "house\t房子")
    given, induced = (
        bitextile.pairs(toy_corpus, view="mrasp", direction="en-de", lexicon=file)["input"]
        for file in (own, None)
    )
    houses = TRAIN["src"][:810].str.contains("house").sum()
    assert given.str.contains("房子.", literal=True).sum() / houses == pytest.approx(0.3, abs=0.1)
    assert induced.str.contains("haus.", literal=True).sum() / houses == pytest.approx(0.3, abs=0.1)


@pytest.mark.parametrize("method", ["statistical", "attention", "masking"])
def test_words_are_aligned_without_the_encoder(method):
    model = None if method == "statistical" else "google-t5/t5-small"
    links = bitextile.align(
        TRAIN[: 12 if model else 300], ("en", "de"), method=method, model=model
    )["links"]
    assert sum([n, n] in own for own in links.head(12).to_list() for n in (1, 2, 4, 5)) >= 0.7 * 48


def test_a_language_that_the_encoder_cannot_read_gets_coverage(toy_corpus):
    coverage = published(toy_corpus, "data/en-de/*")["coverage"]
    assert coverage[:-1].min() > 0.6 > coverage[-1]


def test_evaluate_reports_the_share_of_required_terms(cli, tmp_path):
    write(tmp_path / "in", "One <sep> rotes Haus <sep> Boot", "Two", "Three <sep> Auto")
    write(tmp_path / "out", "Ein rotes Haus, ein Hausboot.", "Zwei", "Das Auto.")
    found = json.loads(cli("evaluate", "out", "out", "--lang", "de", "--terms", "in", "--json")[1])
    assert found["Terms"]["score"] == pytest.approx(200 / 3)


def test_ranks_and_workers_share_an_epoch_and_see_the_next(toy_corpus):
    def rows(loader):
        return [(row["id"], row["input"]) for row in loader]

    datasets = [
        bitextile.Dataset(toy_corpus, view="mbart", rank=rank, ranks=3) for rank in range(3)
    ]
    loaders = [
        torch.utils.data.DataLoader(own, None, num_workers=2, persistent_workers=True)
        for own in datasets
    ]
    for epoch in (0, 1):
        for own in datasets:
            own.set_epoch(epoch)
        shares = list(map(rows, loaders))
        whole = bitextile.pairs(toy_corpus, view="mbart", epoch=epoch)["id", "input"].rows()
        seen = [row for share in shares for row in share]
        assert (
            [len(share) for share in shares]
            == [len(whole) // 3] * 3
            == [len(own) for own in datasets]
        )
        assert (len(set(seen)), set(seen) <= set(whole)) == (len(seen), True)


def test_an_export_trains_in_seq2seqtrainer(toy_corpus, tmp_path):
    import datasets

    bitextile.export(tmp_path, toy_corpus, view="deltalm", direction="en-de", vocabulary="byte-bpe")
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_file=str(tmp_path / "vocabulary.json"), pad_token="<pad>"
    )
    rows = datasets.load_dataset(
        "json", data_files=str(tmp_path / "train.deltalm.jsonl"), cache_dir=str(tmp_path / "c")
    )["train"]
    rows = rows.map(
        lambda row: tokenizer(row["input"], text_target=row["target"]),
        remove_columns=rows.column_names,
    )
    torch.manual_seed(0)
    pad = tokenizer.pad_token_id
    config = transformers.T5Config(
        vocab_size=len(tokenizer),
        d_model=32,
        d_ff=64,
        d_kv=16,
        num_heads=2,
        num_layers=1,
        pad_token_id=pad,
        decoder_start_token_id=pad,
    )
    trainer = transformers.Seq2SeqTrainer(
        transformers.T5ForConditionalGeneration(config),
        transformers.Seq2SeqTrainingArguments(
            tmp_path / "run",
            max_steps=30,
            logging_steps=10,
            learning_rate=0.01,
            report_to=[],
            save_strategy="no",
            use_cpu=True,
        ),
        transformers.DataCollatorForSeq2Seq(tokenizer),
        rows,
    )
    trainer.train()
    losses = [entry["loss"] for entry in trainer.state.log_history if "loss" in entry]
    assert losses == sorted(losses, reverse=True)
    assert losses[-1] < math.log(len(tokenizer)) - 2
