"""Stacks, the heap, very many Gs and too little memory."""

import subprocess

import pytest

from cases import check_cases, on_1_2_and_4_harts
from conftest import RUNNER, environment


@on_1_2_and_4_harts
def test_stacks_and_heap(run, cpus):
    check_cases(run, "memory", cpus=cpus)


@pytest.mark.parametrize("cpus, options", [(1, ""), (2, "packing=off"), (4, "")])
def test_running_out(run, cpus, options):
    assert "0.500000\n" in check_cases(run, "scarcity", cpus=cpus, mem="32M", options=options)


@on_1_2_and_4_harts
def test_very_many_gs(run, cpus):
    names = ["hundred_thousand_park", "million_leak_nothing", "own_stacks_leak_nothing",
             "large_stacks_take_what_they_use"]
    check_cases(run, "scale", names, cpus=cpus, mem="1G", timeout=120)


def test_names_and_libc_state_do_not_leak(run):
    check_cases(run, "scale", ["million_names_and_floats_leak_nothing"], cpus=2, timeout=240)


@pytest.mark.parametrize("mem", ["8M", "16M", "5G"])
def test_smallest_and_large_memories(run, mem):
    check_cases(run, "gs", ["g_count_counts_live_gs"], cpus=4, mem=mem)


@pytest.fixture
def large_app(tmp_path):
    app = tmp_path / "large.c"
    app.write_text("volatile char large[11 << 20]; int main(void) { return large[1]; }")
    return app


def test_too_little_memory_for_the_image_is_named(large_app):
    process = subprocess.run(RUNNER, env=environment(large_app, mem="12M"), capture_output=True)
    assert process.returncode == 1 and b"MEM=12M is too little" in process.stderr


def test_too_little_memory_for_the_scheduler_is_named(run, large_app):
    result = run(large_app, mem="16M", args="gomaxprocs=256")
    assert result.status == 2 and "too little memory" in result.stdout.splitlines()[0]
