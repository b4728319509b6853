"""Boot options and the program's arguments."""

import re

import pytest

from cases import GUEST, check_cases

ARGUMENTS = GUEST / "arguments.c"


@pytest.mark.parametrize("options, count", [
    ("", 4), ("gomaxprocs=1", 1), ("GOMAXPROCS=2", 2), ("GoMaxProcs=3,seed=1", 3),
    ("  seed=18446744073709551615, ,gomaxprocs=2 ", 2), ("gomaxprocs=1 gomaxprocs=3", 3),
    ("GOMAXPROCS=2 GODEBUG=schedtrace=0,scheddetail=0", 2), ("GODEBUG= SLICE=1.5MS --", 4),
])
def test_spellings(run, options, count):
    result = run(ARGUMENTS, cpus=4, args=options)
    assert result.status == 0
    assert re.fullmatch(rf"SCHED \d+ms: gomaxprocs={count} .* threads=4 .*\n", result.stdout)


@pytest.mark.parametrize("option", [
    "gomaxprocs=0", "gomaxprocs=257", "gomaxprocs=-1", "gomaxprocs=two", "gomaxprocs=2x",
    "gomaxprocs=", "gomaxprocs", "gomaxprocs=18446744073709551617", "schedtrace=-5",
    "schedtrace=often", "schedtrace=9999999999999999", "scheddetail=2", "slice=10", "slice=0ms",
    "slice=5years", "slice=99999999999s", "maxcpus=0", "maxcpus=65",
    "seed=x", "seed=18446744073709551616", "packing=1",
])
def test_bad_value_stops_the_boot(run, option):
    result = run(ARGUMENTS, args=option)
    assert result.status == 2
    assert re.fullmatch(rf"hartgo: bad boot option {option}=?: it takes .+\n", result.stdout)


def test_maxcpus_leaves_harts_unstarted(run):
    assert " gomaxprocs=3 " in run(ARGUMENTS, cpus=4, args="maxcpus=3").stdout


def test_unknown_options_are_reported_and_skipped(run):
    result = run(ARGUMENTS, cpus=2, args="console=ttyS0 quiet gomaxprocs=1")
    first, second, sched_line = result.stdout.splitlines()
    assert "unknown" in first and "console" in first and "quiet" in second
    assert result.status == 0 and "gomaxprocs=1" in sched_line


def test_arguments_arrive_as_typed_and_main_gives_the_status(run):
    words = ["MiXed", "a,b", "gomaxprocs=0", "--", "$HOME", "'q'", '"', "\\n", "%s", "é",
             "x" * 3000, *map(str, range(100))]
    result = run(ARGUMENTS, args="seed=1 --  " + " ".join(words))
    assert result.stdout.splitlines()[1:] == words
    assert result.status == len(words) and f"exit status {len(words)}" in result.stderr


def test_seed_fixes_the_random_choices(run):
    first, again, other = (check_cases(run, "console", ["show_choices"], icount=True, options=seed)
                           for seed in ("seed=1", "seed=1", "seed=2"))
    assert first == again != other


@pytest.mark.parametrize("length, slices", [("500us", 40), ("2ms", 10), ("1s", 0)])
def test_slice_sets_how_often_spinners_change(run, length, slices):
    output = check_cases(run, "console", ["show_preemptions"], icount=True,
                         options=f"slice={length}")
    assert slices * 0.8 <= int(output.split()[0]) <= slices + 3
