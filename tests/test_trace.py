"""Traces, from the kernel's reports to `make trace`. The viewer's files have tests of their own."""

import signal
import subprocess
import sys
import threading
import time

import pytest

from cases import GUEST
from conftest import environment
from hartgo.build import build
from hartgo.host import ROOT, Failure
from hartgo.machine import Machine
from hartgo.qemu import qemu_command
from hartgo.settings import read_settings
from hartgo.trace.command import prepare_directory
from hartgo.trace.decode import decode
from hartgo.trace.events import Cause, Kind, QueueKind, runs
from trace_model import census, check_complete, check_promises

TRACED = GUEST / "traced.c"
COMMAND = [sys.executable, "-m", "hartgo", "trace"]


def console_log(app, args, disturb=None, **variables):
    """All that the kernel prints. `disturb` is called again and again with the machine."""
    settings = read_settings(environment(app, args=args, **{"icount": True, **variables}))
    with Machine(qemu_command(settings, build(settings).image), lambda _firmware: None) as machine:
        def keep_disturbing():
            while machine.qemu.poll() is None:
                disturb(machine)

        limit = threading.Timer(120, machine.stop)
        limit.start()
        if disturb:
            threading.Thread(target=keep_disturbing).start()
        log = b"".join(machine.output())
        limit.cancel()
        return log


def trace_command(folder, app=TRACED, stdin=b"", log="", **variables):
    variables = {**environment(app, **variables), "OUT": str(folder), "LOG": str(log)}
    return subprocess.run(COMMAND, cwd=ROOT, env=variables, input=stdin, capture_output=True,
                          timeout=600)


def trace_in(folder):
    assert (folder / "trace.html").stat().st_size and (folder / "trace.json").stat().st_size
    return decode((folder / "trace.log").read_bytes())


# What is recorded

def test_story_of_three_gs():
    trace = decode(console_log(TRACED, "trace=1 seed=5 slice=3ms -- story"))
    check_complete(trace)
    assert (trace.policy, trace.seed, trace.slice, trace.harts) == ("go", 5, 3_000_000, 1)
    assert trace.gs[2][1:] == (b'</script>\n"\xff\x1e longer than eight', 1, False, False, -3)
    story = [(event.kind.name, event.g, event.cause.name, event.other,
              (event.target or event.source).kind.name if event.target or event.source else "")
             for event in trace.events if event.g > 1 and event.kind is not Kind.INTERRUPT]
    assert story == [
        ("CREATE", 2, "BY_G", 1, ""), ("READY", 2, "NEW", 1, "RUNNEXT"),
        ("RUN", 2, "NONE", -1, "RUNNEXT"), ("BLOCK", 2, "CHAN_RECEIVE", -1, ""),
        ("CREATE", 3, "TIMER", -1, ""), ("READY", 3, "TIMER", -1, "WOKEN"),
        ("RUN", 3, "NONE", -1, "WOKEN"), ("READY", 2, "BY_G", 3, "RUNNEXT"),
        ("END", 3, "NONE", -1, ""), ("RUN", 2, "NONE", -1, "RUNNEXT"), ("END", 2, "NONE", -1, "")]
    assert (trace.ending, trace.events[-1].g) == (Cause.EXIT, 1)


