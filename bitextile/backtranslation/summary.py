"""A loop's rounds, as the dashboard and the terminal show them."""

from bitextile.backtranslation.rounds import round_name
from bitextile.schemas.report import Lines, Section, Table
from bitextile.storage.rounds import Loop


def section(loop: Loop) -> Section:
    names, directions = [round_name(n) for n in range(len(loop.rounds))], list(loop.rounds[0])
    rows = [
        (direction, name, own.synthetic, own.chrf, own.bleu, own.model)
        for direction in directions
        for name, own in zip(names, (results[direction] for results in loop.rounds), strict=True)
    ]
    series = {way: [results[way].chrf for results in loop.rounds] for way in directions}
    return Section(
        f"Rounds of {'-'.join(loop.langs)}",
        " ".join(
            [
                f"Scored on the dev set of {loop.version}.",
                *(_verdict(loop, way) for way in directions),
            ]
        ).strip(),
        [Lines("chrF on dev", names, series)],
        Table(("Direction", "Round", "Synthetic pairs", "chrF", "BLEU", "Model"), rows),
    )


def _verdict(loop: Loop, direction: str) -> str:
    if (best := loop.best(direction)) is None:
        return f"{direction} has no back-translations." if loop.finished else ""
    gain = loop.rounds[best][direction].chrf - loop.rounds[0][direction].chrf
    side = "above" if gain > 0 else "short of"
    return f"{direction} is best in round {best}, {abs(gain):.1f} chrF {side} its baseline."
