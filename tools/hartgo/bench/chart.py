"""The main figures as a chart of dots on a logarithmic scale."""

from __future__ import annotations

import math
from collections.abc import Iterator

from ..host import ROOT
from .guest import Figures
from .peers import PEERS
from .table import show

CHART = ROOT / "docs/figures.svg"
WIDTH, LEFT, RIGHT, TOP, ROW_HEIGHT = 760, 170, 40, 76, 34
POWERS = range(1, 6)  # of ten, along the axis
LOWEST, HIGHEST = 5, 150000
SERIES = {"own": "hartgo", "rtos": "Fastest RTOS", "go": "Go 1.26"}
SHAPES = {"own": '<circle r="5.5"/>', "rtos": '<path d="M0-6.5L6.5 0L0 6.5L-6.5 0Z"/>',
          "go": '<path d="M-5-5H5V5H-5Z"/>'}
# It brings its own background, because a page's theme may differ from the system's.
STYLE = """
text { font: 13px system-ui, sans-serif; fill: currentColor }
.figure { font-size: 11px; text-anchor: middle }
svg { color: #24292f } rect { fill: #fff } line { stroke: #d8dee4 }
.own { color: #0758b8 } .rtos { color: #a85400 } .go { color: #57606a }
circle, path { fill: currentColor }
@media (prefers-color-scheme: dark) {
  svg { color: #e6edf3 } rect { fill: #0d1117 } line { stroke: #30363d }
  .own { color: #58a6ff } .rtos { color: #f0a040 } .go { color: #a8b1bb }
}
"""


def x_of(figure: float) -> float:
    share = math.log(figure / LOWEST) / math.log(HIGHEST / LOWEST)
    return round(LEFT + share * (WIDTH - LEFT - RIGHT), 1)


def mark(series: str, x: float, y: float, text: str) -> str:
    return f'<g class="{series}" transform="translate({x} {y})">{SHAPES[series]}{text}</g>'


def row(name: str, figure: float, y: int) -> Iterator[str]:
    yield f'<text x="{LEFT - 16}" y="{y + 4}" text-anchor="end">{name}</text>'
    yield f'<line x1="{LEFT}" x2="{WIDTH - RIGHT}" y1="{y}" y2="{y}"/>'
    peers = {"go": PEERS[name].go, "rtos": min(PEERS[name].rtos.values(), default=0)}
    for series, value in {**peers, "own": figure}.items():
        if value:
            is_crowded = series != "own" and abs(x_of(value) - x_of(figure)) < 24
            yield mark(series, x_of(value), y,
                       f'<text class="figure" y="{17 if is_crowded else -9}">{show(value)}</text>')


def write_chart(figures: Figures) -> None:
    names = [name for name, peers in PEERS.items() if not peers.unit and peers.go < HIGHEST]
    bottom = TOP + len(names) * ROW_HEIGHT - ROW_HEIGHT // 2
    title = "Guest instructions an operation on riscv64, on a logarithmic scale. Fewer is better."
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" role="img" '
        f'viewBox="0 0 {WIDTH} {bottom + 30}">',
        f"<title>{title}</title><style>{STYLE}</style>",
        '<rect width="100%" height="100%" rx="6"/>',
        f'<text x="{LEFT}" y="20">{title}</text>',
        *(mark(series, LEFT + 6 + index * 130, 40, f'<text x="12" y="4">{words}</text>')
          for index, (series, words) in enumerate(SERIES.items())),
    ]
    for power in POWERS:
        x = x_of(10**power)
        parts += [f'<line x1="{x}" x2="{x}" y1="{TOP - 20}" y2="{bottom}"/>',
                  f'<text x="{x}" y="{bottom + 18}" text-anchor="middle">{10**power:,}</text>']
    for index, name in enumerate(names):
        parts += row(name, figures[name], TOP + index * ROW_HEIGHT)
    CHART.write_text("\n".join([*parts, "</svg>\n"]))
