"""sched/ on the host, with threads for harts, under the sanitizers. See tests/host."""

import functools
import re
import shutil
import subprocess

import pytest

from hartgo.host import BUILD, JOBS, ROOT, execute, locked
from hartgo.trace.decode import decode
from trace_model import check_complete

PROGRAMS = ["queues", "idle", "channels", "select", "locks", "timers", "lifetimes", "trace",
            "primitives", "cancellation"]
# Harts, Ps, and the slice in microseconds.
MACHINES = [(1, 1, 100), (2, 2, 10000), (4, 4, 20), (8, 8, 1000), (2, 1, 1000), (4, 2, 100)]
PANIC_STATUS = 2

under_each_sanitizer = pytest.mark.parametrize("sanitizer", ["thread", "address"])


@functools.cache
def build(sanitizer, root=ROOT):
    with locked(BUILD / f"host-{sanitizer}"):
        execute("make", "--silent", f"--jobs={JOBS}", "--file=tests/host/Makefile", "CC=gcc",
                f"SANITIZER={sanitizer}", cwd=root)
    return root / "build" / f"host-{sanitizer}"


@functools.cache
def at_fixed_addresses():
    """TSan cannot start where addresses are very random. A container may forbid the cure."""
    prefix = ["setarch", "--addr-no-randomize"]
    return prefix if subprocess.run([*prefix, "true"], capture_output=True).returncode == 0 else []


def run_on_host(*command):
    """Returns the status and all the output. A lost wake-up ends in the time limit."""
    words = [*at_fixed_addresses(), *map(str, command)]
    print(*words)  # shown if the test fails
    result = subprocess.run(words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                            timeout=120)
    print(result.stdout[-8000:])
    return result.returncode, result.stdout


def stress(folder, program):
    """Runs a program on each of the machines."""
    for seed, (harts, ps, time_slice) in enumerate(MACHINES):
        yield run_on_host(folder / "stress", program, harts, ps, seed, time_slice)


@under_each_sanitizer
@pytest.mark.parametrize("program", PROGRAMS)
def test_stress(sanitizer, program):
    for status, output in stress(build(sanitizer), program):
        assert status == 0
        if program == "trace":
            assert re.search(r"^SCHED .*\n  P0: (.*\n)+?  M0: (.*\n)+?  G1: ", output, re.MULTILINE)
        else:
            assert output == ""


@under_each_sanitizer
def test_true_deadlock_is_found(sanitizer):
    for status, output in stress(build(sanitizer), "deadlock"):
        assert status == PANIC_STATUS and output.startswith("panic: deadlock")
        assert sorted(re.findall(r"\[(.*)\]:", output)) == sorted(
            ["sync.WaitGroup.Wait", *3 * ["chan receive", "select", "sync.Mutex.Lock"]])


@under_each_sanitizer
def test_send_that_races_with_close_panics(sanitizer):
    for outcome in stress(build(sanitizer), "closed_send"):
        assert outcome == (PANIC_STATUS, "panic: send on closed channel\n")


@pytest.mark.parametrize("seed", range(4))
def test_wheel_agrees_with_its_model(seed):
    status, output = run_on_host(build("address") / "wheel_model", seed)
    assert status == 0 and int(re.search(r"(\d+) fired", output)[1]) > 1000


def test_a_missing_release_is_reported(tmp_path):
    """The set-up can fail: nothing in the host's machine supplies an order that sched/ lacks."""
    for folder in "include", "kernel", "sched", "tests/host":
        shutil.copytree(ROOT / folder, tmp_path / folder)
    header = tmp_path / "sched/runq.h"
    weakened, changes = re.subn(r"word_store_release(?=\(&q->tail)", "word_store",
                                header.read_text())
    assert changes
    header.write_text(weakened)
    status, output = run_on_host(build("thread", tmp_path) / "stress", "queues", 4, 4, 0)
    assert status != 0 and "ThreadSanitizer: data race" in output


@under_each_sanitizer
@pytest.mark.parametrize("turn, policy", enumerate(
    [*3 * ["go"], "cfs", "fifo", "rr", "sjf", "stcf", "priority", "mlfq", "stride", "lottery"]))
def test_the_whole_model(sanitizer, turn, policy):
    """Each policy in each mode of preemption, with the machines taking turns."""
    for seed, mode in enumerate(["async", "call", "off"], turn):
        harts, ps, time_slice = [(4, 4, 200), (2, 5, 1000), (4, 2, 100), (1, 2, 500)][seed % 4]
        assert run_on_host(build(sanitizer) / "stress", "model", harts, ps, seed, time_slice,
                           policy, mode) == (0, "")


@pytest.mark.parametrize("policy", ["go", "cfs", "priority"])
def test_trace_of_the_whole_model_lacks_nothing(policy):
    status, output = run_on_host(build("thread") / "stress", "model", 4, 3, 0, 200, policy,
                                 "async", 256)
    assert status == 0
    check_complete(decode(output.encode()))
