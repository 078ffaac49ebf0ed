"""The bridge plan of a workspace: which language pairs are mined, directly or through a hub."""

from collections.abc import Sequence

from bitextile.tasks.mine.plan import PlanOptions, plan
from bitextile.text.languages import Language, LanguagePair, canonical


class BridgePlan:
    def __init__(self, with_text: Sequence[Language], options: PlanOptions) -> None:
        self.directions = plan([lang for lang in with_text if lang.encoded], options)
        """Every pair of the languages that can be mined. Those left out have no `why`."""
        self.mined = [direction.langs for direction in self.directions if direction.why]
        self.embedded = [x for x in with_text if any(x in langs for langs in self.mined)]
        named = {*map(canonical, options.hubs)} if options.through_hubs else set()
        hubs = [lang for lang in self.embedded if lang.tag in named]

        self.hub_pairs: dict[LanguagePair, list[LanguagePair]] = {}
        """Each language pair that gets mined pairs, with the two mined ones of each hub between."""
        for direction in self.directions:
            through = [
                (hub, lang) if with_text.index(hub) < with_text.index(lang) else (lang, hub)
                for hub in hubs
                if hub not in direction.langs
                for lang in direction.langs
            ]
            if through or direction.why:
                self.hub_pairs[direction.langs] = through
