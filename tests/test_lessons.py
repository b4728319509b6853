"""The lessons are true: their commands print what they show, and what they name exists.

A figure that a lesson marks as varying may be any. The function `point_of_APP` then checks what
the lesson says about those figures, both in the real output and in the output that is shown.
"""

import os
import re
import signal
import subprocess
from dataclasses import replace

import pytest

from cases import BOARD
from conftest import BUILD_TIME_LIMIT, environment
from hartgo.host import ROOT
from hartgo.trace.decode import decode
from hartgo.trace.events import Cause, Kind
from lesson_text import (PAGES, anchors, examples, functions_and_their_files, is_path, prose,
                         trace_commands)

MOST_DRIFT = 3  # a counted figure that has moved by this factor is due to be shown afresh
STUCK = (r"gomaxprocs=4 idleprocs=0 threads=4 spinningthreads=0 idlethreads=0 "
         r"runqueue=1 \[0 0 0 0\]$")


def numbers(pattern, output):
    return [tuple(map(float, match.groups())) for match in re.finditer(pattern, output, re.M)]


def point_of_stuck_g(command, output):
    assert ("loop 5" in output) == ("preempt=off" not in command)


def point_of_disk_wait(command, output):
    reads = numbers(r"^polling +read began on M(\d), worker ran on M(\d)", output)
    assert len(reads) == (2 if "CPUS=2" in command else 0)
    assert all(reader != worker for reader, worker in reads)


def point_of_stealing(command, output):
    before, after = ([int(length) for length in queues.split()]
                     for queues in re.findall(r"runqueue=0 \[(.*)\]", output))
    ran = [count for count, in numbers(r"ran (\d+) Gs", output)]
    assert before == [200] and len(ran) == len(after) and min(ran) >= 1 and sum(ran) == 200
    # Each P is running one. Whichever victims the thieves chose, each share is 200 halved.
    assert sum(after) == 200 - len(after)
    assert all(any(abs(length + 1 - share) <= 2 for share in (200, 100, 50, 25))
               for length in after)
    if "ICOUNT=1" in command:
        [(steals, moved)] = numbers(r"steals: (\d+), Gs moved: (\d+)", output)
        assert max(ran) - min(ran) <= 4 and steals < 40 and moved > 150


def point_of_speedup(command, output):
    """The steps are in the lesson's text. Times are judged only if they are counted."""
    times = [time for time, in numbers(r"^\w+ +\d+ +\d+ +\d+ +([\d.]+)", output)]
    if "CPUS=4 ICOUNT=1" in command:
        assert times[1] == pytest.approx(times[0], rel=0.05)
        assert times[3] > times[2] and times[4] / times[5] > 15
    elif "ICOUNT=1" in command:
        assert times[-2] < times[-1] < 1.1 * times[-2]


def point_of_g_cost(command, output):
    rows = numbers(r"^[a-z ]+? +(\d+) +(\d+)$", output)
    if "policy=cfs" in command:
        assert 200 < rows[0][0] < rows[0][1]
        return
    assert all(10 < g < thread / 10 for g, thread in rows) and rows[1][0] > 2 * rows[0][0]
    assert 4096 < numbers(r"takes (\d+) bytes", output)[0][0] < 5000


def point_of_garbage(command, output):
    [(collections, longest)] = numbers(r"(\d+) collections, longest pause (\d+)", output)
    if "-- 25" in command:
        assert collections >= 12 and longest > 1000
        return
    lines = numbers(r"by G(\d+): pause (\d+) us, heap (\d+) -> (\d+) KiB", output)
    for g, _, before, after in lines:
        assert g > 5  # neither main nor a worker
        assert before >= 4096 and 30 < after < 400
    assert longest == max(pause for _, pause, _, _ in lines)
    assert longest - 100 <= numbers(r"late by up to (\d+)", output)[0][0] < longest + 300


def point_of_compare(command, output):
    if "cfs" in command:
        [(turnaround,)] = numbers(r"^cfs +[\d.]+ +([\d.]+)", output)
        assert 2 * turnaround - 80 == pytest.approx(40 * (1024 + 335) / 1024, abs=1)  # job 0's end


def output_of(example, folder):
    """A command with a TIMEOUT never ends. It is stopped once it has printed what is shown."""
    command, is_endless = re.subn(r" TIMEOUT=\d+", "", example.command)
    cpus = re.search(r"CPUS=(\d+)", command)
    variables = environment("", cpus=int(cpus[1]) if cpus else 4, timeout=120)
    if "DISK=" in command and not BOARD.qemu_disk:
        pytest.skip("the board has no disk")
    variables.update(dict.fromkeys(["CPUS", "ICOUNT", "JOBS", "POLICY", "ONLY", "MAKEFLAGS"], ""),
                     OUT=str(folder))
    output = ""
    with subprocess.Popen(command, shell=True, cwd=ROOT, env=variables, stdin=subprocess.DEVNULL,
                          stdout=subprocess.PIPE, text=True, start_new_session=True) as process:
        for line in process.stdout:
            output += line
            if is_endless and example.pattern().fullmatch(output):
                os.killpg(process.pid, signal.SIGTERM)
                process.stdout.read()  # until all that it started has ended
        print(output)
        assert (process.wait(BUILD_TIME_LIMIT) != 0) == bool(is_endless)
    return output


