"""APP=shell, through pipes and on a terminal."""

import re

import pytest

from conftest import RUNNER, environment
from terminals import on_terminal

UP, DOWN, RIGHT, LEFT, HOME, DELETE = "\x1b[A", "\x1b[B", "\x1b[C", "\x1bOD", "\x1b[1~", "\x1b[3~"

# What is typed, and the answer.
TYPED = [
    ("slice 1ms\n", "the slice is 1ms, and was 10ms"),
    ("  SLICE \t 2 MS \r", "the slice is 2ms, and was 1ms"),
    ("slice=3ms # a comment\r\n", "the slice is 3ms, and was 2ms"),
    ("slicx\x7fe 4mx\bs\n", "the slice is 4ms, and was 3ms"),
    ("\x7fjunk\x15slice junk\x175ms\n", "the slice is 5ms, and was 4ms"),
    (f"{UP}{UP}{DOWN}{LEFT}{LEFT}0\n", "the slice is 50ms, and was 5ms"),
    (f"xsice{HOME}{DELETE}{RIGHT}l\n", "the slice is 50ms"),
    ("\ufeffhartgo> \x1b[200~slice\u00a0500µs\x1b[201~\n", "the slice is 500us, and was 50ms"),
    ("slice 1ms" + " " * 300 + "\n", "that line is too long, and was not run: the limit is 255"),
    ("slice 7\n", '"7" is not a duration with its unit'),
    ("slice 1 5ms\n", '"1 5ms" is not a duration with its unit'),
    ("slice 1ns\n", "a slice lasts from 10us to 3600s"),
    ("sliec\n", 'there is no command "sliec"; did you mean "slice"?'),
    ("xyzzy\x1b[2J\a\n", 'there is no command "xyzzy"; try gs, ps, ms,'),
    ("start spinners\n", 'there is no workload "spinners"; did you mean "spin"?'),
    ("start spin 1.5\n", '"1.5" is not a whole number from 1 to 2000000'),
    ("start spin nice 20\n", "nice takes a number from -20 to 19"),
    ("stop 9\n", "no such workload is running"),
    ("gomaxprocs 257\n", '"257" is not a whole number from 1 to 256'),
    ("GOMAXPROCS=3\n", "gomaxprocs is 3, and was 1"),
    ("g\n", "usage: g ID"),
    ("g 99999999999999999999\n", '"99999999999999999999" is not a whole number'),
    ("g G77\n", "there is no G77"),
    ("slice", "the slice is 500us"),
]


def answers(run, typed, **variables):
    """What follows each prompt and its echo."""
    result = run("shell", stdin=typed.encode(), **variables)
    assert result.status == 0 and "\x1b" not in result.stdout
    return [part.partition("\n")[2] for part in result.stdout.split("\nhartgo> ")[1:]]


def test_what_people_type(run):
    given = answers(run, "".join(typed for typed, _ in TYPED))
    assert len(given) == len(TYPED) + 1
    for answer, (_, expected) in zip(given, TYPED):
        assert answer.startswith(expected)


def test_partial_deadlock_is_shown_beside_running_gs(guest):
    with guest("shell", cpus=2) as live:
        live.write("start deadlock\nstart stuck 3\n")
        states = []
        while states != ["sync.Mutex.Lock"] * 2:
            live.write("gs deadlock\n")
            states = [live.wait_for(rf"^G{number} +(\S+)")[1] for number in (3, 4)]
        live.write("g 3\nps\nms\nstart pingpong\nstop all\ngs\n")
        for line in ["waits for mutex 0x\\w+, which G4 holds", "is in a deadlock: G3 -> G4 -> G3",
                     "  lock_both ", r"^P1 ", r"^M\d +running +P\d +G2 ", "> gs$"]:
            live.wait_for(line)
        live.close_stdin()
        assert live.wait() == 0
    assert [line.split()[0] for line in live.lines[live.lines_seen:-1]] == ["G", "G1", "G2"]


def test_top_shows_the_shares_that_weights_give(run):
    """Nice 0 and 5 weigh 1024 and 335. top ends at the next command, and leaves it whole."""
    top = answers(run, "start stuck\nstart stuck nice 5\ntop\nquit\nslice\n",
                  args="policy=stride slice=1ms", icount=True)
    shares = dict(re.findall(r"^G([34]) +([\d.]+)", top[2], re.MULTILINE))
    assert [float(shares[g]) for g in "34"] == pytest.approx([75.3, 24.7], abs=1)
    assert top[3:] == [""]


@pytest.mark.parametrize("options", ["policy=fifo", "policy=cfs", "preempt=off"])
def test_answers_beside_spinners(guest, options):
    with guest("shell", args=options) as live:
        live.write("start spin 3\n")
        run_time = 0
        while not run_time:
            live.write("gs spin\n")
            run_time = sum(float(live.wait_for(r"^G\d+ +\S+ +\S+ +0 +(\S+)")[1]) for _ in range(3))
        live.write("stop spin\nworkloads\n")
        live.wait_for("there are no workloads")


def test_crowd_is_listed_in_brief_and_one_too_large_is_refused(run):
    given = answers(run, "start park 5,000\ngs\nstart pingpong 30000\nworkloads\nstop 1\ngs\n",
                    mem="20M")  # so their stacks must be packed
    assert len(given[1].splitlines()) == 52 and "... and 4952 more" in given[1]
    assert "memory for only" in given[2] and given[3] == "workload 1: park, 5000 Gs, nice 0"
    assert len(given[5].splitlines()) == 3


def test_terminal_gets_keys_at_once_and_its_mode_back(program):
    program("shell")
    with on_terminal(RUNNER, environment("shell")) as screen:
        screen.wait_for("hartgo> ")
        screen.type("to")
        assert screen.wait_for("to") == "to"
        screen.type("p\r")
        assert screen.wait_for("\x1b\\[5A\x1b\\[J").startswith("p\npolicy=go")
        screen.type("q")
        screen.wait_for("hartgo> ")
        screen.type("\x04")
        assert screen.process.wait(30) == 0
        assert screen.mode() == screen.first_mode