@pytest.mark.parametrize("topic, cases, cpus, options, expected", [
    ("traced", "show_order", 1, "", "MOVE.DISPLACED MOVE.OVERFLOW MOVE.GLOBAL_BATCH YIELD.NONE "
                                    "RUN.GLOBAL_TURN BLOCK.WAITGROUP"),
    ("traced", "often_idle", 4, "", "STEAL.NONE MOVE.STOLEN M_SPIN.NONE M_WAKE.NONE M_SLEEP.NONE "
                                    "INTERRUPT.IPI P_RELEASE.NO_WORK"),
    ("traced", "often_idle", 2, "policy=cfs gomaxprocs=3", "MOVE.STOLEN"),
    ("timing", "woken_g_preempts_spinners_at_once", 1, "",
     "PREEMPT.WOKEN_G PREEMPT.SLICE_ENDED MOVE.SLICE_ENDED"),
    ("realtime", "counted_1_khz_loop_is_on_time_under_load", 1, "policy=rr", "PREEMPT.REALTIME_G"),
    ("inheritance", "holder_in_a_ring holder_that_is_pinned", 1, "",
     "MOVE.RERANKED BLOCK.MUTEX"),
    ("blocking", "many_calls_at_once_keep_their_ms everything_works_inside_a_call", 2,
     "gomaxprocs=1 slice=2ms",
     "CALL_BEGIN.NONE CALL_END.NONE P_RELEASE.HAND_OFF BLOCK.NO_P READY.CALL_RETURNED"),
    ("procs", "surplus_ps_take_turns_and_retired_ones_run_nothing", 2, "slice=2ms",
     "GOMAXPROCS.NONE PREEMPT.TURN_ENDED P_RELEASE.TURN_ENDED"),
    ("traced", "stop_beside_a_running_g", 2, "",
     "WORLD_STOP.NONE PREEMPT.WORLD_STOP RUN.RESUMED WORLD_START.NONE"),
])
def test_every_mechanism_is_reported(topic, cases, cpus, options, expected):
    log = console_log(GUEST / f"{topic}.c", f"trace=1 {options} -- {cases}", cpus=cpus)
    trace = decode(log)
    assert b"FAILED" not in log
    check_complete(trace)
    assert set(expected.split()) <= {f"{kind.name}.{cause.name}" for kind, cause in census(trace)}


def test_harts_in_parallel_tell_one_story():
    check_complete(decode(console_log(TRACED, "trace=1 slice=100us -- show_order often_idle",
                                      cpus=4, icount=False)))


def test_a_trace_changes_no_decision():
    traced, untraced = (console_log(TRACED, f"trace={on} slice=3600s -- show_order")
                        for on in (1, 0))
    assert untraced.startswith(b"order ") and traced.startswith(untraced)


def test_textbook_figures_can_be_read_from_the_trace():
    trace = decode(console_log("jobs", "trace=1 policy=rr slice=1ms -- 5 5 5"))
    check_complete(trace)
    turns = [run for run in runs(trace) if run.stop.time - run.start.time > 500_000]
    first = turns[0].start
    assert [run.start.g - first.g for run in turns] == [0, 1, 2] * 5
    assert first.source.kind is QueueKind.POLICY
    for ends in ([run.stop for run in turns[-3:]],
                 [event for event in trace.events if event.kind is Kind.END]):
        assert [(end.time - first.time) / 1e6 for end in ends] == pytest.approx(
            [13, 14, 15], abs=0.1)


def wake_main_loop(machine):
    """As a busy host does, only far more often. QEMU has no use for this signal."""
    if machine.decoder.started:
        machine.qemu.send_signal(signal.SIGALRM)
    time.sleep(0.0001)


@pytest.mark.parametrize("cpus", [1, 2, 4])
def test_counted_traces_are_the_same_byte_for_byte(cpus):
    logs = {console_log(TRACED, "trace=1 seed=7 -- often_idle", disturb, cpus=cpus)
            for disturb in (None, wake_main_loop)}
    assert len(logs) == 1 and decode(*logs).ending is Cause.EXIT


def test_the_seed_shows_in_the_trace():
    first, second = (decode(console_log(TRACED, f"trace=1 seed={seed} -- often_idle", cpus=4))
                     for seed in (1, 2))
    assert first.events != second.events


@pytest.mark.parametrize("size", ["yes", "8", "0M", "8MB", "999999G", "99999999999999999999K"])
def test_bad_size(size):
    assert b"bad boot option trace=" in console_log(TRACED, f"trace={size}")


# The command

def test_output_and_status_are_those_of_a_run(tmp_path):
    result = trace_command(tmp_path / "new/folder", args="-- show_unfinished_line")
    assert (result.returncode, result.stdout) == (3, b"no line end")
    assert trace_in(tmp_path / "new/folder").ending is Cause.EXIT


def test_full_buffer_keeps_the_start_and_the_panic(tmp_path):
    result = trace_command(tmp_path, args="trace=64K -- long_run_then_panic", icount=True)
    assert result.returncode == 2 and result.stdout.startswith(b"in mid-line\npanic: abort\n")
    trace = trace_in(tmp_path)
    check_promises(trace)
    whole = decode(console_log(TRACED, "trace=1 -- long_run_then_panic"))
    assert [event.cause for event in trace.events if event.kind is Kind.LOST] == [Cause.BUFFER_FULL]
    assert len(trace.events) + trace.lost == pytest.approx(len(whole.events), abs=20)
    assert f"{trace.lost:,} events were lost for lack of room".encode() in result.stderr
    assert (trace.gs[1].name, trace.ending, trace.panic) == (b"main", Cause.PANIC, "abort")
    assert census(trace)[Kind.END, Cause.NONE] == 2


