"""Writes a trace for its two viewers. The same trace gives the same bytes."""

from __future__ import annotations

from pathlib import Path

from . import perfetto, webpage
from .events import Trace
from .history import History


def write(trace: Trace, directory: Path) -> None:
    """Writes trace.json and trace.html."""
    history = History(trace)
    directory.mkdir(parents=True, exist_ok=True)
    perfetto.write(trace, history, directory / "trace.json")
    webpage.write(trace, history, directory / "trace.html")
