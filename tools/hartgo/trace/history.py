"""Turns events into what both viewers draw: where each G and M was and for how long, and arrows."""

from __future__ import annotations

from collections import defaultdict
from functools import cache
from typing import NamedTuple

from .events import NOBODY, WAIT_REASONS, Cause, Event, Kind, Queue, QueueKind, Queues, Trace

QUEUE_NAMES = {
    QueueKind.REALTIME: "real-time queue", QueueKind.WOKEN: "woken queue",
    QueueKind.PINNED: "pinned queue", QueueKind.FOLLOWERS: "follower queue",
    QueueKind.INTERRUPTED: "interrupted slot", QueueKind.RUNNEXT: "runnext",
    QueueKind.RING: "ring", QueueKind.GLOBAL: "global queue", QueueKind.POLICY: "policy queue",
}
WAKE_CAUSES = frozenset({Cause.NEW, Cause.BY_G, Cause.TIMER, Cause.DEVICE})
FRONT = -1  # in place of the stay that is ahead in a queue


class Place(NamedTuple):
    """A G is running, runnable, waiting or unstarted. An M is awake, searching or asleep."""

    state: str
    detail: str = ""
    m: int = NOBODY
    p: int = NOBODY
    queue: Queue | None = None


class Arrow(NamedTuple):
    """From the event that readied a G to its next RUN, or from a STEAL's victim to the thief."""

    start: int  # an event's index
    end: int
    m: int  # where it starts
    p: int


def queue_name(queue: Queue) -> str:
    owner = "M" if queue.kind is QueueKind.PINNED else "P"
    name = QUEUE_NAMES[queue.kind]
    return f"the {name}" if queue.owner == NOBODY else f"{owner}{queue.owner}'s {name}"


@cache
def in_queue(queue: Queue) -> Place:
    return Place("runnable", f"in {queue_name(queue)}", queue=queue)


@cache
def on_hart(m: int, p: int, is_in_call: bool) -> Place:
    return Place("running", "in a blocking call" if is_in_call else "", m, p)


WAITING = {cause: Place("waiting", WAIT_REASONS.get(cause, "reason unknown")) for cause in Cause}
UNSTARTED = Place("unstarted")
UNQUEUED = Place("runnable", "on its way to a queue")
HALTED = Place("runnable", "halted while the world is stopped")


class Stays:
    """Stay i: who[i] was at place[i] from the event since[i] up to the event until[i]."""

    def __init__(self, event_count: int) -> None:
        self.who: list[int] = []
        self.place: list[Place] = []
        self.since: list[int] = []
        self.until: list[int] = []  # event_count, if it lasts to the end
        self.current: dict[int, int] = {}
        self.event_count = event_count

    def leave(self, who: int, index: int) -> None:
        if who in self.current:
            self.until[self.current.pop(who)] = index

    def enter(self, who: int, place: Place, index: int) -> None:
        self.leave(who, index)
        self.current[who] = len(self.who)
        self.who.append(who)
        self.place.append(place)
        self.since.append(index)
        self.until.append(self.event_count)

    def place_of(self, who: int) -> Place | None:
        return self.place[self.current[who]] if who in self.current else None

    def forget(self, index: int) -> None:
        for who in list(self.current):
            self.leave(who, index)


