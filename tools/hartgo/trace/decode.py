"""Turns a console's log into a Trace, by replaying the kernel's records.

The kernel says only where each G goes. Where it came from, how long the queues are, and who runs
where follow from the records before.
"""

from __future__ import annotations

import gc
from bisect import bisect_left, bisect_right
from collections.abc import Callable

from ..host import Failure
from .events import NOBODY, Cause, Event, G, Kind, Queue, QueueKind, Trace
from .wire import WORD, Finish, Header, RecordKind, Records, lines_in, records_in

CAUSES = list(Cause)  # enum trace_cause has the same numbers
ENDINGS = [Cause.EXIT, Cause.PANIC, Cause.REQUEST]
PREEMPT_MODES = ["async", "call", "off"]
QUEUE_KINDS = 16
MAX_HARTS, MAX_PS = 64, 256
ABOUT_A_G = RecordKind.END  # and the kinds before it
IS_SYSTEM, IS_REALTIME = 64, 128
BY_RANK = (QueueKind.REALTIME, QueueKind.PINNED)
CAUSES_WITH_OTHER = frozenset({Cause.NEW, Cause.BY_G, Cause.DEVICE, Cause.HAND_OFF})
CAUSES_OF_READY = frozenset(CAUSES[:Cause.STOLEN])


def decode(log: bytes) -> Trace:
    """The last trace in the log, as far as it goes. Raises Failure if there is none."""
    replay = Replay()
    gc.disable()  # it would scan the growing list of events again and again
    try:
        for line in lines_in(log):
            if isinstance(line, Header):
                replay.begin(line)
            elif isinstance(line, Records):
                replay.add_records(line)
            else:
                return replay.finish(line)
        if replay.events or replay.trace.harts:
            return replay.cut_off()
    except (LookupError, ValueError, TypeError, StopIteration, RuntimeError):
        raise Failure("the trace has a line with a right checksum that makes no sense") from None
    finally:
        gc.enable()
    raise Failure("the log holds no trace: boot with trace=1, and let the app end or press "
                  "Ctrl-C on its console")


def require(makes_sense: object) -> None:
    """The viewers make a row for each M and P up to the highest, and look each G up."""
    if not makes_sense:
        raise ValueError


