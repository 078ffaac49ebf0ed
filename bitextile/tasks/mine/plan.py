"""Which pairs of languages to mine: the bridge strategy of M2M-100 (Fan et al. 2021)."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from pydantic import Field

from bitextile.options import Options
from bitextile.text.languages import Language, LanguagePair, canonical


class PlanOptions(Options):
    hubs: tuple[str, ...] = ("en", "zh")
    """Languages that are mined with every other."""
    groups: dict[str, tuple[str, ...]] = {}
    """Groups of related languages. A language named here leaves its group in the table."""
    bridges: tuple[str, ...] | None = None
    """Languages that are mined with each other. By default, the table's."""
    all_pairs_up_to: int = Field(8, ge=0)
    """With this many languages or fewer, every pair is mined."""
    through_hubs: bool = True
    """Whether two translations of a hub's sentence are proposed as a pair."""


@dataclass(frozen=True)
class Direction:
    langs: LanguagePair
    why: str | None
    """Why it is mined, or None if the plan leaves it out."""


def plan(languages: Sequence[Language], options: PlanOptions) -> list[Direction]:
    """Every pair of the languages, in their order."""
    named = {canonical(code): name for name, codes in options.groups.items() for code in codes}
    group = {lang: named.get(lang.tag, lang.group) for lang in languages}
    hubs = {canonical(code) for code in options.hubs}
    bridges = _bridges(group, hubs, options)

    def why(a: Language, b: Language) -> str | None:
        if hub := next((lang for lang in (a, b) if lang.tag in hubs), None):
            return f"hub {hub}"
        if group[a] and group[a] == group[b]:
            return f"group {group[a]}"
        if a.tag in bridges and b.tag in bridges:
            return "bridges"
        return "small workspace" if len(languages) <= options.all_pairs_up_to else None

    return [Direction((a, b), why(a, b)) for a, b in combinations(languages, 2)]


def _bridges(group: dict[Language, str], hubs: set[str], options: PlanOptions) -> set[str]:
    if options.bridges is not None:
        return {canonical(code) for code in options.bridges}
    bridges = {lang.tag for lang in group if lang.bridge}
    # So that no group is cut off, the first language of one that has no bridge here stands in.
    linked = {name for lang, name in group.items() if lang.tag in bridges | hubs}
    for lang, name in group.items():
        if name not in linked or not name:
            linked.add(name)
            bridges.add(lang.tag)
    return bridges
