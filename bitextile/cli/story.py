"""What `explain` prints: the story of a sentence, in words."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from bitextile.api.reports import first_pairs

if TYPE_CHECKING:
    from bitextile.corpus.explain import Pair, Story
    from bitextile.corpus.unpaired import Candidate, Sentence


def paragraphs(story: "Story") -> Iterator[str]:
    yield from map(_sentence, story.sentences)
    for file in story.holdouts:
        yield f"The holdout {file} has it, nearly has it or translates it, so it is never trained on."
    listed = first_pairs(story)
    yield from (_pair(pair, story.latest) for pair in listed)
    if len(story.pairs) > len(listed):
        yield f"More pairs hold it. These are the first {len(listed)}."
    if not (story.pairs or story.sentences or story.holdouts):
        read = "version, and no source that the last refresh read," if story.traced else "version"
        yield f"No {read} holds that. Give a whole sentence: case and punctuation do not matter."
    if not (story.traced or story.pairs):
        yield "The cache has no record of sentences that are in no pair. Run: bitextile refresh"


def _sentence(sentence: "Sentence") -> str:
    fate = (
        f"Rejected before mining: {', '.join(sentence.reasons)}."
        if sentence.reasons
        else "It passed the rules."
    )
    lines = [f"Sentence at {sentence.source}. {fate}", f"  {sentence.lang}  {sentence.text}"]
    return "\n".join([*lines, *map(_candidate, sentence.candidates)])


def _candidate(best: "Candidate") -> str:
    verdict = "Not mined: one of the two is closer to another sentence"
    if best.probability is not None:
        likely = best.probability >= best.threshold
        against = _against("probability", best.probability, best.threshold)
        verdict = f"{'Likely' if likely else 'Not mined'}: {against}"
    return (
        f"  Best candidate in {best.lang}, at {best.source}: {best.text}\n"
        f"    {verdict}, similarity {best.similarity:.2f}"
    )


def _pair(pair: "Pair", latest: str | None) -> str:
    reasons = ", ".join(pair.reasons)
    fate = f"Rejected in {pair.version}: {reasons}."
    if pair.split:
        fate = f"In {pair.split}" + (f", flagged {reasons}." if reasons else ".")
    if pair.versions:
        where = "in" if pair.split else "from another row, or earlier, in"
        fate += f" Published {where} {', '.join(pair.versions)}."
        fate += f" Not in the latest, {latest}." * (latest not in pair.versions)
    scores = ", ".join(_against(name, s.value, s.threshold) for name, s in pair.scores.items())
    return (
        f"Pair {pair.id}, {pair.origin}, from {pair.source}\n"
        f"  {pair.src_lang}  {pair.src}\n  {pair.tgt_lang}  {pair.tgt}\n  {fate}\n"
        f"  {scores or 'It was not scored.'}"
    )


def _against(name: str, value: float, threshold: float | None) -> str:
    if threshold is None:
        return f"{name} {value:.2f}"
    return f"{name} {value:.2f} ({'below' if value < threshold else 'meets'} {threshold:.2f})"