class Line:
    """The Gs in one queue, front first."""

    def __init__(self, place: int) -> None:
        self.queue = Queue(QueueKind(place % QUEUE_KINDS), place // QUEUE_KINDS - 1)
        self.gs: list[int] = []
        self.keys: list[int] = []
        self.gone = 0  # from the front. They are dropped in bulk, as a queue can hold a million

    def add(self, g: int, value: int) -> tuple[int, int]:
        """Returns its position and its key."""
        key, search = value - WORD * (value >= WORD // 2), bisect_right
        if self.queue.kind in BY_RANK:
            key, search = value // 2, bisect_left if value % 2 else bisect_right
        index = search(self.keys, key, self.gone)
        self.gs.insert(index, g)
        self.keys.insert(index, key)
        return index - self.gone, key

    def remove(self, g: int) -> None:
        if self.gs[self.gone] != g:
            index = self.gs.index(g, self.gone)
            del self.gs[index], self.keys[index]
            return
        self.gone += 1
        if 2 * self.gone >= len(self.gs):
            del self.gs[:self.gone], self.keys[:self.gone]
            self.gone = 0

    def length(self) -> int:
        return len(self.gs) - self.gone


class Replay:
    """Each on_ method takes one kind of record."""

    def __init__(self) -> None:
        self.events: list[Event] = []
        self.trace = Trace(self.events, gs={}, harts=0, ps=1, policy="unknown")
        self.time = self.next_number = 0
        self.handlers: list[Callable[..., None]] = [
            getattr(self, f"on_{kind.name.lower()}", None) or self.on_simple(Kind[kind.name])
            for kind in RecordKind]
        self.forget()

    def forget(self) -> None:
        self.lines: dict[int, Line] = {}  # by place
        self.line_of: dict[int, Line] = {}  # by G
        self.m_of: dict[int, int] = {}  # by running G
        self.g_on: dict[int, int] = {}  # by M, as are the rest
        self.p_of: dict[int, int] = {}
        self.halted: dict[int, int] = {}
        self.loot_to_come: dict[int, int] = {}
        self.spinning: set[int] = set()

    def add(self, kind: Kind, m: int, g: int = NOBODY, cause: Cause = Cause.NONE,
            other: int = NOBODY, count: int = 0) -> None:
        self.events.append(Event(self.time, kind, m, self.p_of.get(m, NOBODY), g, cause, other,
                                 count))

    # Lines

    def begin(self, header: Header) -> None:
        trace = self.trace
        require(1 <= header.harts <= MAX_HARTS)
        trace.harts, trace.slice, trace.seed = header.harts, header.slice, header.seed
        trace.policy, trace.preempt = header.policy, PREEMPT_MODES[header.preempt]
        for m in range(1, header.harts):
            self.add(Kind.M_SLEEP, m)

    def lose(self, count: int, cause: Cause) -> None:
        if count > 0:
            self.add(Kind.LOST, NOBODY, cause=cause, count=count)
            self.forget()

    def add_records(self, line: Records) -> None:
        if line.first < self.next_number:  # the terminal has shown it twice
            return
        self.lose(line.first - line.skipped - self.next_number, Cause.DAMAGED)
        self.lose(line.skipped, Cause.BUFFER_FULL)
        self.next_number = line.first
        handlers, gs, harts = self.handlers, self.trace.gs, self.trace.harts or MAX_HARTS
        for kind, self.time, (g, other, cause, place, m, value) in records_in(line):
            require(m < harts and (g or kind > ABOUT_A_G))
            if g and g not in gs:
                gs[g] = G(g)
            handlers[kind](m, g, CAUSES[cause], other, place, value)
            self.next_number += 1

    def finish(self, line: Finish) -> Trace:
        """The last records are lost only if the program has used up all memory."""
        self.lose(line.records - line.unprinted - self.next_number, Cause.DAMAGED)
        self.lose(line.unprinted, Cause.BUFFER_FULL)
        self.time, self.trace.panic = max(line.time, self.time), line.panic
        self.add(Kind.FINISH, line.m, self.g_on.get(line.m, NOBODY), ENDINGS[line.ending])
        return self.completed()

    def cut_off(self) -> Trace:
        self.add(Kind.FINISH, NOBODY, cause=Cause.CUT_OFF)
        return self.completed()

    def completed(self) -> Trace:
        """Makes up for a header or a GOMAXPROCS that was lost."""
        trace = self.trace
        if not trace.harts or trace.lost:
            queues = {event.target for event in self.events if event.target}
            ms = [queue.owner for queue in queues if queue.kind is QueueKind.PINNED]
            ps = [queue.owner for queue in queues if queue.kind is not QueueKind.PINNED]
            for event in self.events:
                is_about_another_m = event.kind in (Kind.M_WAKE, Kind.P_RELEASE)
                ms.append(max(event.m, event.other if is_about_another_m else 0))
                ps.append(max(event.p, event.count if event.kind is Kind.M_WAKE else 0))
            trace.harts, trace.ps = max(trace.harts, max(ms) + 1), max(trace.ps, max(ps) + 1)
        require(trace.harts <= MAX_HARTS and trace.ps <= MAX_PS)
        return trace

    # Gs

    def on_create(self, m: int, g: int, cause: Cause, _other: int, _place: int, value: int) -> None:
        parent = self.g_on.get(m, NOBODY) if cause is Cause.BY_G else NOBODY
        self.trace.gs[g] = G(g, b"", parent, bool(value & IS_SYSTEM), bool(value & IS_REALTIME),
                             nice=value % IS_SYSTEM - 20)
        self.add(Kind.CREATE, m, g, cause, parent)

    def on_name(self, _m: int, g: int, _cause: Cause, _other: int, _place: int, value: int) -> None:
        old = self.trace.gs[g]
        self.trace.gs[g] = old._replace(name=old.name + value.to_bytes(8, "little").rstrip(b"\0"))

    def on_queue(self, m: int, g: int, cause: Cause, other: int, place: int, value: int) -> None:
        if g in self.m_of:
            self.stop(Kind.BLOCK, g, Cause.NO_P if cause is Cause.CALL_RETURNED else Cause.NONE)
        target = self.lines.get(place) or self.lines.setdefault(place, Line(place))
        source, p = self.line_of.get(g), self.p_of.get(m, NOBODY)
        if source:
            if cause is Cause.STOLEN:
                self.announce_steal(m, source, other)
            source.remove(g)
        position, key = target.add(g, value)
        self.line_of[g] = target
        if source:
            self.events.append(Event(self.time, Kind.MOVE, m, p, g, cause, NOBODY, other,
                                     source.queue, source.length(), target.queue, target.length(),
                                     position, key))
            return
        if cause not in CAUSES_OF_READY:  # it moves from a queue that is forgotten
            cause = Cause.NONE
        if cause in (Cause.NEW, Cause.BY_G) and other not in self.trace.gs:
            self.trace.gs[other] = G(other)
        self.events.append(Event(self.time, Kind.READY, m, p, g, cause,
                                 other if cause in CAUSES_WITH_OTHER else NOBODY, 0, None, 0,
                                 target.queue, target.length(), position, key))

    def announce_steal(self, m: int, source: Line, count: int) -> None:
        if not self.loot_to_come.get(m):
            self.loot_to_come[m] = count
            self.events.append(Event(self.time, Kind.STEAL, m, self.p_of.get(m, NOBODY), NOBODY,
                                     Cause.NONE, source.queue.owner, count, source.queue,
                                     source.length()))
        self.loot_to_come[m] -= 1

    def on_run(self, m: int, g: int, cause: Cause, _other: int, place: int, _value: int) -> None:
        if self.g_on.get(m) == g:  # only its account has been opened again
            return
        for unreported in (g, self.g_on.get(m)):
            if unreported in self.m_of:
                self.stop(Kind.BLOCK, unreported, Cause.NONE)
        if place and self.p_of.get(m) != place - 1:  # the P_ACQUIRE is lost
            self.on_p_acquire(m, 0, Cause.NONE, 0, place, 0)
        self.m_of[g], self.g_on[m] = m, g
        self.spinning.discard(m)
        self.loot_to_come[m] = 0
        if source := self.line_of.pop(g, None):
            source.remove(g)
            if not cause and source.queue.kind is QueueKind.GLOBAL:
                cause = Cause.GLOBAL_BATCH
            self.events.append(Event(self.time, Kind.RUN, m, place - 1, g, cause, NOBODY, 0,
                                     source.queue, source.length()))
        else:
            self.add(Kind.RUN, m, g, cause)

    def stop(self, kind: Kind, g: int, cause: Cause) -> None:
        """A BLOCK may be reported by the waker, on another M, and then again by the G's own."""
        if (m := self.m_of.pop(g, None)) is not None:
            del self.g_on[m]
            self.add(kind, m, g, cause)

    def on_block(self, _m: int, g: int, cause: Cause, *_rest: int) -> None:
        self.stop(Kind.BLOCK, g, cause)

    def on_yield(self, _m: int, g: int, cause: Cause, *_rest: int) -> None:
        self.stop(Kind.YIELD, g, cause)

    def on_preempt(self, _m: int, g: int, cause: Cause, *_rest: int) -> None:
        self.stop(Kind.PREEMPT, g, cause)

    def on_end(self, _m: int, g: int, cause: Cause, *_rest: int) -> None:
        self.stop(Kind.END, g, cause)

    # Ms and Ps

    def on_simple(self, kind: Kind) -> Callable[..., None]:
        def handle(m: int, _g: int, cause: Cause, other: int, *_rest: int) -> None:
            self.add(kind, m, self.g_on.get(m, NOBODY), cause,
                     other if cause in CAUSES_WITH_OTHER else NOBODY)

        return handle

    def on_m_halt(self, m: int, _g: int, cause: Cause, *_rest: int) -> None:
        if m in self.g_on:
            self.halted[m] = self.g_on[m]
            self.stop(Kind.PREEMPT, self.g_on[m], cause)

    def on_m_resume(self, m: int, _g: int, cause: Cause, *_rest: int) -> None:
        if m in self.halted:
            self.on_run(m, self.halted.pop(m), cause, 0, 0, 0)

    def on_p_acquire(self, m: int, _g: int, _cause: Cause, _other: int, place: int,
                     _value: int) -> None:
        self.p_of[m] = place - 1
        self.add(Kind.P_ACQUIRE, m, self.g_on.get(m, NOBODY))

    def on_p_release(self, m: int, _g: int, cause: Cause, other: int, *_rest: int) -> None:
        self.spinning.discard(m)
        if m in self.p_of:
            self.add(Kind.P_RELEASE, m, self.g_on.get(m, NOBODY), cause,
                     other if cause is Cause.HAND_OFF else NOBODY)
            del self.p_of[m]

    def on_m_spin(self, m: int, *_rest: int) -> None:
        if m not in self.spinning:  # it reports each search
            self.spinning.add(m)
            self.add(Kind.M_SPIN, m)

    def on_m_wake(self, m: int, _g: int, _cause: Cause, other: int, place: int,
                  _value: int) -> None:
        self.add(Kind.M_WAKE, m, self.g_on.get(m, NOBODY), other=other, count=place - 1)

    def on_gomaxprocs(self, m: int, _g: int, _cause: Cause, other: int, *_rest: int) -> None:
        self.trace.ps = max(self.trace.ps, other)
        self.add(Kind.GOMAXPROCS, m, self.g_on.get(m, NOBODY), count=other)
