"""The table and the charts as one HTML file, which needs no script and no network."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from pathlib import Path

from .outcome import COLUMNS, COLUMNS_NOTE, Outcome, Stretch, round_step, table

WIDTH, LEFT, RIGHT = 960, 56, 24
ROW, GAP = 20, 8
COLOURS = 8  # in page.css
MOST_JOB_ROWS = 24
MOST_TICKS = 14
HEIGHTS = {"ran": 16, "io": 10, "waits": 2}


@dataclass(frozen=True)
class Chart:
    end: float  # the same in all charts, so that they can be compared

    def x(self, time: float) -> float:
        return round(LEFT + time / self.end * (WIDTH - LEFT - RIGHT), 2)

    def bar(self, kind: str, stretch: Stretch, y: float, tip: str) -> str:
        job, start, end = stretch
        return (f'<rect class="{kind} j{job % COLOURS}" x="{self.x(start)}" '
                f'y="{y - HEIGHTS[kind] / 2}" width="{max(self.x(end) - self.x(start), 0.3):.2f}" '
                f'height="{HEIGHTS[kind]}"><title>job {job}, {start:.2f} to {end:.2f} ms: {tip}'
                "</title></rect>")

    def p_row(self, outcome: Outcome, p: int, y: float) -> Iterator[str]:
        yield text("label", LEFT - GAP, y, f"P{p}")
        for stretch in outcome.ps[p]:
            yield self.bar("ran", stretch, y, f"runs on P{p}")
            left, right = self.x(stretch.start), self.x(stretch.end)
            if right - left > 9 * len(str(stretch.job)):
                yield text("number", (left + right) / 2, y, str(stretch.job))

    def job_row(self, outcome: Outcome, job: int, y: float) -> Iterator[str]:
        """The thin bar of its whole life shows wherever nothing covers it, which is as it waits."""
        yield text("label", LEFT - GAP, y, f"job {job}")
        yield self.bar("waits", Stretch(job, outcome.arrivals[job], outcome.finish(job)), y,
                       "response {}, turnaround {}, wait {}".format(*outcome.times[job]))
        yield from (self.bar("io", io, y, "I/O") for io in outcome.io if io.job == job)
        for p, ran in enumerate(outcome.ps):
            yield from (self.bar("ran", one, y, f"runs on P{p}") for one in ran if one.job == job)

    def axis(self, y: float) -> Iterator[str]:
        step = round_step(self.end, MOST_TICKS)
        yield text("label", LEFT - 2 * GAP, y + ROW / 2, "ms")
        for tick in range(int(self.end / step + 0.01) + 1):
            yield f'<path class="grid" d="M{self.x(tick * step)} 0V{y}"/>'
            yield text("tick", self.x(tick * step), y + ROW / 2, f"{tick * step:g}")

    def svg(self, outcome: Outcome) -> str:
        ps = len(outcome.ps)
        jobs = len(outcome.jobs) if len(outcome.jobs) <= MOST_JOB_ROWS else 0
        bottom = (ps + jobs) * ROW + GAP
        parts = [*self.axis(bottom)]
        for p in range(ps):
            parts += self.p_row(outcome, p, (p + 0.5) * ROW)
        for job in range(jobs):
            parts += self.job_row(outcome, job, (ps + job + 0.5) * ROW + GAP)
        return (f'<svg viewBox="0 0 {WIDTH} {bottom + ROW}" role="img" '
                f'aria-label="What ran under {escape(outcome.policy)}">{"".join(parts)}</svg>')


def text(kind: str, x: float, y: float, words: str) -> str:
    return f'<text class="{kind}" x="{x:.2f}" y="{y}">{words}</text>'


def figures(outcomes: list[Outcome]) -> Iterator[str]:
    rows = table(outcomes)
    best = [min(column, key=float) if len(set(column)) > 1 else "" for column in zip(*rows)]
    yield "<tr>" + "".join(f"<th>{name}</th>" for name in ["policy", *COLUMNS])
    for outcome, row in zip(outcomes, rows):
        name = escape(outcome.policy)
        yield f'<tr><th><a href="#{name}">{name}</a></th>'
        for cell, least in zip(row, best):
            yield f'<td class="best">{cell}</td>' if cell == least else f"<td>{cell}</td>"


def sections(outcomes: list[Outcome]) -> Iterator[str]:
    chart = Chart(max(outcome.end() for outcome in outcomes))
    for outcome, (response, turnaround, *_) in zip(outcomes, table(outcomes)):
        name = escape(outcome.policy)
        yield (f'<h2 id="{name}">{name} <small>response {response}, turnaround {turnaround}</small>'
               f'</h2>\n<div class="wide">{chart.svg(outcome)}</div>\n')


def page(outcomes: list[Outcome], command: str) -> str:
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Policies compared</title>
<style>{Path(__file__).with_name("page.css").read_text()}</style>
<h1>Policies compared</h1>
<p><code>{escape(command)}</code></p>
<div class="wide"><table>{"".join(figures(outcomes))}</table></div>
<p>{COLUMNS_NOTE} The least of each column is marked.</p>
<p>In the charts, a P's row shows which job it ran. In a job's row, a bar is running, a line is
waiting for a P, and a dashed box is I/O. Point at any of them for its times.</p>
{"".join(sections(outcomes))}</html>
"""
