"""make debug, with GDB's commands from a pipe and from a terminal."""

import os
import re
import subprocess
from pathlib import Path

from cases import GUEST
from conftest import BUILD_TIME_LIMIT, environment
from hartgo.host import ROOT
from terminals import on_terminal

APP = GUEST / "debuggee.c"
MAKE_DEBUG = ["make", "-s", "debug"]


def debug(*commands, **variables):
    """Returns the answer to each command, after what is shown before the first."""
    result = subprocess.run(MAKE_DEBUG, env=environment(APP, **variables), cwd=ROOT, text=True,
                            input="\n".join(commands) + "\n", stdout=subprocess.PIPE,
                            stderr=subprocess.STDOUT, timeout=BUILD_TIME_LIMIT)
    print(result.stdout)
    assert not re.search(r"Python Exception|not saved|Backtrace stopped| in \?\? ", result.stdout)
    assert "lwip" not in result.stdout  # the linker has dropped it, but not its descriptions
    return result.stdout.split("(gdb) ")


def test_gs_are_listed_and_their_locals_shown():
    start, _, _, gs, ps, ms, parked, preempted, running, resumed, missing, unmapped, end, _ = debug(
        "break all_in_place", "continue", "info gs", "info ps", "info ms", "g 2 bt full",
        "g 4 faas print step", "g 1", "g 2 faas continue", "g 9",
        "print *(char *)chan->receivers.first->g->context.sp",
        "continue", args="packing=always", icount=True)
    assert re.search(r"main \(argc=1.*debuggee.c:\d+\n\d+\s+int number = 0;", start, re.DOTALL)
    assert re.search(r"G1 +running +M0 +'main'\nG2 +chan receive +- +'clear\\x1b\[2J' +channel 0x.*"
                     r"\nG3 +sync.Mutex.Lock +- +locker +mutex 0x\w+, held by G1\nG4 +runnable", gs)
    assert re.search(r"G4 +runnable +- +spinner\nG5 +sleep +- +sleeper +until 1000000ms", gs)
    channel = re.search(r"channel (0x\w+)", gs)[1]
    assert re.search(rf"chan_recv\s+\([^)]*c={channel}", parked)
    assert re.search("P0 +running +M0", ps) and re.search("M0 +running +P0 +G1", ms)
    assert re.search(r'wait_with \(number=21\).*local = 42.*word = "on the stack"', parked,
                     re.DOTALL)
    assert "$1 = 7" in preempted and "#0  all_in_place" in running
    assert "only commands that look" in resumed and "There is no G9" in missing
    assert "Cannot access memory" in unmapped  # so G2 was packed, and still is
    assert "number?" in end  # so the registers that were lent have come back


def test_panic_stops_with_the_faulting_frame_in_reach():
    _, panic, pointer, *_ = debug("continue", "faas print pointer", args="-- crash", cpus=2)
    assert "Breakpoint" in panic and "all_in_place" in pointer and "(int *) 0x0" in pointer


def descendants(pid):
    children = [child for task in Path(f"/proc/{pid}/task").iterdir()
                for child in (task / "children").read_text().split()]
    return [*children, *(found for child in children for found in descendants(child))]


def test_two_sessions_on_terminals(program):
    program(APP, cflags="-O0")
    with on_terminal(MAKE_DEBUG, environment(APP)) as first, \
            on_terminal(MAKE_DEBUG, environment(APP)) as second:
        for screen in first, second:
            screen.wait_for(r"\(gdb\) ")
            screen.type("continue\n")
            screen.wait_for(r"number\?")
        first.type("\x03")
        first.wait_for(r"SIGINT(.*\n)+\(gdb\) ")
        first.type("info gs\n")
        first.wait_for(r"G1 +IO wait(.*\n)+\(gdb\) ")
        processes = descendants(first.process.pid)
        first.type("quit\n")
        assert first.process.wait(30) == 0 and first.mode() == first.first_mode
        assert len(processes) == 3 and not any(os.path.exists(f"/proc/{pid}") for pid in processes)

        second.type("21\n")
        second.wait_for("twice is 42")
        second.wait_for("the app has ended, with status 3")
        second.type("quit\n")
        second.wait_for("exit status 3")