def test_timeout_keeps_the_trace_of_stuck_ps(tmp_path):
    """Input that the app never reads must not keep the request from the kernel."""
    result = trace_command(tmp_path, cpus=2, args="preempt=off -- stuck", timeout=1,
                           stdin=bytes(200_000))
    assert result.returncode == 124 and b"stopped after TIMEOUT=1 " in result.stderr
    assert trace_in(tmp_path).ending is Cause.REQUEST


def test_ctrl_c_keeps_the_trace_of_stuck_ps(tmp_path):
    variables = {**environment(TRACED, cpus=2, args="preempt=off -- stuck"), "OUT": str(tmp_path)}
    (tmp_path / "input").write_bytes(b"\x03" * 200_000)  # from a file, it is data
    with (tmp_path / "input").open() as stdin, subprocess.Popen(
            COMMAND, cwd=ROOT, env=variables, stdin=stdin, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"read 20000 with sum 60000\n"
        process.send_signal(signal.SIGINT)
        assert (process.stdout.read(), process.wait()) == (b"", 130)
    trace = trace_in(tmp_path)
    check_complete(trace)
    assert trace.ending is Cause.REQUEST and census(trace)[Kind.READY, Cause.DEVICE]


def test_out_has_a_default(monkeypatch, tmp_path):
    monkeypatch.delenv("OUT", raising=False)
    monkeypatch.setattr("hartgo.trace.command.BUILD", tmp_path)
    assert prepare_directory() == tmp_path / "trace" and (tmp_path / "trace").is_dir()


# A log that a serial terminal has saved

@pytest.fixture(scope="module")
def lines():
    return console_log(TRACED, "trace=1 -- often_idle", cpus=2).splitlines()


def test_noise_and_earlier_runs_are_passed_over(lines):
    def as_saved(line):
        return b"[12:00:01] \x1b[0m" + b"\r\n".join(line[at:at + 80]
                                                    for at in range(0, len(line), 80))

    log = b"\r\n".join([b"\xff\0U-Boot ~hartgo1 AAAAAAAAAA~", *lines[:5], *map(as_saved, lines)])
    assert decode(log + b"\r\n=> ") == decode(b"\n".join(lines))


@pytest.mark.parametrize("index", [2, 3, 5, -2])
def test_a_garbled_line_costs_only_its_own_events(lines, index):
    garbled = list(lines)
    garbled[index] = garbled[index][:12] + garbled[index][12:].swapcase()
    trace, whole = decode(b"\n".join(garbled)), decode(b"\n".join(lines))
    check_promises(trace)
    assert (trace.ending, trace.harts) == (Cause.EXIT, 2)
    if index == 2:
        assert (trace.policy, trace.lost) == ("unknown", 0)  # it was the header
    else:
        assert census(trace)[Kind.LOST, Cause.DAMAGED] == 1 and 0 < trace.lost < 400
        assert len(trace.events) + trace.lost == pytest.approx(len(whole.events), abs=50)


def test_cut_off_log_opens_as_far_as_it_goes(lines, tmp_path):
    whole = b"\r\n".join(lines)
    (tmp_path / "log").write_bytes(whole[:len(whole) // 2])
    result = trace_command(tmp_path / "out", log=tmp_path / "log")
    assert result.returncode == 0 and b"the trace is cut off after" in result.stderr
    assert (tmp_path / "out/trace.html").exists()
    *kept, last = decode(whole[:len(whole) // 2]).events
    assert last.cause is Cause.CUT_OFF and len(kept) > 1000
    assert kept == decode(whole).events[:len(kept)]


def test_log_without_a_trace_or_of_another_version(lines):
    with pytest.raises(Failure, match="holds no trace"):
        decode(b"hello\r\n")
    with pytest.raises(Failure, match="version 2 of the format"):
        decode(b"\n".join(lines).replace(b"~hartgo1", b"~hartgo2"))
