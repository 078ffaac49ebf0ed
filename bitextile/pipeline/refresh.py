"""The steps of a refresh before its split. Each takes and gives references into the cache."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from bitextile.pipeline import checking, mining, reading, searching
from bitextile.pipeline.annotation import human
from bitextile.pipeline.collection import Both, Collection
from bitextile.pipeline.coverage import with_coverage
from bitextile.pipeline.held_out.published import held_out
from bitextile.pipeline.held_out.test_sets import explain_unlisted
from bitextile.pipeline.scoring import explain_unrated, readable
from bitextile.pipeline.searching import Searched
from bitextile.pipeline.workspace import Workspace
from bitextile.storage.cache import Shards
from bitextile.tasks.score.decide import overruled
from bitextile.tasks.split.held_out import HeldOut
from bitextile.text.languages import Language, LanguagePair

_EMBEDDED_AT_ONCE = 100_000

Texts = Mapping[Language, Shards]


def read_text(workspace: Workspace, lang: Language) -> Shards:
    """Read, clean, split, check and deduplicate one language's text."""
    return reading.read_text(workspace.tools, lang, workspace.texts[lang], workspace.languages)


def read_bitext(workspace: Workspace, langs: LanguagePair) -> list[Shards]:
    """Read and clean one language pair's given files."""
    return reading.read_bitext(workspace.cache, langs, workspace.bitexts[langs])


def read_holdouts(workspace: Workspace) -> HeldOut:
    """Gather the sentences that must never reach training."""
    explain_unlisted(workspace)
    return held_out(workspace)


def embedding_parts(sentences: Shards) -> list[tuple[Shards, int, int]]:
    """The arguments of `embed`, for each of the parts that workers can share."""
    parts = sentences.count() // _EMBEDDED_AT_ONCE + 1
    return [(sentences, part, parts) for part in range(parts)]


def embed(workspace: Workspace, lang: Language, sentences: Shards, part: int, parts: int) -> Shards:
    """Encode the sentences that have no vector yet."""
    Collection(workspace.tools, lang, sentences).embed(part, parts)
    return replace(sentences)  # A new object, which is how Prefect sees what waits for this.


def shard(workspace: Workspace, lang: Language, embedded: Sequence[Shards]) -> list[Shards]:
    """Divide a language's sentences for the search."""
    return searching.shards(Collection(workspace.tools, lang, embedded[0]))


def search(workspace: Workspace, langs: LanguagePair, src: Shards, tgt: Shards) -> Searched:
    """Find the nearest neighbours between two shards."""
    return searching.search_pair(workspace.tools, langs, (src, tgt))


def mine(
    workspace: Workspace, langs: LanguagePair, texts: Texts, searches: list[Searched]
) -> Shards:
    """Judge how likely each candidate is to be a translation."""
    return mining.mine(_both(workspace, langs, texts), searches)


def accept(
    workspace: Workspace, langs: LanguagePair, texts: Texts, mined: Mapping[LanguagePair, Shards]
) -> Shards:
    """Take the likely pairs, mined directly or through a hub."""
    legs = [(mined[leg], leg[1] in langs) for leg in workspace.legs[langs]]
    return mining.drafts(_both(workspace, langs, texts), mined.get(langs), legs)


def check(
    workspace: Workspace, langs: LanguagePair, given: list[Shards], mined: Shards | None
) -> Shards:
    """Give one language pair's pairs their scores and reasons."""
    tools, judged = workspace.tools, human.verdicts(workspace, langs)
    drafts = [*given, mined] if mined else [*given]
    drafts += [human.translations(workspace, langs)] if langs in workspace.annotated else []
    scorer = human.scorer(workspace, langs)
    explain_unrated(scorer, langs)
    ruled = (checking.ruled(tools, draft, langs) for draft in drafts)
    scored = pairs = sum((checking.scored(tools, own, langs, scorer) for own in ruled), Shards())
    if len(judged):
        inputs = scored.key, judged["id", "good"].rows()
        pairs = tools.cache.step(
            "judged", 2, inputs, lambda: (overruled(r, judged) for r in scored)
        )
    budget = tools.settings.scoring.best_words
    checked = tools.cache.step(
        "checked", 2, (pairs.key, budget), lambda: checking.selected(tools, pairs, langs, scorer)
    )
    return checked if readable(langs) else with_coverage(tools.cache, checked, langs)


def _both(workspace: Workspace, langs: LanguagePair, texts: Texts) -> Both:
    return Both(*(Collection(workspace.tools, lang, texts[lang]) for lang in langs))
