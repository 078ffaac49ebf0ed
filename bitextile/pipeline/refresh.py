"""The steps of a refresh up to its checked pairs. Each takes and gives references into the cache."""

from bitextile.pipeline import checking, mining, reading
from bitextile.pipeline.workspace import Workspace
from bitextile.storage.cache import Shards
from bitextile.text.languages import Language, LanguagePair


def read_text(workspace: Workspace, lang: Language) -> Shards:
    """Read, clean, split and deduplicate one language's text."""
    return reading.read_text(workspace.tools, lang, workspace.texts[lang], workspace.languages)


def read_bitext(workspace: Workspace, langs: LanguagePair) -> list[Shards]:
    """Read and clean one language pair's given files."""
    return [
        reading.read_bitext(workspace.tools.cache, langs, found)
        for found in workspace.bitexts[langs]
    ]


def read_holdouts(workspace: Workspace) -> list[Shards]:
    """Read the sentences that must never reach training."""
    return [reading.read_holdout(workspace.tools.cache, found) for found in workspace.holdouts]


def embed(workspace: Workspace, lang: Language, sentences: Shards) -> Shards:
    """Encode the sentences that have no vector yet."""
    mining.embed_sentences(workspace.tools.vectors, lang, sentences)
    return sentences


def mine(workspace: Workspace, langs: LanguagePair, src: Shards, tgt: Shards) -> Shards:
    """Find the translations between two languages' sentences."""
    return mining.mine_pairs(workspace.tools, langs, (src, tgt))


def check(
    workspace: Workspace, langs: LanguagePair, given: list[Shards], mined: Shards | None
) -> Shards:
    """Give one language pair's pairs their reasons."""
    tools = workspace.tools
    drafts = [*given, mined] if mined else given
    ruled = [checking.ruled(tools, draft, langs) for draft in drafts]
    pairs = sum((checking.scored(tools, shards, langs) for shards in ruled), Shards())
    inputs = pairs.key, tools.settings.scoring.best_words
    return tools.cache.step("checked", 1, inputs, lambda: checking.selected(tools, pairs, langs))