class History:
    def __init__(self, trace: Trace) -> None:
        self.gs = Stays(len(trace.events))
        self.ms = Stays(len(trace.events))
        self.wakes: list[Arrow] = []
        self.steals: list[Arrow] = []

        self.queues = Queues()
        self.behind: defaultdict[Queue, dict[int, int | None]] = defaultdict(dict)
        self.running: dict[int, int] = {}  # by M
        self.holder: dict[int, int] = {}  # by P
        self.woken: dict[int, tuple[int, Event]] = {}  # by G, until it runs

        handlers = {
            Kind.CREATE: self.create, Kind.READY: self.ready, Kind.MOVE: self.enqueue,
            Kind.STEAL: self.steal, Kind.RUN: self.run, Kind.BLOCK: self.stop,
            Kind.YIELD: self.stop, Kind.PREEMPT: self.stop, Kind.END: self.stop,
            Kind.CALL_BEGIN: self.call, Kind.CALL_END: self.call, Kind.P_ACQUIRE: self.acquire,
            Kind.P_RELEASE: self.release, Kind.M_SPIN: self.spin, Kind.M_SLEEP: self.sleep,
            Kind.LOST: self.forget,
        }
        for index, event in enumerate(trace.events):
            if event.kind in handlers:
                handlers[event.kind](index, event)
        self.wakes.sort()

    def queue_order(self) -> list[int]:
        """The Gs' stays, ordered so that those which share a queue at any time are front first.

        So the queues after any event are found by one pass over this list, with no replay.
        """
        order = [stay for stay, place in enumerate(self.gs.place) if not place.queue]
        for behind in self.behind.values():
            stay = behind[FRONT]
            while stay is not None:
                order.append(stay)
                stay = behind[stay]
        return order

    def create(self, index: int, event: Event) -> None:
        self.gs.enter(event.g, UNSTARTED, index)

    def ready(self, index: int, event: Event) -> None:
        self.enqueue(index, event)
        if event.cause in WAKE_CAUSES:
            self.woken[event.g] = index, event

    def enqueue(self, index: int, event: Event) -> None:
        """Links the new stay in after that of the G ahead, among all that the queue ever had."""
        assert event.target
        self.queues.apply(event)
        self.gs.enter(event.g, in_queue(event.target), index)
        position = min(event.position, len(self.queues.contents[event.target]) - 1)
        ahead = (self.gs.current[self.queues.contents[event.target][position - 1]] if position
                 else FRONT)
        behind, stay = self.behind[event.target], self.gs.current[event.g]
        behind[stay] = behind.get(ahead)
        behind[ahead] = stay

    def steal(self, index: int, event: Event) -> None:
        self.steals.append(Arrow(index, index, self.holder.get(event.other, NOBODY), event.other))

    def run(self, index: int, event: Event) -> None:
        self.queues.apply(event)
        self.gs.enter(event.g, on_hart(event.m, event.p, False), index)
        self.running[event.m] = event.g
        place = self.ms.place_of(event.m)
        if not place or place.state != "awake" or place.p != event.p:
            self.set_m(index, event.m, "awake", event.p)
        if event.g in self.woken:
            start, ready = self.woken.pop(event.g)
            self.wakes.append(Arrow(start, index, ready.m, ready.p))

    def stop(self, index: int, event: Event) -> None:
        del self.running[event.m]
        if event.kind is Kind.END:
            self.gs.leave(event.g, index)
        elif event.kind is Kind.BLOCK:
            self.gs.enter(event.g, WAITING[event.cause], index)
        else:
            self.gs.enter(event.g, HALTED if event.cause is Cause.WORLD_STOP else UNQUEUED, index)

    def call(self, index: int, event: Event) -> None:
        if self.running.get(event.m) == event.g:
            self.gs.enter(event.g, on_hart(event.m, event.p, event.kind is Kind.CALL_BEGIN), index)

    def acquire(self, index: int, event: Event) -> None:
        self.change_p(index, event.m, event.p)

    def release(self, index: int, event: Event) -> None:
        self.change_p(index, event.m, NOBODY)

    def change_p(self, index: int, m: int, p: int) -> None:
        """A G in a blocking call runs on, while its M loses a P or finds one."""
        self.set_m(index, m, "awake", p)
        if m in self.running:
            place = self.gs.place_of(self.running[m])
            self.gs.enter(self.running[m], on_hart(m, p, bool(place and place.detail)), index)

    def spin(self, index: int, event: Event) -> None:
        self.set_m(index, event.m, "searching", event.p)

    def sleep(self, index: int, event: Event) -> None:
        self.set_m(index, event.m, "asleep", NOBODY)

    def set_m(self, index: int, m: int, state: str, p: int) -> None:
        before = self.ms.place_of(m)
        if before and self.holder.get(before.p) == m:
            del self.holder[before.p]
        self.holder[p] = m
        self.ms.enter(m, Place(state, "", m, p), index)

    def forget(self, index: int, event: Event) -> None:
        self.queues.apply(event)
        self.gs.forget(index)
        self.ms.forget(index)
        self.running.clear()
        self.holder.clear()
        self.woken.clear()
