"""The garbage collector. Most of the checks are in tests/guest/collector.c."""

import re

import pytest

from cases import check_cases, run_case

CHURN = "gs_may_be_halted_anywhere_in_the_allocator"
ROOTS = ["variables_and_added_ranges_are_roots", "values_in_channels_are_roots_until_received",
         "what_threads_hold_is_a_root", "stacks_registers_arguments_and_thread_locals_are_roots",
         "timers_are_roots_even_as_they_fire", "scan_maps_no_stack_page"]


@pytest.mark.parametrize("cpus, options", [(1, ""), (2, "policy=cfs"), (4, "gomaxprocs=6")])
def test_roots_and_churn(run, cpus, options):
    check_cases(run, "collector", [*ROOTS, CHURN], cpus=cpus, options=f"slice=200us {options}")


def test_allocators_collect_if_its_g_gets_no_turn(run):
    check_cases(run, "collector", [CHURN], options="preempt=off")


def test_full_memory(run):
    check_cases(run, "collector", ["list_that_fills_memory_survives_and_is_freed",
                                   "it_collects_before_it_fails"], mem="16M")


def test_pacing_idle_and_deadlock(run):
    result = run_case(run, "collector", "heap_grows_by_its_factor idle_system_takes_no_ticks "
                      "deadlock_is_still_noticed", icount=True)
    assert re.match(r"ok heap\w+\nok idle\w+\npanic: deadlock", result.stdout)
    assert result.status == 2


def test_it_is_linked_only_if_used(program):
    assert b"hartgo_gc_alloc" in program("garbage").image.read_bytes()
    assert not re.search(b"hartgo_gc_|spans_sweep", program("jobs").image.read_bytes())
