"""A decoded trace: what the scheduler did, in order, and why.

The decoder guarantees that the events make sense one after another, so a reader needs no checks:

- Times never go back.
- A RUN or a MOVE takes its G out of the queue `source`, and a READY or a MOVE puts it into
  `target`. A G is in one queue at most. `Queues` replays them.
- A G runs from a RUN to its next BLOCK, YIELD, PREEMPT or END, on one M. An M runs one G at a time.
  A YIELD is followed by the G's READY, as is a PREEMPT unless its cause is WORLD_STOP. Another G's
  RUN may come in between.
- LOST forgets everything: after it no G runs, no M holds a P and all queues are empty, until later
  events say otherwise. A G may then appear without its CREATE, and a RUN may have no source.
- The last event is FINISH, and whatever is still going on ends there.
"""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum, auto
from typing import NamedTuple

NOBODY = -1  # in place of the id of a G, an M or a P


class Kind(IntEnum):
    """Each comment names the fields that matter, besides `time`, `m` and `p`."""

    CREATE = auto()  # g; cause BY_G (other: its parent), TIMER or BOOT. It may start later
    READY = auto()  # g becomes runnable in target; cause; other: the G or the interrupt behind it
    MOVE = auto()  # g goes from source to target; cause; count: how many go together
    STEAL = auto()  # p takes count Gs from source, of the P `other`. Their MOVEs come next
    RUN = auto()  # g leaves source, if any, and runs; cause NONE, or one of those for RUN
    BLOCK = auto()  # g waits; cause: for what
    YIELD = auto()  # g
    PREEMPT = auto()  # g; cause
    END = auto()  # g
    CALL_BEGIN = auto()  # g begins a blocking call. It still runs, even if its M loses the P
    CALL_END = auto()  # g; p is NOBODY if the P was handed off
    P_ACQUIRE = auto()  # m takes p
    P_RELEASE = auto()  # m gives p up; cause; other: for HAND_OFF, the M that gets it
    M_SPIN = auto()  # m begins to look for Gs to steal, until its next RUN or P_RELEASE
    M_SLEEP = auto()  # m has no P, and sleeps until its next P_ACQUIRE, but for interrupts
    M_WAKE = auto()  # m wakes the M `other` with the P `count`; g: the G that m runs, if any
    INTERRUPT = auto()  # cause TIMER, IPI or DEVICE (other: its number); g: the interrupted G
    WORLD_STOP = auto()  # g asks all other Gs to halt
    WORLD_START = auto()  # g
    GOMAXPROCS = auto()  # count: the number of Ps from now on
    LOST = auto()  # count events are missing between this event and the next; cause
    FINISH = auto()  # cause: why the trace ends; g: the G that ended it, if any


class Cause(IntEnum):
    NONE = 0

    # CREATE, READY and INTERRUPT
    BOOT = auto()  # the kernel starts main
    NEW = auto()  # READY only: the G `other` has just created it
    BY_G = auto()
    TIMER = auto()
    DEVICE = auto()
    IPI = auto()  # a request from another hart, or from this one to itself
    YIELDED = auto()
    PREEMPTED = auto()
    CALL_RETURNED = auto()  # from a blocking call, and found no idle P

    # MOVE. SLICE_ENDED and OUTRANKED are for PREEMPT too
    STOLEN = auto()
    DISPLACED = auto()  # from runnext, by a newer G
    OVERFLOW = auto()  # the ring was full, so half of it goes to the global queue
    GLOBAL_BATCH = auto()  # the ring was empty, so the P takes its share. Also the first one's RUN
    SLICE_ENDED = auto()
    OUTRANKED = auto()  # the policy prefers another G
    DISMISSED = auto()  # followers lose their favour
    EVACUATED = auto()  # its P retires, waits for a turn, or is taken up by a real-time G
    BALANCED = auto()  # the policy evens out the Ps' weights
    RERANKED = auto()  # it inherits a rank or loses one, or was in the ring ahead of such a G

    # RUN
    GLOBAL_TURN = auto()  # every 61st slice goes to the global queue
    RESUMED = auto()  # the world has started again

    # PREEMPT. TURN_ENDED is for P_RELEASE too
    WOKEN_G = auto()  # a G that a timer or a device woke, a system G or a pinned G goes first
    REALTIME_G = auto()
    FAVOUR_SPENT = auto()  # it ran ahead of others for as long as it may
    WORLD_STOP = auto()
    TURN_ENDED = auto()  # Ps and harts do not pair off, and another wants a turn; or the P retires

    # P_RELEASE
    NO_WORK = auto()
    HAND_OFF = auto()  # its G's blocking call has lasted
    RETIRED = auto()  # gomaxprocs has fallen

    # BLOCK: see WAIT_REASONS
    CHAN_RECEIVE = auto()
    CHAN_SEND = auto()
    NIL_CHAN_RECEIVE = auto()
    NIL_CHAN_SEND = auto()
    SELECT = auto()
    SLEEP = auto()
    IO_WAIT = auto()
    MUTEX = auto()
    WAITGROUP = auto()
    RWMUTEX_READ = auto()
    RWMUTEX_WRITE = auto()
    COND = auto()
    SEMA = auto()
    NO_P = auto()  # back from a blocking call. Its READY comes next

    # LOST
    BUFFER_FULL = auto()
    DAMAGED = auto()  # lines of the console's log are missing or garbled

    # FINISH
    EXIT = auto()
    PANIC = auto()
    REQUEST = auto()  # TIMEOUT, Ctrl-C or the console's key
    CUT_OFF = auto()  # the log ends before the trace does


