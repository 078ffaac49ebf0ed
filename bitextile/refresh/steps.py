"""The steps of a refresh before its split. Each takes and gives references into the cache."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from bitextile.engine.scores import explain_unrated, readable
from bitextile.engine.shards import Shards
from bitextile.refresh import human, read, road
from bitextile.refresh import mine as mining
from bitextile.refresh import search as searching
from bitextile.refresh.collection import Both, Collection
from bitextile.refresh.coverage import with_coverage
from bitextile.refresh.search import Searched
from bitextile.tasks.score.decide import overruled
from bitextile.tasks.split.held_out import HeldOut
from bitextile.text.languages import Language, LanguagePair
from bitextile.workspace.held_out import held_out
from bitextile.workspace.test_sets import explain_unlisted
from bitextile.workspace.workspace import Workspace

_EMBEDDED_AT_ONCE = 100_000

Texts = Mapping[Language, Shards]


def read_text(workspace: Workspace, lang: Language) -> Shards:
    """Read, clean, split, check and deduplicate one language's text."""
    return read.read_text(workspace.models, lang, workspace.texts[lang], workspace.languages)


def read_bitext(workspace: Workspace, langs: LanguagePair) -> list[Shards]:
    """Read and clean one language pair's given files."""
    return read.read_bitext(workspace.cache, langs, workspace.bitexts[langs])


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
    Collection(workspace.models, lang, sentences).embed(part, parts)
    return replace(sentences)  # A new object, which is how Prefect sees what waits for this.


def shard(workspace: Workspace, lang: Language, embedded: Sequence[Shards]) -> list[Shards]:
    """Divide a language's sentences for the search."""
    return searching.shards(Collection(workspace.models, lang, embedded[0]))


def search(workspace: Workspace, langs: LanguagePair, src: Shards, tgt: Shards) -> Searched:
    """Find the nearest neighbours between two shards."""
    return searching.search_pair(workspace.models, langs, (src, tgt))


def mine(
    workspace: Workspace, langs: LanguagePair, texts: Texts, searches: list[Searched]
) -> Shards:
    """Judge how likely each candidate is to be a translation."""
    return mining.mine(_both(workspace, langs, texts), searches)


def accept(
    workspace: Workspace, langs: LanguagePair, texts: Texts, mined: Mapping[LanguagePair, Shards]
) -> Shards:
    """Take the likely pairs, mined directly or through a hub."""
    legs = [(mined[leg], leg[1] in langs) for leg in workspace.hub_pairs[langs]]
    return mining.drafts(_both(workspace, langs, texts), mined.get(langs), legs)


def check(
    workspace: Workspace, langs: LanguagePair, given: list[Shards], mined: Shards | None
) -> Shards:
    """Give one language pair's pairs their scores and reasons."""
    models, judged = workspace.models, human.verdicts(workspace, langs)
    drafts = [*given, mined] if mined else [*given]
    drafts += [human.translations(workspace, langs)] if langs in workspace.annotated else []
    scorer = human.scorer(workspace, langs)
    explain_unrated(scorer, langs)
    ruled = (road.ruled(models, draft, langs) for draft in drafts)
    scored = pairs = sum((road.scored(models, own, langs, scorer) for own in ruled), Shards())
    if len(judged):
        inputs = scored.cache_key, judged["id", "good"].rows()
        pairs = models.cache.step(
            "judged", 2, inputs, lambda: (overruled(r, judged) for r in scored)
        )
    budget = models.settings.scoring.best_words
    checked = models.cache.step(
        "checked", 2, (pairs.cache_key, budget), lambda: road.selected(models, pairs, langs, scorer)
    )
    return checked if readable(langs) else with_coverage(models.cache, checked, langs)


def _both(workspace: Workspace, langs: LanguagePair, texts: Texts) -> Both:
    return Both(*(Collection(workspace.models, lang, texts[lang]) for lang in langs))
