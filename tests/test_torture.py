"""`make torture`: a short run, its reports, and the faults that it is there to find."""

import re
import shlex
import subprocess

import pytest

from cases import BOARD, check_cases, run_case
from conftest import BUILD_TIME_LIMIT, environment
from hartgo.host import BUILD, ROOT
from hartgo.torture.plan import CHOICES, plan_boot, policies


def make(*words):
    variables = {**environment(""), **dict.fromkeys([*CHOICES, "TIMEOUT", "MAKEFLAGS"], "")}
    result = subprocess.run(["make", "-s", *words], cwd=ROOT, env=variables, text=True,
                            stdin=subprocess.DEVNULL, capture_output=True, timeout=BUILD_TIME_LIMIT)
    print(result.stdout[-8000:], result.stderr[-2000:])
    return result


def torture(*words):
    return make("torture", f"BOARD={BOARD.name}", *words)


def test_a_short_run():
    result = torture("BOOTS=16", "OPERATIONS=1600k")
    assert result.returncode == 0
    total = re.search(r"^([\d,]+) operations in 16 boots, with no failure$", result.stdout, re.M)
    each = [int(count.replace(",", "")) for count in
            re.findall(r"^seed \d+: ([\d,]+) operations", result.stdout, re.M)]
    assert len(each) == 16 and min(each) >= 100_000 and total[1] == f"{sum(each):,}"
    assert re.search(r"^[1-9][\d,]* audits, [1-9][\d,]* preemptions, [1-9]", result.stdout, re.M)


def test_a_counted_boot_repeats_exactly():
    first, second = (re.sub(r" in [\d.]+ s:", "", torture(
        "SEED=6", "BOOTS=1", "OPERATIONS=100k", "ICOUNT=1").stdout) for _ in range(2))
    assert first == second and "with no failure" in first


def test_seeds_cover_every_machine_policy_and_mode():
    boots = [plan_boot(seed, 1, {}).settings for seed in range(1, 201)]
    assert len({(boot.board.name, boot.cpus) for boot in boots[:16]}) == 16
    options = {option for boot in boots for option in boot.args.split()}
    assert options >= {*(f"policy={name}" for name in policies()), "policy=cfs", "preempt=call",
                       "preempt=off", "packing=always", "slice=10us"}


def test_a_hang_is_dumped_and_its_command_repeats_the_boot():
    """Too little patience makes a sound round pass for a hang."""
    variables = ["SEED=5", "BOOTS=1", "OPERATIONS=1G", "CPUS=1", "ARGS=preempt=async"]
    result = torture(*variables, "TIMEOUT=0.001")
    assert result.returncode != 0 and "seed 5 FAILED: a hang" in result.stdout
    assert re.search(r"\nSCHED .*end of the dump of", (BUILD / "torture-5.log").read_text(), re.S)
    printed = shlex.split(re.search(r"^  make torture (.*)", result.stdout, re.M)[1])
    assert {word.partition("=")[0] for word in printed} == {
        "BOARD", *(word.partition("=")[0] for word in variables)}


@pytest.mark.parametrize("variable", ["SEED=-1", "BOOTS=0", "OPERATIONS=1.5x", "WORKERS=0"])
def test_bad_variables_are_named(variable):
    result = torture(variable)
    assert result.returncode != 0 and f"bad {variable.partition('=')[0]}=" in result.stderr


@pytest.mark.parametrize("name, words", [("misfiled_timer", "a timer on the wheel of P"),
                                         ("lost_wake_up", "waits at a channel that has a value")])
def test_the_audit_names_what_is_broken(run, name, words):
    result = run_case(run, "torture_finds", name, cpus=2, icount=True)
    assert result.status == 2 and re.match(f"sound\npanic: audit: .*{words}", result.stdout)


def test_unpacking_is_no_point_of_preemption(run):
    check_cases(run, "torture_finds", ["unpacking_is_no_point_of_preemption"], icount=True,
                options="preempt=call packing=always")


def test_gs_get_on_when_a_switch_outlasts_a_slice(run):
    check_cases(run, "torture_finds", ["gs_get_on_when_a_switch_outlasts_a_slice"], icount=True,
                options="policy=slow slice=10us")
