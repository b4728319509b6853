"""Checks that a decoded trace tells a possible story, and lacks nothing."""

from collections import Counter

from hartgo.trace.events import NOBODY, STOPS, Cause, Kind, Queues

READY_AFTER = {Kind.CREATE: {Cause.BOOT, Cause.NEW, Cause.TIMER},
               Kind.YIELD: {Cause.YIELDED},
               Kind.PREEMPT: {Cause.PREEMPTED},
               Kind.BLOCK: {Cause.BY_G, Cause.TIMER, Cause.DEVICE, Cause.CALL_RETURNED}}


def check_promises(trace):
    """Those of hartgo.trace.events, which hold even if events were lost."""
    queues, running, time = Queues(), {}, 0
    assert [event.kind for event in trace.events].index(Kind.FINISH) == len(trace.events) - 1
    for event in trace.events:
        assert event.time >= time and event.m < trace.harts and event.p < trace.ps, event
        assert event.g == NOBODY or event.g in trace.gs, event
        time = event.time
        queues.apply(event)
        if event.source:
            assert len(queues.contents[event.source]) == event.source_length, event
        if event.target:
            assert len(queues.contents[event.target]) == event.target_length, event
        if event.kind is Kind.RUN:
            assert event.m not in running and event.g not in running.values(), event
            running[event.m] = event.g
        elif event.kind in STOPS:
            assert running.pop(event.m) == event.g, event
        elif event.kind is Kind.LOST:
            running.clear()


def check_complete(trace):
    """The decoder makes up for a missing report, with no cause or no source. None may be missing.

    On one hart nothing happens at the same time, so Gs must also leave their queues in order.
    """
    check_promises(trace)
    assert not trace.lost
    queues, last, holders = Queues(), {}, {}
    for index, event in enumerate(trace.events):
        before = last.get(event.g)
        if event.kind is Kind.STEAL:
            loot = trace.events[index + 1:index + 1 + event.count]
            assert {(move.cause, move.source) for move in loot} == {(Cause.STOLEN, event.source)}
        elif event.kind is Kind.CREATE:
            assert not before, event
        elif event.kind is Kind.READY:
            assert event.cause in READY_AFTER[before.kind], (before, event)
        elif event.kind is Kind.RUN and event.cause is Cause.RESUMED:
            assert before.cause is Cause.WORLD_STOP, (before, event)
        elif event.kind is Kind.RUN:
            assert event.source and holders[event.p] == event.m, event
        elif event.kind in (Kind.MOVE, Kind.BLOCK, Kind.PREEMPT, Kind.INTERRUPT):
            assert event.cause, event
        elif event.kind is Kind.P_ACQUIRE:
            assert event.p not in holders, event
            holders[event.p] = event.m
        elif event.kind is Kind.P_RELEASE:
            assert holders.pop(event.p) == event.m, event
        if event.kind is Kind.RUN and event.source and trace.harts == 1:
            may_overtake = event.cause is Cause.GLOBAL_BATCH or trace.policy == "lottery"
            assert queues.contents[event.source][0] == event.g or may_overtake, event
        if event.kind in (*STOPS, Kind.CREATE, Kind.READY, Kind.MOVE, Kind.RUN):
            last[event.g] = event
        queues.apply(event)


def census(trace):
    """How often each kind of event has each cause."""
    return Counter((event.kind, event.cause) for event in trace.events)
