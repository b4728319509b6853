"""A fault or a misuse is named, with the G and a backtrace."""

import re
from itertools import cycle

import pytest

from cases import on_1_2_and_4_harts, run_case

# For each case: words of the panic's line, and the function at the top of the backtrace.
MISTAKES = {
    "recursion": ("stack overflow", "recurse"),
    "large_frame": ("stack overflow", "make_large_frame"),
    "frame_just_too_large": ("stack overflow", "make_frame_just_too_large"),
    "large_vla": ("stack overflow", "make_large_vla"),
    "null_read": ("null pointer", "make_null_read"),
    "null_write_in_leaf": ("null pointer", "touch"),
    "null_call": ("null pointer", "make_null_call"),
    "null_in_memset": ("null pointer", "memset"),
    "null_in_printf": ("null pointer", r"\w+"),
    "null_mutex": ("null pointer", "make_null_mutex"),
    "wild_pointer": ("bad address", "touch"),
    "write_to_constant": ("read-only", "touch"),
    "write_to_code": ("read-only", "touch"),
    "write_to_constant_table": ("read-only", "touch"),
    **{f"run_{memory}": ("bad address: jump", f"make_run_{memory}")
       for memory in ["data", "heap", "large_block", "stack", "constant"]},
    "send_on_closed": ("send on closed channel", r"\w*send\w*"),
    "select_on_closed": ("send on closed channel", r"\w+"),
    "close_under_sender": ("send on closed channel", r"\w*send\w*"),
    "close_under_select": ("send on closed channel", r"\w+"),
    "close_twice": ("close of closed channel", "chan_close"),
    "close_null": ("null pointer", "chan_close"),
    "unlock_unlocked": ("unlock of unlocked mutex", r"\w*unlock\w*"),
    "negative_counter": ("negative waitgroup counter", r"\w+"),
    "free_twice": ("freed already", r"\w+"),
    "failed_assertion": ("abort", "abort"),
    "trap": ("trap", "make_trap"),
}


def backtrace(output):
    return re.findall(r"^  (\w+) \(0x\w+\)$", output, re.MULTILINE)


@pytest.mark.parametrize("case, cpus", list(zip(MISTAKES, cycle([1, 2, 4]))))
def test_mistake_is_named(run, case, cpus):
    words, top = MISTAKES[case]
    # Counted, so that an interrupt is never by chance what crosses the stack's limit.
    result = run_case(run, "panics", case, cpus=cpus, icount=case == "recursion")
    culprit = re.match(r"I am (G\d+)\n", result.stdout)[1]
    assert result.status == 2
    assert re.search(rf'^panic: .*{words}.*\n{culprit} "culprit"', result.stdout, re.MULTILINE)
    functions = backtrace(result.stdout)
    assert re.fullmatch(top, functions[0]) and "panic" not in functions
    assert functions[-2:] == [f"make_{case}", "outer"]


def test_backtrace_leads_out_of_libgcc(run, tmp_path):
    """The helper's frame is the deepest of each level, so it is the one that overflows."""
    app = tmp_path / "app.c"
    app.write_text("""
        #include <hartgo.h>
        volatile long double _Complex z = 1;
        volatile int one = 1;
        __attribute__((noipa)) void compute(void) { z = z / z; }
        __attribute__((noipa)) int recurse(void) { compute(); return recurse() / one; }
        void start(void *arg) { one = recurse(); }
        int main(void) { go(start, 0); g_sleep(SECOND); }""")
    functions = backtrace(run(app, icount=True, args="slice=100s").stdout)
    assert functions[-5:] == ["__divtc3", "compute", "recurse", "recurse", "start"]


def test_main_overflows_past_8_mib(run):
    result = run_case(run, "panics", "recursion_in_main")
    assert result.status == 2
    assert result.stdout.startswith('panic: stack overflow: the limit is 8192 KiB\nG1 "main"')
    assert "main" in backtrace(result.stdout) and len(result.stdout.splitlines()) < 20


@on_1_2_and_4_harts
def test_faults_at_once_give_one_clean_report(run, cpus):
    result = run_case(run, "panics", "faults_on_every_hart", cpus=cpus)
    assert result.status == 2
    assert re.fullmatch(r"unfinished\npanic: null pointer.*\nG\d+ \[running\]:\n(  \w+ \S+\n)+",
                        result.stdout)


def test_stack_that_cannot_grow_is_named(run):
    result = run_case(run, "panics", "stack_outgrows_memory", mem="16M")
    assert result.status == 2 and result.stdout.startswith("panic: out of memory: a stack")


@on_1_2_and_4_harts
def test_deadlock_is_found_once_no_timer_is_left(run, cpus):
    result = run_case(run, "panics", "deadlock_after_the_last_timer", cpus=cpus)
    assert result.status == 2
    assert re.match(r'panic: deadlock.*\nG1 "main" \[chan receive\]', result.stdout)
