"""A loop's rounds, as the dashboard and the terminal show them."""

from bitextile.schemas.report import Lines, Section, Table
from bitextile.storage.rounds import Loop


def section(loop: Loop) -> Section:
    names = [round_name(number) for number in range(len(loop.rounds))]
    by_direction = {d: [results[d] for results in loop.rounds] for d in loop.rounds[0]}
    rows = [
        (direction, name, result.synthetic, result.chrf, result.bleu, result.model)
        for direction, results in by_direction.items()
        for name, result in zip(names, results, strict=True)
    ]
    chrf = {d: [result.chrf for result in results] for d, results in by_direction.items()}
    verdicts = " ".join(_verdict(loop, direction) for direction in by_direction)
    return Section(
        f"Rounds of {'-'.join(loop.langs)}",
        f"Scored on the dev set of {loop.version}. {verdicts}".strip(),
        [Lines("chrF on dev", names, chrf)],
        Table(("Direction", "Round", "Synthetic pairs", "chrF", "BLEU", "Model"), rows),
    )


def round_name(number: int) -> str:
    return f"Round {number}" if number else "Baseline"


def _verdict(loop: Loop, direction: str) -> str:
    if (best := loop.best(direction)) is None:
        return f"{direction} has no back-translations." if loop.finished else ""
    gain = loop.rounds[best][direction].chrf - loop.rounds[0][direction].chrf
    side = "above" if gain > 0 else "short of"
    return f"{direction} is best in round {best}, {abs(gain):.1f} chrF {side} its baseline."
