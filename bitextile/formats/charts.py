"""Charts as SVG images that need no script, font or other file."""

from base64 import b64encode
from collections.abc import Iterator
from html import escape
from itertools import cycle

from bitextile.schemas.report import Bars, Chart, Histogram, Lines

_BLUE, _GREY, _RED = "#2f6fb5", "#a9b2bd", "#c0392b"
_SERIES = (_BLUE, "#d9822b", "#2e8b57", "#8e5bb5")
_TOP, _PLOT, _LEFT, _ROW = 44, 100, 16, 24


def image_url(chart: Chart) -> str:
    match chart:
        case Bars():
            width, height, marks = 640, _TOP + _ROW * len(chart.values), _bars(chart)
        case Histogram():
            width, height, marks = 300, _TOP + _PLOT + 26, _histogram(chart, 300)
        case Lines():
            width, height, marks = 640, _TOP + 2 * _PLOT + 30, _lines(chart, 640)
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        'font-family="sans-serif" font-size="12"><rect width="100%" height="100%" fill="#fff"/>'
        f'<g font-weight="bold">{_text(_LEFT, 20, chart.title)}</g>{"".join(marks)}</svg>'
    )
    return f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"


def _text(x: float, y: float, text: str, anchor: str = "start", colour: str = "#222") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="{colour}">{escape(text)}</text>'


def _box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<path d="M{x:.1f} {y:.1f}h{width:.1f}v{height:.1f}h{-width:.1f}z" fill="{colour}"/>'


def _bars(chart: Bars) -> Iterator[str]:
    for row, (label, value) in enumerate(chart.values.items()):
        y, length = _TOP - 10 + row * _ROW, 350 * value / max(1, *chart.values.values())
        yield _text(190, y + 13, label, "end")
        yield _box(200, y, length, 18, _BLUE)
        yield _text(206 + length, y + 13, f"{value:,}")


def _histogram(chart: Histogram, width: int) -> Iterator[str]:
    span, base = width - 2 * _LEFT, _TOP + _PLOT
    step, cut = span / len(chart.counts), 0.0
    if chart.threshold is not None:
        cut = span * (chart.threshold - chart.low) / (chart.high - chart.low)
    for index, count in enumerate(chart.counts):
        height = max(_PLOT * count / max(1, *chart.counts), 1.5 * bool(count))
        colour = _GREY if (index + 0.5) * step < cut else _BLUE
        yield _box(_LEFT + index * step, base - height, step - 1, height, colour)
    yield _box(_LEFT, base, span, 1, _GREY)
    yield _text(_LEFT, base + 16, f"{chart.low:.2g}")
    yield _text(width / 2, base + 16, f"{sum(chart.counts):,} in all", "middle", "#667")
    yield _text(_LEFT + span, base + 16, f"{chart.high:.2g}", "end")
    if chart.threshold is not None:
        yield _box(_LEFT + cut - 1, _TOP - 2, 1.5, _PLOT + 2, _RED)
        x = min(max(_LEFT + cut, 58), width - 58)
        yield _text(x, _TOP - 6, f"threshold {chart.threshold:.2g}", "middle", _RED)


def _lines(chart: Lines, width: int) -> Iterator[str]:
    values = [value for series in chart.series.values() for value in series]
    low, spread = min(values), max(max(values) - min(values), 1e-9)
    xs = [50 + n * (width - 200) / max(len(chart.labels) - 1, 1) for n in range(len(chart.labels))]
    for x, label in zip(xs, chart.labels, strict=True):
        yield _text(x, _TOP + 2 * _PLOT + 20, label, "middle")
    for row, ((name, series), colour) in enumerate(zip(chart.series.items(), cycle(_SERIES))):
        ys = [_TOP + 10 + (2 * _PLOT - 20) * (1 - (value - low) / spread) for value in series]
        points = " ".join(f"{x:.0f},{y:.0f}" for x, y in zip(xs, ys, strict=False))
        yield f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2"/>'
        yield _text(width - 110, _TOP + 16 * row, name, colour=colour)
        for x, y, value in zip(xs, ys, series, strict=False):
            yield f'<circle cx="{x:.0f}" cy="{y:.0f}" r="3" fill="{colour}"/>'
            yield _text(x, y - 8, f"{value:.1f}", "middle", colour)
