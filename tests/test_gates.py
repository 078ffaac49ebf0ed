import pytest
from support import configure, latest, pair_lines, write

import bitextile
from bitextile import InputError


def test_a_corpus_that_shrinks_sharply_waits_to_be_accepted(plain, cli):
    write(plain / "memory/a.tsv", *pair_lines(0, 20))
    for _night in range(2):
        status, _, errors = cli("refresh")
        assert (status, latest(plain)) == (2, "v0001")
        assert "shrank from 90 pairs to 30" in errors
        assert "refresh --accept" in errors
    assert cli("refresh", "--accept")[0] == 0
    assert latest(plain) == "v0002"
    assert bitextile.versions(plain)[-1].accepted == ["The corpus shrank from 90 pairs to 30."]


def test_a_small_loss_passes(plain):
    write(plain / "memory/a.tsv", *pair_lines(0, 70))
    assert bitextile.refresh(plain).manifest.total.kept == 80


@pytest.mark.parametrize(
    ("harm", "finding"),
    [(lambda file: file.unlink(), "vanished"), (lambda file: file.write_text("\n \n"), "emptied")],
)
def test_a_lost_file_stops_the_run_however_small(plain, harm, finding):
    harm(plain / "memory/b.tsv")
    with pytest.raises(InputError, match=f"memory/b.tsv has {finding}"):
        bitextile.refresh(plain)
    assert latest(plain) == "v0001"
    assert bitextile.refresh(plain, accept=True).manifest.total.kept == 80
    write(plain / "memory/c.tsv", *pair_lines(85))
    assert bitextile.refresh(plain).manifest.version == "v0003"


def test_a_file_that_is_renamed_or_no_longer_asked_for_has_not_vanished(plain):
    (plain / "memory/b.tsv").rename(plain / "memory/c.tsv")
    assert bitextile.refresh(plain).published
    file = plain / "bitextile.toml"
    file.write_text(file.read_text().replace("*.tsv", "a.tsv"))
    assert bitextile.refresh(plain).manifest.total.kept == 80


def test_accepting_the_loss_of_a_file_that_gave_nothing_is_remembered(plain):
    write(plain / "held/a.zh", "这句话不在任何地方。")
    write(plain / "held/b.zh", "那句话也不在。")
    write(plain / "memory/a.tsv", *pair_lines(0, 79))
    configure(plain, "[[holdout]]", 'path = "held/*.zh"', 'lang = "zh"')
    bitextile.refresh(plain)
    (plain / "held/b.zh").unlink()
    with pytest.raises(InputError, match="vanished"):
        bitextile.refresh(plain)
    bitextile.refresh(plain, accept=True)
    assert not bitextile.refresh(plain).published


def test_a_rollback_holds_through_refreshes_until_it_is_released(plain, cli):
    write(plain / "memory/b.tsv", *pair_lines(81))
    bitextile.refresh(plain)
    assert cli("rollback", "1")[0] == 0
    write(plain / "memory/b.tsv", *pair_lines(82))
    assert "stays at v0001" in cli("refresh")[1]
    assert "stays at v0001" in cli("refresh")[1]
    assert (latest(plain), len(bitextile.pairs(plain, split=["train", "dev", "test"]))) == (
        "v0001",
        90,
    )
    cli("release")
    assert latest(plain) == "v0003"


def test_a_tag_names_one_version(plain, cli):
    write(plain / "memory/b.tsv", *pair_lines(81))
    bitextile.refresh(plain)
    assert cli("tag", "v0001", "paper")[0] == 0
    assert [cli("tag", "v0002", name)[0] for name in ("paper", "v7", "../x", "latest")] == [2] * 4
    assert cli("versions")[1].splitlines()[1].endswith("paper")
    assert bitextile.diff("paper", "latest", plain).old == "v0001"
    assert [cli("untag", "paper")[0], cli("rollback", "paper")[0]] == [0, 2]


def test_a_file_is_missed_even_if_the_refresh_that_added_it_published_nothing(plain):
    write(plain / "held/a.zh", "这句话不在任何地方。")
    configure(plain, "[[holdout]]", 'path = "held/[ab].zh"', 'lang = "zh"')
    write(plain / "held/b.zh", "那句话也不在。")
    assert not bitextile.refresh(plain).published
    (plain / "held/b.zh").unlink()
    with pytest.raises(InputError, match="vanished"):
        bitextile.refresh(plain)
