"""Inside GDB: reads Gs, Ps and Ms, by the kernel's debug information alone."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

import gdb

HAS_WAITERS = 1  # in a mutex's owner
IS_PENDING = 1  # in a timer's home

# A G with one of these statuses notes the wait queue, which lies inside what it waits for.
QUEUES = {
    "G_WAITGROUP": ("wait group", "waitgroup", "waiters"),
    "G_COND": ("condition variable", "sync_cond", "waiters"),
    "G_SEMA": ("semaphore", "sync_sema", "waiters"),
    "G_RWMUTEX_READ": ("rwmutex", "rwmutex", "readers"),
    "G_RWMUTEX_WRITE": ("rwmutex", "rwmutex", "writers"),
}


def variable(file: str, name: str) -> gdb.Value:
    """The app may have a variable of the same name, so the kernel's file is named too."""
    return gdb.parse_and_eval(f"'{file}'::{name}")


def is_riscv() -> bool:
    return "riscv" in gdb.selected_inferior().architecture().name()


def sched() -> gdb.Value:
    return variable("sched/m.c", "sched")


def g_pointer_type() -> gdb.Type:
    return sched()["world_stopper"].type


def ms() -> list[gdb.Value]:
    m_pointer = sched()["ps"][0].type.target()["m"].type
    return [variable("kernel/hart.c", "harts")[number].cast(m_pointer)
            for number in range(int(variable("kernel/hart.c", "hart_count")))]


def ps() -> list[gdb.Value]:
    return [sched()["ps"][number] for number in range(int(sched()["p_count"]))]


def constant(name: str) -> int:
    return int(gdb.lookup_static_symbol(name).value())


def live_gs() -> Iterator[gdb.Value]:
    """Each is fetched whole, as a read from QEMU costs far more than its bytes."""
    head = variable("sched/descriptor.c", "all")["list"]
    offset, dead = g_pointer_type().target()["all_link"].bitpos // 8, constant("G_DEAD")
    pointer_type, end, link = g_pointer_type(), int(head.address), int(head["next"])
    while link != end:
        g = gdb.Value(link - offset).cast(pointer_type).dereference()
        g.fetch_lazy()
        if g["status"] != dead:
            yield g
        link = int(g["all_link"]["next"])


def running_ms() -> dict[int, gdb.Value]:
    """By the address of the G that each is running."""
    return {int(m["current"]): m for m in ms()}


def wait_reason(g: gdb.Value) -> str | None:
    reason = variable("sched/info.c", "wait_reasons")[int(g["status"])]
    return str(reason.string()) if reason else None


def function_name(g: gdb.Value) -> str:
    return str(g["fn"]).partition("<")[2].rstrip(">") or "?"


def name_of(g: gdb.Value) -> str:
    """In quotes, with escapes for all that is not plain text; else its function's name."""
    if not g["name"]:
        return function_name(g)
    return repr(g["name"].string("utf-8", "backslashreplace"))


def awaited(g: gdb.Value) -> str:
    """As sched/awaited.c, but for a select's cases."""
    if g["status"] == constant("G_MUTEX"):
        mutex = g["awaited_mutex"]
        with suppress(gdb.MemoryError):  # it has no holder, or lies on a packed stack
            holder = gdb.Value(int(mutex["owner"]) & ~HAS_WAITERS).cast(g_pointer_type())
            if holder["status"] != constant("G_DEAD"):
                return f"mutex {int(mutex):#x}, held by G{int(holder['id'])}"
        return f"mutex {int(mutex):#x}"
    if int(g["status"]) in (constant("G_CHAN_RECEIVE"), constant("G_CHAN_SEND")):
        return f"channel {int(g['awaited']):#x}"
    for status, (kind, struct, queue) in QUEUES.items():
        if g["status"] == constant(status):
            offset = gdb.lookup_type(f"struct {struct}")[queue].bitpos // 8
            return f"{kind} {int(g['awaited']) - offset:#x}"
    if int(g["timer"]["home"]) & IS_PENDING:
        return f"until {int(g['timer']['deadline']) // 1_000_000}ms"
    return ""


def ring_of(p: gdb.Value) -> list[gdb.Value]:
    queue = p["runq"]
    size = queue["ring"].type.range()[1] + 1
    return [queue["ring"][place % size] for place in range(int(queue["head"]), int(queue["tail"]))]
