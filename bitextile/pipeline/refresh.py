"""The steps of a refresh up to its checked pairs. Each takes and gives references into the cache."""

from bitextile.pipeline import checking, mining, reading
from bitextile.pipeline.workspace import Workspace
from bitextile.storage.cache import Shards
from bitextile.text.languages import Language, LanguagePair


def read_text(workspace: Workspace, lang: Language) -> Shards:
    """Read, clean, split and deduplicate one language's text."""
    return reading.read_text(workspace.cache, lang, workspace.texts[lang])


def read_bitext(workspace: Workspace, langs: LanguagePair) -> list[Shards]:
    """Read and clean one language pair's given files."""
    return [
        reading.read_bitext(workspace.cache, langs, found) for found in workspace.bitexts[langs]
    ]


def read_holdouts(workspace: Workspace) -> list[Shards]:
    """Read the sentences that must never reach training."""
    return [reading.read_holdout(workspace.cache, found) for found in workspace.holdouts]


def embed(workspace: Workspace, lang: Language, sentences: Shards) -> Shards:
    """Encode the sentences that have no vector yet."""
    mining.embed_sentences(workspace.vectors, lang, sentences)
    return sentences


def mine(workspace: Workspace, langs: LanguagePair, src: Shards, tgt: Shards) -> Shards:
    """Find the translations between two languages' sentences."""
    cache, options = workspace.cache, workspace.config.mining
    return mining.mine_pairs(cache, workspace.vectors, langs, (src, tgt), options)


def check(
    workspace: Workspace, langs: LanguagePair, given: list[Shards], mined: Shards | None
) -> Shards:
    """Give one language pair's pairs their reasons."""
    cache, options = workspace.cache, workspace.config.rules
    drafts = [*given, mined] if mined else given
    pairs = sum((checking.ruled(cache, d.key, d, langs, options) for d in drafts), Shards())
    return cache.step("checked", 1, pairs.key, lambda: checking.deduplicated(pairs))
