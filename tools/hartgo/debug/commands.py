"""Inside GDB: info gs, info ps, info ms and g. A class's docstring is its help."""

from __future__ import annotations

import re
from itertools import islice

import gdb

from . import frames, kernel

MOST_GS = 1000  # unless all are asked for
MOST_QUEUED = 12
# Resuming with a G's registers would run that G twice, so `g` takes only commands that look.
LOOKING = r"(bt|backtrace|where|i|info|p|print|output|x|list|ptype|f|frame|faas)\b"
IN_FRAMES = r"(faas|f(rame)? +apply +(all|level( +[\d-]+)+|-?\d+))( +-\w+)* +"


def print_table(rows: list[list[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())


def g_label(g: gdb.Value) -> str:
    return f"G{int(g['id'])}" if g and g["id"] else "-"


def m_label(m: gdb.Value | None) -> str:
    return f"M{int(m['hart']['id'])}" if m else "-"


def state_of(g: gdb.Value, m: gdb.Value | None) -> str:
    return kernel.wait_reason(g) or ("running" if m else "runnable")


class HartgoCommand(gdb.Command):
    def __init__(self, name: str) -> None:
        super().__init__(name, gdb.COMMAND_STATUS)

    def invoke(self, argument: str, _from_tty: bool) -> None:
        self.dont_repeat()
        if not gdb.selected_thread():
            raise gdb.GdbError("The guest has ended.")
        try:
            self.run(argument.strip())
        except gdb.error as error:  # or it would come as a Python exception
            raise gdb.GdbError(str(error)) from None

    def run(self, argument: str) -> None:
        raise NotImplementedError


class InfoGs(HartgoCommand):
    """List the Gs, with what each waits for.
Usage: info gs [all]
Without "all" it stops after 1000."""

    def run(self, argument: str) -> None:
        if argument not in ("", "all"):
            raise gdb.GdbError("Usage: info gs [all]")
        live, running = kernel.live_gs(), kernel.running_ms()
        rows = [["G", "STATE", "M", "NAME", "WAITS FOR"]]
        for g in sorted(islice(live, None if argument else MOST_GS), key=lambda g: int(g["id"])):
            m = running.get(int(g.address))
            rows.append([f"G{int(g['id'])}", state_of(g, m), m_label(m), kernel.name_of(g),
                         kernel.awaited(g)])
        print_table(rows)
        if next(live, None) is not None:
            print("There are more: info gs all lists them.")


class InfoPs(HartgoCommand):
    """List the Ps, with the Gs in their local queues."""

    def run(self, _argument: str) -> None:
        rows = [["P", "STATE", "M", "SLICES", "RUNNEXT", "RING"]]
        for p in kernel.ps():
            state, ring = str(p["status"]).removeprefix("P_").lower(), kernel.ring_of(p)
            more = [f"and {len(ring) - MOST_QUEUED} more"] if len(ring) > MOST_QUEUED else []
            rows.append([f"P{int(p['id'])}", state, m_label(p["m"] if state == "running" else None),
                         str(p["schedtick"]), g_label(p["runq"]["runnext"]),
                         " ".join([*map(g_label, ring[:MOST_QUEUED]), *more]) or "-"])
        print_table(rows)
        print(f"The global queue has {kernel.sched()['global']['list']['length']}.")
        if kernel.sched()["options"]["policy"]:
            queues = {int(p["tasks"]): int(p["tasks"]["length"]) for p in kernel.ps()}
            print(f"The policy's queues have {list(queues.values())}.")


class InfoMs(HartgoCommand):
    """List the Ms, with the P and the G that each has."""

    def run(self, _argument: str) -> None:
        rows = [["M", "STATE", "P", "G"]]
        for m in kernel.ms():
            p, is_idle = m["p"], int(kernel.sched()["idle_ms"]) >> int(m["hart"]["id"]) & 1
            state = "idle" if is_idle else "spinning" if p and p["spinning"] else "running"
            rows.append([m_label(m), state, f"P{int(p['id'])}" if p else "-",
                         g_label(m["current"])])
        print_table(rows)


class InG(HartgoCommand):
    """Show a G's backtrace, or run a command on its stack.
Usage: g ID [COMMAND]
  g 7                               its backtrace
  g 7 bt full                       with the locals of each frame
  g 7 frame apply level 3 print *x  an expression in one frame
  g 7 faas print x                  x, in each frame that has one"""

    def run(self, argument: str) -> None:
        if not (words := re.fullmatch(r"[gG]?(\d+)(?:\s+(.*))?", argument)):
            raise gdb.GdbError("Usage: g ID [COMMAND]. info gs lists the ids.")
        command = words[2] or "backtrace"
        if not re.match(LOOKING, re.sub(f"^({IN_FRAMES})+", "", command)):
            raise gdb.GdbError("g takes only commands that look: bt, frame, info, print, x, list.")
        wanted = int(words[1])
        g = next((g for g in kernel.live_gs() if g["id"] == wanted), None)
        if g is None:
            raise gdb.GdbError(f"There is no G{wanted}. info gs lists them.")
        m = kernel.running_ms().get(int(g.address))
        print(f"G{wanted} {kernel.name_of(g)} [{state_of(g, m)}] {kernel.awaited(g)}".rstrip())
        with frames.selection_kept():
            if g["stack"] and g["context"]["sp"]:
                with frames.standing_in_for(g):
                    gdb.execute(command)
            elif m:
                frames.switch_to_m(m)
                gdb.execute(command)
            elif g["stack"]:
                print("An M is switching to it just now.")
            else:
                print(f"It has yet to start {kernel.function_name(g)}.")


def register() -> None:
    InfoGs("info gs")
    InfoPs("info ps")
    InfoMs("info ms")
    InG("g")
