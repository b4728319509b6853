"""How often harts wait for, steal from and interrupt each other, from 2 harts to 64."""

from __future__ import annotations

from .guest import Guest
from .table import Table
from .wall import INDEPENDENT

HARTS = [2, 4, 16, 64]
WORKLOADS = ["skynet", "spawn_batch", "spawn_join", "chan_pingpong", "select4", "mutex_handoff",
             *INDEPENDENT[1:]]
EVENTS = {"lock_waits": "Lock waits", "steals": "Steals", "ipis": "IPIs"}


def scaling_tables(architecture: str) -> list[Table]:
    """The harts run in parallel, because counted ones take turns and so seldom meet."""
    guest = Guest("bench", architecture)
    runs = [guest.timed(" ".join(["events", *WORKLOADS]), harts) for harts in HARTS]
    return [Table("scaling", "Events in 1,000 operations, by the number of harts:",
                  ["Workload", "Event", *(f"{harts} harts" for harts in HARTS)],
                  [[f"`{name}`" if event == "lock_waits" else "", words,
                    *(f"{figures[f'{name}_{event}']:,.1f}" for figures in runs)]
                   for name in WORKLOADS for event, words in EVENTS.items()], text_columns=2)]
