"""Stack packing: more Gs than pages, and touches that race with the packer."""

import re

import pytest

from cases import check_cases, run_case


@pytest.mark.parametrize("cpus", [1, 4])
def test_more_gs_than_pages(run, cpus):
    check_cases(run, "packing", cpus=cpus, mem="32M", timeout=120)


def test_packing_keeps_pace_and_a_realtime_g_on_time(run):
    names = ["timers_and_wait_groups_on_stacks", "malloc_outlasts_a_burst_of_touches",
             "realtime_g_is_on_time"]
    check_cases(run, "packing", names, icount=True, mem="32M", timeout=120)


def test_gs_that_start_during_a_lap_are_packed_in_the_next(run):
    check_cases(run, "packing", ["malloc_is_preempted_at_any_point_of_its_lap"], icount=True,
                mem="8M", options="slice=1ms")


def test_touches_race_with_the_packer(run):
    check_cases(run, "packing_races", options="packing=always slice=100us", cpus=4)


@pytest.mark.parametrize("topic", ["channels", "locks", "pthread_locks", "pthread_threads"])
def test_other_cases_pass_while_all_is_packed(run, topic):
    check_cases(run, topic, options="packing=always", cpus=3, mem="32M", timeout=120)


def test_backtraces_read_packed_stacks(run):
    result = run_case(run, "packing", "deadlock", mem="32M")
    assert "packed 3\npanic: deadlock" in result.stdout
    assert len(re.findall(r"wait_for_ever .*\n +wait_with_mark", result.stdout)) == 3


def test_it_can_be_turned_off(run):
    result = run_case(run, "packing", "woken_by_a_close", options="packing=off", mem="32M")
    assert "go(fn, (void *)i) is -12" in result.stdout
