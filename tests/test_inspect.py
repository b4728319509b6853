"""<hartgo/inspect.h>, and the key that dumps all Gs."""

import re
import signal

import pytest

from cases import GUEST, check_cases, run_case
from conftest import RUNNER, environment
from terminals import on_terminal

APP = GUEST / "inspect.c"
CTRL_T = "\x14"


@pytest.mark.parametrize("packing, stacks", [("off", "not packed"), ("always", "packed")])
def test_reports_name_what_is_awaited(run, packing, stacks):
    result = run_case(run, "inspect", "reports_name_what_is_awaited", f"packing={packing}",
                      icount=True)
    assert result.stdout == f"all named, {stacks}\n"


def test_walks_and_reports_beside_other_harts(run):
    check_cases(run, "inspect", ["walk_meets_each_lasting_g_once", "harts_freeze_each_other",
                                 "names_are_plain_text"], cpus=2)


@pytest.mark.parametrize("policy", ["go", "mlfq"])
def test_shorter_slice_acts_at_once(run, policy):
    check_cases(run, "inspect", ["shorter_slice_acts_at_once"], options=f"policy={policy}",
                icount=True)


def test_key_dumps_a_stuck_app_that_never_reads(program):
    program(APP)
    with on_terminal(RUNNER, environment(APP, cpus=2, args="preempt=off -- get_stuck")) as screen:
        screen.wait_for("stuck\n")
        for _ in range(2):
            screen.type(CTRL_T)
            dump = screen.wait_for("end of the dump of 63 Gs\n")
            assert sorted(re.findall(r"\[running\]:\n  runs on M(\d) .*\n  loop_for_good ", dump)
                          ) == ["0", "1"]
            assert dump.count(", whose counter is 1\n") == 50 and "and 10 more Gs in the" in dump
        screen.type("\x03")
        assert screen.process.wait(30) == 128 + signal.SIGINT
        assert screen.mode() == screen.first_mode


@pytest.mark.parametrize("options, line", [("", "6162"), ("dumpkey=0", "611462")])
def test_key_on_a_terminal_is_data_only_if_asked(program, options, line):
    program(APP)
    with on_terminal(RUNNER, environment(APP, args=f"{options} -- show_a_line_in_hex")) as screen:
        screen.wait_for(r"line\?\n")
        screen.type(f"a{CTRL_T}b\n")
        shown = screen.wait_for("ok show_a_line_in_hex")
    assert f"\n{line}\n" in shown and ("end of the dump" in shown) == (not options)


def test_pipe_has_no_key_but_sigquit_dumps(guest):
    with guest(APP, args="-- show_a_line_in_hex") as live:
        live.wait_for(r"line\?")
        live.process.send_signal(signal.SIGQUIT)
        live.wait_for("end of the dump of 1 Gs")
        live.write(f"{CTRL_T}\x16{CTRL_T}\n")
        live.wait_for("^141614$")
        assert live.wait() == 0
