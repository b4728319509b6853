"""Traces written by hand, for what is hard to get from a real run."""

from hartgo.trace.events import NOBODY, Cause, Event, G, Kind, Queue, QueueKind, Queues, Trace

GLOBAL = Queue(QueueKind.GLOBAL)


def ring(p):
    return Queue(QueueKind.RING, p)


class Script:
    """Each M holds the P of the same number. Set `now`, or let each event take `pace` ns."""

    def __init__(self, harts=2, pace=0):
        self.trace = Trace([], {}, harts, harts)
        self.queues = Queues()
        self.now, self.pace = 0, pace
        for m in range(harts):
            self.add(Kind.P_ACQUIRE, m)

    def add(self, kind, m=0, g=NOBODY, cause=Cause.NONE, **fields):
        source, target = fields.get("source"), fields.get("target")
        if target:
            fields["target_length"] = len(self.queues.contents[target]) + 1
            fields.setdefault("position", fields["target_length"] - 1)
        if source:
            fields["source_length"] = len(self.queues.contents[source]) - 1
        event = Event(self.now, kind, m, m, g, cause, **fields)
        self.queues.apply(event)
        self.trace.events.append(event)
        self.now += self.pace

    def start(self, g, target, name=b"", m=0, parent=NOBODY, **fields):
        self.trace.gs[g] = G(g, name, parent)
        self.add(Kind.CREATE, m, g, Cause.BOOT if parent == NOBODY else Cause.BY_G, other=parent)
        self.add(Kind.READY, m, g, Cause.BOOT if parent == NOBODY else Cause.NEW, other=parent,
                 target=target, **fields)

    def run_next(self, m, source=None):
        g = self.queues.contents[source or ring(m)][0]
        self.add(Kind.RUN, m, g, source=source or ring(m))
        return g

    def steal(self, thief, victim):
        count = (len(self.queues.contents[ring(victim)]) + 1) // 2
        self.add(Kind.M_SPIN, thief)
        self.add(Kind.STEAL, thief, other=victim, count=count, source=ring(victim))
        for _ in range(count):
            self.add(Kind.MOVE, thief, self.queues.contents[ring(victim)][0], Cause.STOLEN,
                     count=count, source=ring(victim), target=ring(thief))

    def finish(self, cause=Cause.EXIT, panic=""):
        self.add(Kind.FINISH, cause=cause)
        self.trace.panic = panic
        return self.trace


def small_script(names=(b"main", b"left", b"right")):
    """G1 starts G2 and G3, and waits. P1 steals G2, which wakes G1. G3 is preempted once."""
    script = Script()
    script.start(1, ring(0), names[0])
    script.run_next(0)
    script.now = 1000
    script.start(2, ring(0), names[1], parent=1)
    script.start(3, ring(0), names[2], parent=1)
    script.now = 2000
    script.steal(1, 0)
    script.now = 3000
    script.run_next(1)
    script.now = 4000
    script.add(Kind.BLOCK, 0, 1, Cause.CHAN_RECEIVE)
    script.run_next(0)
    script.now = 6000
    script.add(Kind.READY, 1, 1, Cause.BY_G, other=2, target=ring(1))
    script.now = 7000
    script.add(Kind.PREEMPT, 0, 3, Cause.SLICE_ENDED)
    script.add(Kind.READY, 0, 3, Cause.PREEMPTED, target=GLOBAL)
    script.now = 8000
    script.add(Kind.END, 1, 2)
    script.run_next(1)
    script.now = 9000
    script.run_next(0, GLOBAL)
    script.now = 10000
    return script


def large_trace(events, gs, harts=4):
    """All the Gs are alive at once, and take turns: each wakes the one that ran before it."""
    script = Script(harts, pace=700)
    for g in range(1, gs + 1):
        script.start(g, GLOBAL, b"worker %d" % g)
    waiting = {}
    while len(script.trace.events) < events:
        for m in range(harts):
            g = script.run_next(m, GLOBAL)
            if m in waiting:
                script.add(Kind.READY, m, waiting[m], Cause.BY_G, other=g, target=GLOBAL)
            script.add(Kind.BLOCK, m, g, Cause.CHAN_RECEIVE)
            waiting[m] = g
    return script.finish()
