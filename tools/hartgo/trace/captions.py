"""The words that both viewers put around a trace."""

from __future__ import annotations

from .events import Cause, G, Trace

UNITS = [(10**9, "s"), (10**6, "ms"), (10**3, "us"), (1, "ns")]


def name_of(g: G) -> str:
    """Bytes that are not UTF-8 are spelled out, as \\xff."""
    return g.name.decode(errors="backslashreplace")


def options(trace: Trace) -> str:
    size, unit = next((size, unit) for size, unit in UNITS if trace.slice % size == 0)
    return (f"policy={trace.policy} preempt={trace.preempt} slice={trace.slice // size}{unit} "
            f"seed={trace.seed}")


def warnings(trace: Trace) -> list[str]:
    """What a reader must know before trusting the picture."""
    found = []
    if trace.ending is Cause.PANIC:
        found.append(f"The program ended in a panic: {trace.panic or 'its message is missing'}")
    if trace.ending is Cause.CUT_OFF:
        found.append("This trace is cut off: the log ended before the trace did. "
                     "It is shown as far as it goes.")
    causes = {event.cause for event in trace.events}
    reasons = [reason for cause, reason in [(Cause.BUFFER_FULL, "a trace buffer was full"),
                                            (Cause.DAMAGED, "the log is damaged")]
               if cause in causes]
    if reasons:
        found.append(f"Lost events: {trace.lost:,}, because {' and '.join(reasons)}. After a gap, "
                     "a G is missing from the queues and the times until its next event.")
    return found
