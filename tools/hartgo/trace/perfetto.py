"""trace.json, in the Trace Event Format that Perfetto and chrome://tracing open.

The format knows processes and threads. So the Ms, the Ps and the Gs are three processes, with a
thread for each. A large trace has millions of records, which is why they are put together as text.
"""

from __future__ import annotations

import json
from collections.abc import Iterator
from functools import cache
from itertools import chain
from pathlib import Path

from . import captions
from .events import NOBODY, Cause, Kind, Queue, Trace
from .history import Arrow, History, queue_name

VERSION = 1
PROCESSES = {"M": 1, "P": 2, "G": 3}
FIRST_THREAD = {"M": 100, "P": 1000, "G": 10000}  # Perfetto wants no two alike, in any process
ENDINGS = {Cause.EXIT: "exit", Cause.PANIC: "panic", Cause.REQUEST: "stopped",
           Cause.CUT_OFF: "cut off"}

quoted = cache(json.dumps)


@cache
def track(letter: str, number: int) -> str:
    return f'"pid":{PROCESSES[letter]},"tid":{FIRST_THREAD[letter] + number}'


@cache
def counter(queue: Queue) -> str:
    return f'"ph":"C","pid":{PROCESSES["P"]},"name":{quoted(queue_name(queue))}'


class Records:
    def __init__(self, trace: Trace, history: History) -> None:
        self.trace, self.history = trace, history
        self.times = [event.time for event in [*trace.events, trace.events[-1]]]
        self.labels = {g.id: f"G{g.id} {captions.name_of(g)}" if g.name else f"G{g.id}"
                       for g in trace.gs.values()}

    def when(self, since: int, until: int) -> str:
        start = self.times[since]
        return f'"ph":"X","ts":{start / 1000},"dur":{(self.times[until] - start) / 1000}'

    def names(self) -> Iterator[str]:
        threads = {"M": {m: f"M{m}" for m in range(self.trace.harts)},
                   "P": {p: f"P{p}" for p in range(self.trace.ps)}, "G": self.labels}
        for letter, pid in PROCESSES.items():
            yield f'"ph":"M","pid":{pid},"name":"process_name","args":{{"name":"{letter}s"}}'
            yield f'"ph":"M","pid":{pid},"name":"process_sort_index","args":{{"sort_index":{pid}}}'
            for number, name in threads[letter].items():
                start = f'"ph":"M",{track(letter, number)},"name":'
                yield f'{start}"thread_name","args":{{"name":{quoted(name)}}}'
                yield f'{start}"thread_sort_index","args":{{"sort_index":{number}}}'

    def g_slices(self) -> Iterator[str]:
        stays = self.history.gs
        for g, place, since, until in zip(stays.who, stays.place, stays.since, stays.until):
            if self.times[since] == self.times[until] and place.state != "running":
                continue
            start = f'{self.when(since, until)},"cat":"{place.state}"'
            name = f"{place.state}: {place.detail}" if place.detail else place.state
            yield f'{start},{track("G", g)},"name":{quoted(name)}'
            if place.state == "running":
                start += f',"name":{quoted(self.labels[g])}'
                yield f'{start},{track("M", place.m)}'
                if place.p != NOBODY:
                    yield f'{start},{track("P", place.p)}'

    def m_slices(self) -> Iterator[str]:
        stays = self.history.ms
        for place, since, until in zip(stays.place, stays.since, stays.until):
            if place.state != "awake":
                yield (f'{self.when(since, until)},"cat":"idle",{track("M", place.m)},'
                       f'"name":"{place.state}"')

    def flow(self, arrow: Arrow, category: str, name: str, *tracks: str) -> Iterator[str]:
        """A flow joins two slices, so each end gets one of no length.

        It is bound to them by id. The phases s and f go by time, and times are often equal.
        """
        shared = f'"cat":"{category}","name":"{name}","bind_id":"{arrow.start + 1:#x}"'
        for index, where, direction in zip((arrow.start, arrow.end), tracks, ("out", "in")):
            yield f'{self.when(index, index)},{where},{shared},"flow_{direction}":true'

    def flows(self) -> Iterator[str]:
        events = self.trace.events
        for wake in self.history.wakes:
            ready, run = events[wake.start], events[wake.end]
            name = f"{'start' if ready.cause is Cause.NEW else 'wake'} G{ready.g}"
            yield from self.flow(wake, "wake", name, track("M", wake.m), track("M", run.m))
        for steal in self.history.steals:
            event = events[steal.start]
            yield from self.flow(steal, "steal", f"P{event.p} steals {event.count} from P{steal.p}",
                                 track("P", steal.p), track("P", event.p))

    def counters(self) -> Iterator[str]:
        """Of a queue's lengths at one time, as when half of it moves, only the last is kept."""
        lengths: dict[Queue, dict[int, int]] = {}
        for event in self.trace.events:
            if event.source and event.kind is not Kind.STEAL:
                lengths.setdefault(event.source, {})[event.time] = event.source_length
            if event.target:
                lengths.setdefault(event.target, {})[event.time] = event.target_length
        for queue, series in sorted(lengths.items()):
            for time, length in series.items():
                yield f'{counter(queue)},"ts":{time / 1000},"args":{{"length":{length}}}'

    def marks(self) -> Iterator[str]:
        everywhere = f'"s":"g",{track("M", 0)},"cat":"trace"'
        shown = {Kind.INTERRUPT, Kind.PREEMPT, Kind.WORLD_STOP, Kind.WORLD_START, Kind.GOMAXPROCS,
                 Kind.LOST, Kind.FINISH}
        for event in self.trace.events:
            if event.kind not in shown:
                continue
            cause = event.cause.name.lower().replace("_", " ")
            scope, name = everywhere, event.kind.name.lower().replace("_", " ")
            if event.kind in (Kind.INTERRUPT, Kind.PREEMPT):
                scope, name = f'"s":"t",{track("M", event.m)},"cat":"{name}"', f"{name}: {cause}"
            elif event.kind is Kind.GOMAXPROCS:
                name = f"gomaxprocs={event.count}"
            elif event.kind is Kind.LOST:
                name = f"{event.count} events lost: {cause}"
            elif event.kind is Kind.FINISH:
                name = f"end of trace: {ENDINGS[event.cause]} {self.trace.panic}".rstrip()
            yield f'"ph":"i","ts":{event.time / 1000},{scope},"name":{quoted(name)}'


def write(trace: Trace, history: History, file: Path) -> None:
    records = Records(trace, history)
    about = {"version": VERSION, "options": captions.options(trace), "lost": trace.lost,
             "ending": ENDINGS[trace.ending], "warnings": captions.warnings(trace)}
    lines = chain(records.names(), records.g_slices(), records.m_slices(), records.flows(),
                  records.counters(), records.marks())
    with file.open("w", encoding="ascii") as output:
        output.write(f'{{"traceEvents":[\n{{{next(lines)}}}')
        output.writelines(f",\n{{{line}}}" for line in lines)
        output.write(f'\n],"displayTimeUnit":"ns","otherData":{json.dumps(about)}}}\n')
