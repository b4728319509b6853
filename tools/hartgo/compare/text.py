"""The table and the charts, for a terminal."""

from __future__ import annotations

import math
import string
import textwrap
from collections import defaultdict

from .outcome import COLUMNS, COLUMNS_NOTE, Outcome, Stretch, round_step, table

SYMBOLS = string.digits + string.ascii_letters
LATER_JOB, IDLE = "#", "."
WIDTH = 80
MOST_COLUMNS = 66
COLUMNS_A_TICK = 10


def symbol(job: int) -> str:
    return SYMBOLS[job] if job < len(SYMBOLS) else LATER_JOB


def chart_row(ran: list[Stretch], step: float, columns: int) -> str:
    shares: list[dict[int, float]] = [defaultdict(float) for _ in range(columns)]
    for job, start, end in ran:
        for column in range(int(start / step), min(math.ceil(end / step), columns)):
            shares[column][job] += min(end / step, column + 1) - max(start / step, column)
    # Rounded, so that of two equal shares the earlier is shown, whatever the switches cost.
    return "".join(symbol(max(share, key=lambda job: round(share[job], 1)))
                   if sum(share.values()) > 0.25 else IDLE for share in shares)


def charts(outcomes: list[Outcome]) -> list[str]:
    end = max(outcome.end() for outcome in outcomes)
    step = round_step(end, MOST_COLUMNS)
    columns = math.ceil(end / step - 0.25)
    axis = "".join(f"{column * step:<{COLUMNS_A_TICK}g}"
                   for column in range(0, columns + 1, COLUMNS_A_TICK))
    rows = [("ms", axis.rstrip())]
    for outcome in outcomes:
        for p, ran in enumerate(outcome.ps):
            label = outcome.policy if len(outcome.ps) == 1 else f"{outcome.policy} P{p}"
            rows.append((label, chart_row(ran, step, columns)))
    width = max(len(label) for label, _ in rows)
    legend = f"A column is {step:g} ms, and shows the job that ran most in it. A dot is an idle P."
    if len(outcomes[0].jobs) > len(string.digits):
        legend += f"\nFrom job 10 they are a to z and A to Z, and from job 62 {LATER_JOB}."
    return [*(f"{label:<{width}}  {row}" for label, row in rows), legend]


def figures(outcomes: list[Outcome]) -> list[str]:
    rows = [["policy", *COLUMNS],
            *([outcome.policy, *row] for outcome, row in zip(outcomes, table(outcomes)))]
    first, *widths = (max(map(len, column)) for column in zip(*rows))
    return [*("  ".join([name.ljust(first), *map(str.rjust, cells, widths)])
              for name, *cells in rows), COLUMNS_NOTE]


def report(outcomes: list[Outcome]) -> str:
    jobs = textwrap.wrap(" ".join(["jobs", *outcomes[0].jobs]), WIDTH, subsequent_indent="     ",
                         break_long_words=False, break_on_hyphens=False)
    return "\n".join([*jobs, "", *figures(outcomes), "", *charts(outcomes)])
