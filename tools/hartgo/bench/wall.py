"""Nanoseconds an operation, with harts in parallel. Only a quiet host gives good figures."""

from __future__ import annotations

import os
import shlex
from collections import defaultdict
from statistics import median

from ..host import Failure, execute, say
from ..settings import parse_value
from .guest import Guest, read_figures
from .table import Table, show, with_lead

ROUNDS = 5
LEAD_TARGET, SPEEDUP_TARGET = 3, 1.8
TIMED = ["skynet",  # first, as it is to have fresh memory
         "yield", "spawn_join", "spawn_batch", "chan_pingpong", "chan_buffered", "select4",
         "mutex_uncontended", "mutex_handoff", "timer_arm_cancel", "sieve"]
WITHOUT_TARGET = ["mutex_uncontended"]
INDEPENDENT = ["apart_compute", "apart_spawn", "apart_channels", "apart_malloc"]


def verdict(ratio: float, target: float) -> str:
    return "met" if ratio >= target else "missed"


def wall_tables(architecture: str) -> list[Table]:
    """PEER is a command that takes the workloads' names and prints "name nanoseconds" lines."""
    peer = parse_value("PEER", os.environ.get("PEER", ""), shlex.split)
    guest = Guest("bench", architecture)
    samples = defaultdict(list)
    for number in range(ROUNDS):  # each has all runs, so that a slow spell of the host hits all
        say(f"round {number + 1} of {ROUNDS}")
        runs = {"peer": read_figures(execute(*peer, *TIMED)) if peer else {},
                "own": guest.timed(" ".join(TIMED), harts=2),
                "one": guest.timed(" ".join(INDEPENDENT), harts=1),
                "one of two": guest.timed(" ".join(INDEPENDENT), harts=2, options="maxcpus=1"),
                "two": guest.timed(" ".join(INDEPENDENT), harts=2)}
        if peer and (missing := [name for name in TIMED if name not in runs["peer"]]):
            raise Failure(f"PEER printed no figure for {', '.join(missing)}")
        for run, figures in runs.items():
            for name, figure in figures.items():
                samples[run, name].append(figure)
    middle = {key: median(figures) for key, figures in samples.items()}

    def timed_row(name: str) -> list[str]:
        own, rounds = middle["own", name], samples["own", name]
        row = [f"`{name}`", show(own), f"{show(min(rounds))} to {show(max(rounds))}"]
        if not peer:
            return row
        return [*row, with_lead(middle["peer", name], own),
                "" if name in WITHOUT_TARGET else verdict(middle["peer", name] / own, LEAD_TARGET)]

    def independent_row(name: str) -> list[str]:
        one, two, one_of_two = (middle[run, name] for run in ["one", "two", "one of two"])
        return [f"`{name}`", f"{one:,.1f}", f"{two:,.1f}", f"{one / two:.2f}",
                verdict(one / two, SPEEDUP_TARGET), f"{one_of_two:,.1f}", f"{one_of_two / two:.2f}"]

    return [
        Table("wall", f"Nanoseconds an operation on two harts, the median of {ROUNDS} rounds:",
              ["Workload", "hartgo", "Range", *(["Peer", f"{LEAD_TARGET}x ahead"] if peer else [])],
              [timed_row(name) for name in TIMED]),
        Table("speedup", "Independent work, in nanoseconds an operation:",
              ["Workload", "One hart", "Two harts", "Ratio", f"Target {SPEEDUP_TARGET}",
               "One of two", "Ratio"],
              [independent_row(name) for name in INDEPENDENT]),
    ]
