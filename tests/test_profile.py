"""`make profile`, on a program whose counts are known."""

import re
import signal
import subprocess
import sys

import pytest

from conftest import environment
from hartgo.host import ROOT

APP = ROOT / "tests/guest/profiled.c"
PROFILER = [sys.executable, "-m", "hartgo", "profile"]
EXACT_ROW = r"10,100,000 +\S+ +101,000 +hundred_instructions\n"


def profile(*options, **variables):
    return subprocess.run([*PROFILER, *options], env=environment(APP, **variables), cwd=ROOT,
                          stdin=subprocess.DEVNULL, capture_output=True, text=True)


def test_counts_are_exact_with_harts_in_parallel():
    result = profile("--function=hundred_instructions", "--sharing", cpus=2)
    assert result.returncode == 3 and result.stdout.startswith("finished\n")
    assert re.search(EXACT_ROW, result.stdout)
    assert "cache lines moved between harts" in result.stdout
    assert not re.search(r"\d{2}  atomic_and_two_fences  ", result.stdout)  # on its own word
    # On ARM, an atomic that is interrupted is tried again.
    assert re.search(r" 100,000 +100,0\d\d +200,000  atomic_and_two_fences\n", result.stdout)
    assert re.search(r"tests/guest/profiled.c:12: __asm__.*\n( +101,000 +\w+  nop\n){99}",
                     result.stdout)


def test_spans_and_the_longest_stretch(tmp_path):
    profile("--from=hundred_instructions", "--to=atomic_and_two_fences",
            f"--out={tmp_path}/report", icount=True, args="preempt=off")
    report = (tmp_path / "report").read_text()
    assert re.match(r"100,000 spans of 10[12] to ", report)
    longest = re.search(r"instructions:\n +(\S+)  from masked_for_long, .* masked_for_long", report)
    assert 103000 <= int(longest[1].replace(",", "")) < 104100  # with the loop and its calls


def test_a_run_that_is_interrupted_keeps_its_profile():
    with subprocess.Popen(PROFILER, env=environment(APP, args="-- forever"), cwd=ROOT, text=True,
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == "finished\n"
        process.send_signal(signal.SIGINT)
        assert re.search(EXACT_ROW, process.stdout.read())


@pytest.mark.parametrize("options, message", [
    (["--function=hundred_instruction"], "Did you mean hundred_instructions"),
    (["--from=main"], "FROM and TO go together"),
])
def test_mistakes_are_named(options, message):
    result = profile(*options)
    assert result.returncode == 1 and message in result.stderr and not result.stdout


@pytest.mark.parametrize("mem", ["64M", "16G"])
def test_boot_takes_under_two_million_instructions(mem):
    report = profile("--from=enter", "--to=main", icount=True, mem=mem).stdout
    assert 0 < int(re.search(r"1 spans of ([\d,]+)", report)[1].replace(",", "")) < 2_000_000
