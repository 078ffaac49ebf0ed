"""What a refresh would mine, and about how long it would take."""

from collections import Counter
from dataclasses import dataclass

from bitextile import formats
from bitextile.tasks.mine.plan import Direction
from bitextile.text.languages import UNDETERMINED, Language
from bitextile.workspace.workspace import Workspace

# From LaBSE on news text. Scripts that take more bytes also take more tokens.
_BYTES_PER_TOKEN = 5
_OPERATIONS_PER_TOKEN = 2e8
_OPERATIONS_PER_COMPARISON = 2e3


@dataclass(frozen=True)
class Plan:
    directions: list[Direction]
    """Every pair of the languages that can be mined. Those left out have no `why`."""
    bridged: int
    """How many of those left out get pairs through a hub."""
    lines: dict[Language, int]
    embedding_seconds: float
    search_seconds: float
    mixed: bool
    """Whether some of the lines are a guess, being from files of no declared language."""


def estimate(workspace: Workspace) -> Plan:
    """The directions of a workspace, and their cost on this machine with an empty cache."""
    workspace.check()
    lines, size = Counter[Language](), Counter[Language]()
    for file in dict.fromkeys(
        file for inputs in workspace.sources.texts.values() for file in inputs
    ):
        sharing = file.langs or workspace.languages  # A mixed file is taken to be evenly mixed.
        for rows in formats.read(file.paths, file.langs, file.options):
            for lang in sharing:
                lines[lang] += len(rows) // len(sharing)
                size[lang] += int(rows["text"].str.len_bytes().sum()) // len(sharing)

    from bitextile.models.linear import fastest_path, operations_per_second

    speed = operations_per_second(fastest_path())
    tokens = sum(size[lang] for lang in workspace.plan.embedded) / _BYTES_PER_TOKEN
    comparisons = sum(
        workspace.config.search.cost(lines[a], lines[b]) for a, b in workspace.plan.mined
    )
    return Plan(
        workspace.plan.directions,
        len(workspace.plan.hub_pairs) - len(workspace.plan.mined),
        {lang: lines[lang] for lang in workspace.languages if lang in workspace.sources.texts},
        tokens * _OPERATIONS_PER_TOKEN / speed,
        comparisons * _OPERATIONS_PER_COMPARISON / speed,
        UNDETERMINED in workspace.sources.texts,
    )
