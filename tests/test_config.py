import pytest
from support import write

import bitextile
from bitextile.workspace.inputs import matches
from bitextile.workspace.workspace import Workspace

TEXTS = '[[text]]\npath = "a.txt"\nlang = "zh"\n[[text]]\npath = "a.txt"\nlang = "bo"\n'
GOOD = f'languages = ["zh", "bo"]\n{TEXTS}'


@pytest.mark.parametrize(
    ("config", "message"),
    [
        (
            GOOD + 'license = "MIT"',
            "text number 2, license is not an option. Did you mean licence?",
        ),
        (GOOD + "[splits]\nshare = 5", "splits.share: Input should be less than or equal to 0.4"),
        (TEXTS, "languages is missing"),
        ('languages = ["zh", "bo"', "is not valid TOML"),
        (GOOD.replace('"bo"]', '"en"]'), "bo is not among its `languages`"),
        (GOOD.replace('"bo"]', '"bo", "cmn"]'), "zh and cmn are the same language"),
        (GOOD.replace("a.txt", "news/*.txt"), "No file matches news/*.txt"),
        (GOOD + '[[holdout]]\npath = "gone.zh"\nlang = "zh"', "No file matches gone.zh"),
        (GOOD + 'encoding = "utf-9"', "encoding: not an encoding"),
        (GOOD + '[plan]\nhubs = ["chinese"]', "'chinese' is not a language code"),
        (GOOD + "[rules.pair.zh-br]\nmax_repeats = 5", "rules.pair.zh-br is none of its"),
        (GOOD + '[language.bo]\nletters = "z-a"', "[z-a] is not a regular expression"),
        (GOOD + '[scoring]\nestimator = "."', "has no config.json"),
        ('languages = ["zh", "bo"]', "has nothing to make pairs from"),
    ],
)
def test_a_mistake_is_named_before_anything_starts(cli, tmp_path, config, message):
    write(tmp_path / "a.txt", "text")
    write(tmp_path / "bitextile.toml", config)
    status, _, errors = cli("refresh")
    assert status == 2
    assert message in errors
    assert {path.name for path in tmp_path.iterdir()} <= {".lock", "a.txt", "bitextile.toml"}


def test_a_folder_that_is_no_workspace_says_how_to_make_one(cli):
    status, _, errors = cli("versions")
    assert (status, "bitextile init" in errors) == (2, True)


def test_init_writes_a_valid_configuration_and_overwrites_nothing(tmp_path):
    bitextile.init(tmp_path)
    for code in ("zh", "bo"):
        write(tmp_path / "text" / code / "a.txt", "text")
    assert [direction.why for direction in bitextile.plan(tmp_path).directions] == ["hub zh"]
    with pytest.raises(bitextile.InputError, match="exists"):
        bitextile.init(tmp_path, example=True)


def test_shards_of_aligned_files_are_paired_by_name(tmp_path):
    for name in ("zh/part-2", "zh/part-10", "bo/part-10", "bo/part-2"):
        write(tmp_path / name)
    assert matches(tmp_path, ("zh/part-*", "bo/part-*")) == [
        ("zh/part-10", "bo/part-10"),
        ("zh/part-2", "bo/part-2"),
    ]
    (tmp_path / "bo/part-2").rename(tmp_path / "bo/part-3")
    with pytest.raises(bitextile.InputError, match="zh/part-2 has no partner"):
        matches(tmp_path, ("zh/part-*", "bo/part-*"))


def test_a_glob_skips_what_bitextile_wrote_and_a_name_may_hold_brackets(tmp_path):
    for name in ("a[1].md", "corpus/v0001/README.md"):
        write(tmp_path / name)
    assert matches(tmp_path, "**/*.md") == matches(tmp_path, "a[1].md") == [("a[1].md",)]
    assert len(matches(tmp_path, f"{tmp_path}/**/*.md")) == 1


def test_a_messy_folder_is_read_without_its_litter_and_with_each_files_own_encoding(tmp_path):
    for name in ("a.txt", "old.txt", "Thumbs.db", "~$port.docx", "__MACOSX/a.txt", ".DS_Store"):
        write(tmp_path / "in" / name)
    sources = '{ path = "in/**/*" }, { path = "in/old.txt", encoding = "gb18030", lang = "zh" }'
    write(tmp_path / "bitextile.toml", 'languages = ["zh", "en"]', f"text = [{sources}]")
    found = [(own.names[0], own.options.encoding) for own in Workspace(tmp_path).sources.roles]
    assert found == [("in/a.txt", "utf-8"), ("in/old.txt", "gb18030")]
