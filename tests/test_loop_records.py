"""A loop that an earlier release recorded must be recognised, or its models would be trained again."""

import shutil
from pathlib import Path

from bitextile.backtranslation import rounds
from bitextile.backtranslation.context import Context
from bitextile.workspace.workspace import Workspace


def test_a_finished_loop_of_an_earlier_release_is_not_begun_again(tmp_path):
    workspace = Workspace(shutil.copytree(Path(__file__).parent / "stored/0.3.0", tmp_path / "old"))
    loop = rounds.begin(Context.of(workspace), workspace.direction(["zh", "en"]))
    assert (loop.name, loop.finished) == ("0001-zh-en", True)
