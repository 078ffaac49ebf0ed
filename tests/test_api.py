"""The Python API: its examples run, and its types say what the options are. Samples are model-written."""

import doctest
import inspect
import re
import shutil
import subprocess
import sys
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Literal, Union, get_args, get_origin, get_type_hints

import polars as pl
import pytest
from pydantic import BaseModel
from support import ANSWERS, configure, write
from toy import DEV, TRAIN

import bitextile
from bitextile.api import options
from bitextile.corpus.export.options import ExportOptions
from bitextile.formats.rows import ReadOptions
from bitextile.models.translate import Decoding
from bitextile.tasks.select.choose import Choice
from bitextile.training.estimation import EstimationOptions
from bitextile.training.presets import TrainingOptions
from bitextile.workspace.config import Settings
from bitextile.workspace.select_options import SelectOptions
from bitextile.workspace.workspace import Workspace

MANUAL = Path(__file__).parents[1] / "docs/python.md"
PUBLIC = [name for name in bitextile.__all__ if name != "InputError"]
PAIRS = pl.DataFrame({"src": ["下雨了。", "死亡15人。"], "tgt": ["It rains.", "51 died."]})


def tsv(path, rows):
    return write(Path(path), *("\t".join(map(str, row)) for row in rows))


def write_files():
    """The small files that the examples name."""
    zh, en = ANSWERS["zh"], ANSWERS["en"]
    write(Path("news.zh"), *(f"{text}吗" for text in zh))
    write(Path("news.wuu"), *(f"侬晓得{text}伐" for text in zh))
    tsv("train.tsv", TRAIN[:200].rows())
    tsv("dev.tsv", DEV[:5].rows())
    tsv("verdicts.tsv", [(zh[n], en[n + n % 2], "bad" if n % 2 else "good") for n in range(20)])
    rated = [(TRAIN["src"][n], TRAIN["tgt"][n + n % 2], 1 - n % 2) for n in range(10)]
    tsv("ratings.tsv", rated)


def make_bert(folder):
    from transformers import BertConfig, BertModel, BertTokenizer

    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    BertTokenizer(vocab={word: n for n, word in enumerate(vocabulary)}).save_pretrained(folder)
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    BertModel(BertConfig(vocab_size=5, intermediate_size=8, **sizes)).save_pretrained(folder)


def make_team(folder):
    """A workspace in which Dolma has translated one of her two sentences."""
    write(folder / "bitextile.toml", 'languages = ["zh", "en"]')
    log = Workspace(folder).log
    items = [
        {"src": text, "words": words, "why": "", "source": "news.zh"}
        for text, words in (("下雨了。", 3), ("今天天气很好。", 6))
    ]
    with log.writing() as writer:
        writer.add_batch(
            {"kind": "translate", "src_lang": "zh", "tgt_lang": "en", "method": ""}, items
        )
    bitextile.assign(1, "Dolma", folder)
    bitextile.link("Dolma", folder)
    answer = {"request": "1", "item": "b1-1", "action": "translate", "text": "It rains."}
    with log.writing() as writer:
        writer.add("events", answer | {"annotator": "Dolma", "note": "", "unchanged": False})


def make_toy_workspace(folder):
    tsv(folder / "train.tsv", TRAIN[:40].rows())
    tsv(folder / "dev.tsv", DEV[:3].rows())
    write(folder / "text.de", *TRAIN[40:45]["tgt"])
    write(folder / "bitextile.toml", 'languages = ["en", "de"]', "language.en.encoded = false")
    configure(
        folder,
        'text = [{ path = "text.de", lang = "de" }]',
        "bitext = [",
        '  { path = "train.tsv", langs = ["en", "de"] },',
        '  { path = "dev.tsv", langs = ["en", "de"], split = "dev" },',
        "]",
        "backtranslate = { max_rounds = 1, training = { steps = 2 } }",
    )