@pytest.mark.parametrize("example", examples(), ids=lambda one: f"{one.page}: {one.command}")
def test_command_prints_what_is_shown(example, tmp_path):
    point = globals()["point_of_" + re.search(r"(?:APP=|(?=compare))(\w+)", example.command)[1]]
    point(example.command, example.shown.replace("~", ""))

    output = output_of(example, tmp_path)
    match = example.pattern().fullmatch(output)
    assert match, f"{example.page} shows:\n{example.shown}"
    point(example.command, output)
    if "CPUS=1 ICOUNT=1" in example.command:
        for shown, real in zip(example.figures_that_vary(), map(float, match.groups())):
            assert shown / MOST_DRIFT <= real <= shown * MOST_DRIFT


SEEN_IN_TRACE = {
    "1-stuck-g": (Kind.READY, Cause.TIMER), "2-netpoll": (Kind.P_RELEASE, Cause.HAND_OFF),
    "3-stealing": (Kind.MOVE, Cause.STOLEN), "4-speedup": (Kind.P_RELEASE, Cause.TURN_ENDED),
    "5-g-and-thread": (Kind.READY, Cause.BY_G), "6-collection": (Kind.WORLD_STOP, Cause.NONE),
    "7-policies": (Kind.PREEMPT, Cause.SLICE_ENDED),
}


@pytest.mark.parametrize("example", trace_commands(), ids=lambda one: one.page)
def test_trace_has_what_the_lesson_points_to(example, tmp_path):
    output_of(replace(example, shown="...\nloop 4 runs on P~0\n..."), tmp_path)  # if it is endless
    events = decode((tmp_path / "trace.log").read_bytes()).events
    assert SEEN_IN_TRACE[example.page] in {(event.kind, event.cause) for event in events}
    assert (tmp_path / "trace.html").exists()


def test_each_lesson_has_an_example_and_a_function_to_read():
    lessons = [page for page in PAGES if page.name[0].isdigit()]
    assert len(lessons) == 7
    for page in lessons:
        assert page.stem in {example.page for example in examples()}
        assert page.stem in {example.page for example in trace_commands()}
        assert list(functions_and_their_files(page))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_what_is_named_exists(page):
    for function, file in functions_and_their_files(page):
        assert file, f"no file follows {function}()"
        definition = rf"^(?:\w.*\b{function}\([^;{{]*\{{|{function}:)"
        assert re.search(definition, (ROOT / file).read_text(), re.M), f"{function}() in {file}"

    source = "".join(file.read_text() for folder in ("apps", "include", "kernel", "sched")
                     for file in (ROOT / folder).rglob("*.[ch]"))
    for name in re.findall(r"`([^`]+)`", prose(page)):
        if is_path(name):
            assert (ROOT / name).exists(), name
        elif re.fullmatch(r"\w+_\w+", name):
            assert re.search(rf"\b{name}\b", source), name

    for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", prose(page)):
        linked = page.parent / target if target else page
        assert linked.exists() and (not anchor or anchor in anchors(linked)), f"{target}#{anchor}"


# What the lessons leave to the reader to try


def test_checks_at_calls_do_not_free_main(guest):
    with guest("stuck_g", cpus=4, args="preempt=call schedtrace=50 -- 50") as live:
        live.wait_for("^loop 4 runs")
        live.wait_for(STUCK)
        for _ in range(5):
            assert re.search(STUCK, live.wait_for(".+")[0])
    assert sorted(re.findall(r"runs on (P\d)", "\n".join(live.lines))) == ["P0", "P1", "P2", "P3"]


@pytest.mark.parametrize("cpus, args", [
    (1, "--"), (2, "--"),
    (1, "preempt=off -- sleep"), (4, "preempt=off -- sleep"), (4, "preempt=call -- sleep")])
def test_all_loops_run_with_preemption_or_a_sleep(run, cpus, args):
    result = run("stuck_g", cpus=cpus, args=f"{args} 10")
    assert result.status == 0 and "all 6 loops run\n" in result.stdout
    assert re.findall(r"^loop (\d)", result.stdout, re.MULTILINE) == list("123456")


@pytest.mark.parametrize("cpus", [1, 2, 4])
def test_gs_spread_by_halves_on_harts_in_parallel(run, cpus):
    point_of_stealing("", run("stealing", cpus=cpus).stdout)


@pytest.mark.parametrize("app, words", [
    ("stuck_g", '"soon"'), ("garbage", '"soon"'), ("disk_wait", "Try DISK=slow")])
def test_bad_argument_or_no_disk_is_refused(run, app, words):
    result = run(app, args="-- soon")
    assert result.status == 1 and words in result.stdout