WAIT_REASONS = {
    Cause.CHAN_RECEIVE: "chan receive",
    Cause.CHAN_SEND: "chan send",
    Cause.NIL_CHAN_RECEIVE: "chan receive (nil chan)",
    Cause.NIL_CHAN_SEND: "chan send (nil chan)",
    Cause.SELECT: "select",
    Cause.SLEEP: "sleep",
    Cause.IO_WAIT: "IO wait",
    Cause.MUTEX: "sync.Mutex.Lock",
    Cause.WAITGROUP: "sync.WaitGroup.Wait",
    Cause.RWMUTEX_READ: "sync.RWMutex.RLock",
    Cause.RWMUTEX_WRITE: "sync.RWMutex.Lock",
    Cause.COND: "sync.Cond.Wait",
    Cause.SEMA: "semacquire",
    Cause.NO_P: "a P",
}


class QueueKind(IntEnum):
    """In the order in which a P looks at them. Each comment begins with the owner."""

    REALTIME = auto()  # nobody; by rank
    WOKEN = auto()  # a P; Gs woken by a timer or a device, and system Gs
    PINNED = auto()  # an M; Gs that may run only there, by rank
    FOLLOWERS = auto()  # a P; Gs readied by a woken G that runs ahead of others
    INTERRUPTED = auto()  # a P; one G, just preempted, or stolen from such a slot or from runnext
    RUNNEXT = auto()  # a P; one G
    RING = auto()  # a P; 256 Gs
    GLOBAL = auto()  # nobody
    POLICY = auto()  # nobody, or a P if the policy has a queue for each; by key


class Queue(NamedTuple):
    kind: QueueKind
    owner: int = NOBODY


class Event(NamedTuple):
    time: int  # nanoseconds since the scheduler started
    kind: Kind
    m: int = NOBODY  # where it happened
    p: int = NOBODY  # the P that m holds
    g: int = NOBODY
    cause: Cause = Cause.NONE
    other: int = NOBODY
    count: int = 0  # type: ignore[assignment]  # nobody needs tuple.count
    source: Queue | None = None
    source_length: int = 0  # after the event
    target: Queue | None = None
    target_length: int = 0  # after the event
    position: int = 0  # g's place in target, where 0 is the front
    key: int = 0  # g's key in a POLICY target, or its rank in a REALTIME or PINNED one


class G(NamedTuple):
    id: int
    name: bytes = b""  # any bytes but 0, not always UTF-8. Empty if it has none
    parent: int = NOBODY
    is_system: bool = False
    is_realtime: bool = False
    nice: int = 0


@dataclass
class Trace:
    events: list[Event]
    gs: dict[int, G]  # every G that an event names, in order of appearance
    harts: int  # the Ms are 0 to harts - 1
    ps: int  # the most that were in use at once
    policy: str = "go"
    preempt: str = "async"
    slice: int = 10_000_000  # nanoseconds
    seed: int = 0
    panic: str = ""  # the message, if the trace ends in one

    @property
    def ending(self) -> Cause:
        return self.events[-1].cause

    @property
    def lost(self) -> int:
        return sum(event.count for event in self.events if event.kind is Kind.LOST)


class Queues:
    """The Gs in each queue, front first, after the events that have been applied."""

    def __init__(self) -> None:
        self.contents: defaultdict[Queue, deque[int]] = defaultdict(deque)

    def apply(self, event: Event) -> None:
        if event.kind is Kind.LOST:
            self.contents.clear()
        if event.source and event.kind is not Kind.STEAL:  # that only announces its MOVEs
            self.contents[event.source].remove(event.g)
        if event.target:
            self.contents[event.target].insert(event.position, event.g)


class Run(NamedTuple):
    """A bar of a Gantt chart."""

    start: Event
    stop: Event


STOPS = frozenset({Kind.BLOCK, Kind.YIELD, Kind.PREEMPT, Kind.END})


def runs(trace: Trace) -> Iterator[Run]:
    """Each stretch for which a G ran, in the order in which they ended."""
    running: dict[int, Event] = {}
    for event in trace.events:
        if event.kind is Kind.RUN:
            running[event.g] = event
        elif event.kind in STOPS:
            yield Run(running.pop(event.g), event)
        elif event.kind in (Kind.LOST, Kind.FINISH):
            yield from (Run(start, event) for start in running.values())
            running.clear()
