"""A whole miniature loop. The encoder is told that it cannot read one side, so no model scores."""

import json
import shutil
import sys

import polars as pl
import pytest
from support import configure, published, write
from toy import DEV, TEST, TRAIN

import bitextile
from bitextile.backtranslation import training
from bitextile.engine.scores import Scorer

# Three in four real pairs use a formal verb, and the dev set and the German text never do. Longer
# training cannot teach a model to prefer the everyday verbs. Only back-translations can.
FORMAL = {
    " sieht": " erblickt",
    " kauft": " erwirbt",
    " malt": " streicht",
    " findet": " entdeckt",
    " verkauft": " veräußert",
    " wäscht": " reinigt",
}
REAL = pl.concat([TRAIN[:40], TRAIN[40:160].with_columns(pl.col("tgt").str.replace_many(FORMAL))])
ENGLISH, GERMAN = TRAIN[160:450]["src"], TRAIN[450:750]["tgt"]
CONFIG = """languages = ["en", "de"]
language.en.encoded = false
text = [{ path = "text.en", lang = "en" }, { path = "text.de", lang = "de", licence = "CC0-1.0" }]
bitext = [{ path = "real.tsv", langs = ["en", "de"] }, { path = "dev.tsv", langs = ["en", "de"], split = "dev" }]
holdout = [{ path = "held.de", lang = "de" }]
[backtranslate]
max_rounds = 2
training = { epochs = 4, average = 2, batch_tokens = 120 }"""


def workspace(folder):
    write(folder / "bitextile.toml", CONFIG)
    for name, pairs in (("real", REAL), ("dev", DEV)):
        write(folder / f"{name}.tsv", *map("\t".join, pairs.rows()))
    write(folder / "text.en", *ENGLISH)
    write(folder / "text.de", *GERMAN, REAL["tgt"][0], DEV["tgt"][0].upper(), TEST["tgt"][0])
    write(folder / "held.de", TEST["tgt"][0])
    return folder


@pytest.fixture(scope="module")
def looped(tmp_path_factory):
    """Stopped in the middle of its first round, and resumed."""
    folder, trained, train = workspace(tmp_path_factory.mktemp("loop")), [], training.train

    def stopping(*arguments):
        trained.append(f"{arguments[2].parent.name} {arguments[2].name}")
        if len(trained) == 4:
            raise OSError("stopped")
        return train(*arguments)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(training, "train", stopping)
        with pytest.raises(OSError, match="stopped"):
            bitextile.backtranslate(folder)
        assert [manifest.version for manifest in bitextile.versions(folder)] == ["v0001"]
        result = bitextile.backtranslate(folder)
    return folder, result.loops[0], trained


@pytest.fixture
def copy(looped, tmp_path):
    return shutil.copytree(looped[0], tmp_path / "copy")


def test_the_loop_learns_and_resumes_where_it_stopped(looped):
    folder, loop, trained = looped
    assert trained[:5] == [
        "round-0 en-de",
        "round-0 de-en",
        "round-1 en-de",
        "round-1 de-en",
        "round-1 de-en",
    ]
    best = loop.rounds[loop.best("en-de")]["en-de"]
    assert best.chrf > 95
    assert best.chrf > loop.rounds[0]["en-de"].chrf + 10
    found = bitextile.translate(folder / best.model, TEST["src"])["text"]
    assert bitextile.evaluate(found, TEST["tgt"], "de")["BLEU"].score > 70


def test_only_free_real_text_is_a_target_and_only_the_best_round_is_published(looped):
    folder, loop, _ = looped
    rows, best = published(folder, "synthetic/en-de/*"), loop.best("en-de")
    assert len(rows) > 250
    assert set(rows["tgt"]) <= set(GERMAN)
    assert rows["origin", "licence", "src_lang"].unique().rows() == [("synthetic", "CC0-1.0", "en")]
    line = GERMAN.index_of(rows["tgt"][0]) + 1
    assert (
        rows["source"][0]
        == f"rounds/0001-en-de/round-{best - 1}/de-en, for round {best} + text.de:{line}"
    )
    assert set(published(folder, "synthetic/de-en/*")["tgt"]) <= set(ENGLISH)
    assert published(folder).equals(published(folder, version="v0001"))
    assert bitextile.verify(folder=folder).ok


def test_with_nothing_new_no_model_is_trained_again(copy, cli, monkeypatch):
    monkeypatch.setattr(training, "train", lambda *arguments: pytest.fail("it trained"))
    status, out, _ = cli("backtranslate", "-C", copy)
    assert (status, "Baseline" in out, "Nothing changed" in out) == (0, True, True)


def test_an_export_mixes_them_in_only_when_asked_and_only_as_sources(looped):
    folder = looped[0]
    assert set(bitextile.pairs(folder)["origin"]) == {"given"}
    mixed = bitextile.pairs(
        folder, direction="de-en", synthetic=0.5, tag="<BT>", split=["train", "dev"]
    )
    real, made = len(published(folder, "data/*/train-*")), mixed.filter(origin="synthetic")
    assert (len(made), len(mixed)) == (round(real / 2), real + round(real / 2) + len(DEV))
    assert (mixed["src"].str.starts_with("<BT> ") == (mixed["origin"] == "synthetic")).all()
    assert set(made["tgt"]) <= set(ENGLISH)


