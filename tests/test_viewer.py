"""trace.html and trace.json for real runs, against what the kernel itself says."""

import re

import pytest

from hartgo.trace.decode import decode
from viewer_checks import check_queues, read_json

pytest_plugins = ["viewer_fixtures"]

APP = "tests/guest/viewed.c"
# The account and the trace read the clock a few instructions apart, at both ends of each run.
NS_A_RUN = 2000


def check_every_sentence(page, trace):
    sentences = page.evaluate("sentences.js", f"d3.range({len(trace.events)}).map(it.sentencesFor)")
    assert [(event, pair) for event, pair in zip(trace.events, sentences)
            if None in pair or re.search(r"undefined|NaN|-1\b", " ".join(pair))] == []


@pytest.mark.parametrize("policy", ["go", "rr", "cfs"])
def test_table_agrees_with_the_kernels_accounts(run, show, policy):
    result = run(APP, icount=True, args=f"trace=1 accounting=1 slice=1ms policy={policy}")
    times = show(decode(result.stdout_bytes)).times()
    accounts = re.findall(r"^(G\d+) run=(\d+) wait=(\d+) runs=(\d+)$", result.stdout, re.M)
    assert len(accounts) == 6
    for g, run_time, wait_time, runs in accounts:
        assert times[g]["Runs"] == int(runs) and int(wait_time) > 100_000
        assert times[g]["Run"] == pytest.approx(int(run_time), abs=NS_A_RUN * int(runs))
        assert times[g]["Wait"] == pytest.approx(int(wait_time), abs=NS_A_RUN * int(runs))


def test_a_run_on_several_harts_is_told_to_its_panic(run, show, tmp_path):
    log = run(APP, cpus=4, icount=True, args="trace=1 slice=1ms").stdout_bytes
    trace = decode(log)
    assert {"STOLEN", "OVERFLOW", "HAND_OFF"} <= {event.cause.name for event in trace.events}
    page = show(trace)
    assert "panic" in page.text("#notices li")
    assert page.texts("#times tbody td:nth-child(2)")[1] == r"</script>\xff"
    check_queues(page, trace, list(range(0, len(trace.events), 23)))
    check_every_sentence(page, trace)
    read_json(tmp_path / "trace.json")

    lines = log.splitlines(keepends=True)
    damaged = decode(b"".join(lines[:len(lines) // 3] + lines[len(lines) // 2:-10]))
    page = show(damaged)
    assert [text.split(":")[0] for text in page.texts("#notices li")] == [
        "This trace is cut off", "Lost events"]
    page.press("mg")
    check_every_sentence(page, damaged)
    read_json(tmp_path / "trace.json")
