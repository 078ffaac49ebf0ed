"""The docs say what the code does."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from support import configure, start

from scripts import reference

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


def test_the_reference_pages_are_those_that_the_code_gives():
    for page, text in reference.pages():
        assert page.read_text("utf-8") == text, "Run: python -m scripts.reference"


def test_every_link_leads_to_a_file_and_a_heading():
    def anchors(page):
        headings = re.findall(r"(?m)^#+ (.*)", page.read_text("utf-8"))
        return {re.sub(r"[^\w -]", "", own).lower().replace(" ", "-") for own in headings}

    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name}: {path}"
            assert not anchor or anchor in anchors(target), f"{page.name}: {path}#{anchor}"


@pytest.mark.parametrize("guide", ["scheduled", "engineer", "annotator"])
def test_the_commands_of_each_guide_run(guide, refreshed_example, cli, monkeypatch):
    text = (ROOT / f"docs/guides/{guide}.md").read_text("utf-8")
    for kind, block in re.findall(r"(?s)```(\w+)\n(.*?)```", text):
        if kind == "toml":
            configure(Path(), block)
            continue
        for program, *arguments in map(shlex.split, block.splitlines()):
            if program == "cd":
                monkeypatch.chdir(*arguments)
                shutil.copytree(
                    refreshed_example / "cache", "cache"
                )  # It saves the encoder's time.
            elif arguments == ["serve"]:
                with start("serve", "--port", "0") as served:
                    said = [served.stdout.readline() for _ in range(3)]
                    served.terminate()
                assert said[2] == "Scheduled: refresh at 0 2 * * * (Asia/Shanghai)\n"
            else:
                status, out, errors = cli(*arguments)
                assert (program, status) == ("bitextile", 0), errors
                assert not re.search("holds that|nothing left|: 0 pairs added", out + errors)