def test_back_translations_go_when_their_text_is_withdrawn_held_out_or_translated(copy):
    gone, held, translated = published(copy, "synthetic/en-de/*")["tgt"][:3]
    write(copy / "text.de", *(text for text in GERMAN if text != gone))
    write(copy / "held.de", held)
    with (copy / "real.tsv").open("a") as file:
        file.write("\t".join(TRAIN.filter(tgt=translated).row(0)) + "\n")
    bitextile.refresh(copy)
    assert {gone, held, translated}.isdisjoint(published(copy, "synthetic/*/*")["tgt"])
    reasons = dict(published(copy, "rejected/en-de/synthetic-*")["tgt", "reasons"].rows())
    assert (gone in reasons, "holdout" in reasons[held], "translated" in reasons[translated]) == (
        False,
        True,
        True,
    )


def test_gates_count_real_pairs_only(copy):
    shutil.rmtree(copy / "rounds")
    assert bitextile.refresh(copy).manifest.synthetic == {}


@pytest.mark.slow
def test_an_outside_translators_faults_are_rejected_and_noise_spares_the_target(tmp_path):
    folder = workspace(tmp_path)
    faults = dict(
        zip(
            GERMAN,
            [
                "",
                GERMAN[1],
                "The <unk> sees one red car.",
                "The man " + "sees one " * 6,
                DEV["src"][0],
            ],
            strict=False,
        )
    )
    table = {
        de: en.replace(".", " in the old town by the sea.") for en, de in TRAIN.rows()
    } | faults
    write(folder / "table.json", json.dumps(table))
    program = "import json, sys; t = json.load(open('table.json')); [print(t[line[:-1]]) for line in sys.stdin]"
    write(
        folder / "bitextile.toml",
        CONFIG.replace("max_rounds = 2", "max_rounds = 1").replace("epochs = 4", "epochs = 1"),
    )
    configure(
        folder,
        'noise = "output"',
        f"translators.de-en = {json.dumps([sys.executable, '-c', program])}",
    )
    bitextile.backtranslate(folder)
    reasons = dict(published(folder, "rejected/en-de/synthetic-*")["tgt", "reasons"].rows())
    for text, reason in zip(
        faults, ("empty", "copy", "unknown_token", "repetition", "leak"), strict=True
    ):
        assert reason in reasons[text]
    rows = published(folder, "synthetic/en-de/*")
    assert set(rows["tgt"]) <= set(GERMAN)
    assert 0.15 < (rows["src"] != rows["tgt"].replace(table)).mean() < 0.5


def test_a_round_trip_rejects_what_does_not_come_back(copy):
    from bitextile.backtranslation import rounds
    from bitextile.backtranslation.context import Context
    from bitextile.workspace.workspace import Workspace

    first = TRAIN.filter(tgt=GERMAN[0])["src"].item()
    configure(
        copy, "min_round_trip = 99", f"translators.de-en = {json.dumps(['sed', f's/.*/{first}/'])}"
    )
    space = Workspace(copy)
    loop = space.rounds.loops()[0]
    loop = loop.model_copy(update={"name": "0002-en-de", "rounds": loop.rounds[-1:]})
    rows = pl.read_parquet(rounds.translate(Context.of(space), tuple(space.languages), loop))
    assert rows.filter(~pl.col("round_trip"))["tgt"].to_list() == [GERMAN[0]]


def test_a_workspace_with_no_free_text_says_so(plain, cli):
    status, _, errors = cli("backtranslate")
    assert (status, "it has no text to translate" in errors) == (2, True)


@pytest.mark.parametrize(
    ("pretrain", "backtranslator"), [("multilingual", "mask-predict"), ("cemat", "qe-reward")]
)
@pytest.mark.slow
def test_the_loop_starts_from_one_pretrained_model_and_translates_with_a_refined_one(
    tmp_path, monkeypatch, pretrain, backtranslator
):
    folder = workspace(tmp_path)
    quick = CONFIG.replace("max_rounds = 2", "max_rounds = 1\nmax_ratio = 0.1")
    write(folder / "bitextile.toml", quick.replace("epochs = 4", "steps = 2, bleu_share = 1"))
    write(folder / "dev.tsv", *map("\t".join, DEV[:3].rows()))
    configure(folder, f'pretrain = "{pretrain}"', f'backtranslator = "{backtranslator}"')
    if backtranslator == "qe-reward":
        with pytest.raises(bitextile.InputError, match="does not know en-de"):
            bitextile.backtranslate(folder)
        monkeypatch.setattr(Scorer, "judge", lambda *given: None)
    bitextile.backtranslate(folder)
    (parent,) = (folder / "rounds/pretrained").glob("[!.]*")
    for model in (loop := folder / "rounds/0001-en-de").glob("round-0/[!.]*"):
        assert (model / "vocab.json").read_bytes() == (parent / "vocab.json").read_bytes()
    (name,) = pl.read_parquet(loop / "round-1/en-de.parquet")["model"].unique()
    assert name == f"rounds/0001-en-de/round-0/de-en.{backtranslator}"
    assert json.loads((folder / name / "training.json").read_text())["objective"] == backtranslator