@pytest.fixture
def examples_of(request, tmp_path, monkeypatch):
    """Parse a public name's examples, in a folder that has only the models and workspaces they name."""
    fixture = request.getfixturevalue
    folders = {
        "work": lambda to: shutil.copytree(fixture("refreshed_example"), to),
        "model": lambda to: shutil.copytree(fixture("toy_model"), to),
        "my-bert": make_bert,
        "team": make_team,
        "en-de": make_toy_workspace,
    }

    def parse(name):
        text = inspect.getdoc(getattr(bitextile, name))
        names = {"bitextile": bitextile, "pl": pl, "Path": Path}
        test = doctest.DocTestParser().get_doctest(text, names, name, None, None)
        for folder, make in folders.items():
            if any(f'"{folder}"' in example.source for example in test.examples):
                make(tmp_path / folder)
        monkeypatch.chdir(tmp_path)
        write_files()
        return test

    return parse


def run(test):
    report = []
    result = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS).run(
        test, out=report.append
    )
    assert result.attempted
    assert not result.failed, "".join(report)


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in PUBLIC if name != "serve"])
def test_the_example_of_each_name_runs(name, examples_of):
    run(examples_of(name))


@pytest.mark.slow
def test_the_example_of_serve_runs_until_it_is_stopped(examples_of):
    (example,) = examples_of("serve").examples
    command = [sys.executable, "-u", "-c", f"import bitextile\n{example.source}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            said = process.stdout.readline()
        finally:
            process.terminate()
    assert doctest.OutputChecker().check_output(example.want, said, doctest.ELLIPSIS)
    assert process.returncode == 0


def test_the_manual_runs_and_lists_every_name(refreshed_example, tmp_path, monkeypatch):
    shutil.copytree(refreshed_example / "cache", tmp_path / "work/cache")  # It saves encoding.
    monkeypatch.chdir(tmp_path)
    text = MANUAL.read_text("utf-8")
    run(doctest.DocTestParser().get_doctest(text, {}, MANUAL.name, str(MANUAL), 0))
    listed = re.findall(r"`(\w+)`", text.partition("## All the functions")[2])
    assert sorted(listed) == sorted(PUBLIC)


@pytest.mark.parametrize("name", PUBLIC)
def test_each_name_is_defined_in_the_api_and_explains_its_typed_arguments(name):
    function = getattr(bitextile, name)
    assert function.__module__.startswith("bitextile.api.")
    prose = function.__doc__.partition(">>>")[0]
    for parameter in inspect.signature(function).parameters.values():
        assert not re.search(r"\bAny\b|_empty", str(parameter.annotation))
        if parameter.kind is not parameter.VAR_KEYWORD:
            assert re.search(rf"`{parameter.name}`|\b{parameter.name}[\w, ]*:", prose), parameter


def test_every_command_has_a_function():
    from bitextile.cli import app, batches

    commands = [*app.registered_commands, *batches.app.registered_commands]
    assert {command.callback.__name__ for command in commands} <= set(PUBLIC)


def plain_types(annotation):
    """The kinds of value that an annotation allows: a choice is a string, and a table a mapping."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Literal:
        return {type(value) for value in arguments}
    if origin in (Union, UnionType):
        return set().union(*map(plain_types, arguments)) - {NoneType}
    if origin is Annotated:
        return plain_types(arguments[0])
    if origin is None:
        return {"mapping" if issubclass(annotation, BaseModel) else annotation}
    if origin.__name__ in ("dict", "Mapping"):
        return {"mapping"}
    return {("sequence", kind) for kind in plain_types(arguments[0])}


@pytest.mark.parametrize(
    ("keywords", "models"),
    [
        (options.ReadKeywords, [ReadOptions]),
        (options.Keywords, [ReadOptions, Settings]),
        (options.TrainingKeywords, [ReadOptions, Settings, TrainingOptions]),
        (options.DecodingKeywords, [ReadOptions, Settings, Decoding]),
        (options.PickKeywords, [ReadOptions, Settings, Choice]),
        (options.SelectKeywords, [SelectOptions]),
        (options.ExportKeywords, [ExportOptions]),
    ],
)
def test_the_typed_keywords_are_the_options_that_are_validated(keywords, models):
    hints = get_type_hints(keywords)
    if Settings in models:
        del hints["config"]
    if keywords is options.PickKeywords:
        hints["words"] = get_type_hints(bitextile.pick)["words"]
    fields = {name: field for model in models for name, field in model.model_fields.items()}
    assert hints.keys() == fields.keys()
    for name, field in fields.items():
        assert plain_types(field.annotation) <= plain_types(hints[name]), name
    assert not keywords.__required_keys__


def test_train_qe_takes_every_option_of_its_trainer():
    parameters = inspect.signature(bitextile.train_qe).parameters
    assert EstimationOptions.model_fields.keys() <= parameters.keys()


@pytest.mark.parametrize(
    "call",
    [
        lambda **typo: bitextile.filter(PAIRS, ("zh", "en"), **typo),
        lambda **typo: bitextile.identify(["a"], **typo),
        lambda **typo: bitextile.train(PAIRS, ("zh", "en"), dev=PAIRS, output="m", **typo),
        lambda **typo: bitextile.translate("m", ["a"], **typo),
        lambda **typo: bitextile.pick(["a"], "en", words=1, **typo),
        lambda **typo: bitextile.train_qe(PAIRS, ("zh", "en"), output="m", **typo),
        lambda **typo: bitextile.select(**typo),
        lambda **typo: bitextile.pairs(**typo),
    ],
)
def test_a_misspelt_option_is_an_input_error(call, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "bitextile.toml", 'languages = ["zh", "en"]')
    with pytest.raises(bitextile.InputError, match="encodng is not an option"):
        call(encodng="utf-8")


def test_keywords_override_a_config_file_key_by_key(tmp_path):
    config = write(tmp_path / "options.toml", 'rules.off = ["numbers"]', 'languages = ["a", "b"]')

    def kept(**rules):
        return len(
            bitextile.filter(PAIRS, ("zh", "en"), rules_only=True, config=config, rules=rules).kept
        )

    assert (kept(), kept(max_length_ratio=9), kept(off=[])) == (2, 2, 1)


def test_a_path_starts_from_where_it_was_written(tmp_path, monkeypatch):
    from bitextile.api.job import job

    monkeypatch.chdir(tmp_path)
    config = write(tmp_path / "elsewhere/options.toml", 'scoring.calibration = "c.json"')
    write(tmp_path / "c.json")
    for keywords, expected in (
        ({}, "elsewhere/c.json"),
        ({"calibration": "c.json"}, "c.json"),
        ({"calibration": {"zh-en": Path("c.json")}}, "c.json"),
    ):
        with job({"config": config, "scoring": keywords}) as work:
            (name,) = work.models.settings.scoring.calibrations.values()
            assert work.models.root / name == tmp_path / expected


def test_an_output_never_replaces_an_input_and_rejected_needs_one(tmp_path):
    file = tsv(tmp_path / "in.tsv", PAIRS.rows())
    with pytest.raises(bitextile.InputError, match="would be overwritten"):
        bitextile.filter(str(file), ("zh", "en"), output=tmp_path / "out.tsv", rejected=file)
    with pytest.raises(bitextile.InputError, match="Name a file for that too"):
        bitextile.filter(file, ("zh", "en"), rejected=tmp_path / "rest.tsv")
    assert list(tmp_path.iterdir()) == [file]


def test_lines_are_numbered_across_the_batches_of_a_stream(monkeypatch):
    monkeypatch.setattr("bitextile.api.translation._BATCH_LINES", 2)
    echo = [sys.executable, "-c", "import sys; sys.stdout.write(sys.stdin.read())"]
    batches = [rows["line", "text"].rows() for rows in bitextile.translate.stream(echo, [*"abc"])]
    assert [rows for rows in batches if rows] == [[(1, "a"), (2, "b")], [(3, "c")]]
    assert bitextile.translate(echo, []).shape == (0, 5)


def test_the_calls_on_a_workspace_import_nothing_heavy():
    script = (
        "import sys, bitextile; bitextile.refresh, bitextile.pointers, bitextile.select, "
        "bitextile.export; import bitextile.refresh.publish; "
        "assert callable(bitextile.refresh); print(*sys.modules)"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert {"torch", "prefect", "scipy.sparse", "scipy.special"}.isdisjoint(done.stdout.split())
