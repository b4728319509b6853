"""The recorded figures, and how a fresh run compares with them."""

from __future__ import annotations

import json

from ..host import ROOT
from .counted_tables import Results

RECORD = ROOT / "docs/figures.json"
TOLERANCE = 0.05
MORE_IS_BETTER = ["parked_gs"]


def read_record() -> Results:
    results: Results = json.loads(RECORD.read_text())
    return results


def write_record(results: Results) -> None:
    RECORD.write_text(json.dumps(results, indent=1, sort_keys=True) + "\n")


def regressions(recorded: Results, fresh: Results) -> list[str]:
    """A line for each figure that has become worse by more than the tolerance, or is new."""
    lines = []
    for architecture, figures in fresh.items():
        for name, figure in figures.items():
            if (before := recorded.get(architecture, {}).get(name)) is None:
                lines.append(f"{architecture} {name}: {figure:,.1f}, with no recorded figure")
                continue
            change = figure / before - 1
            if (-change if name in MORE_IS_BETTER else change) > TOLERANCE:
                lines.append(f"{architecture} {name}: {figure:,.1f}, against {before:,.1f} "
                             f"recorded ({change:+.1%})")
    return lines
