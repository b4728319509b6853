"""The benchmark's tools, and the bounds that its figures must keep."""

import re
import socket

import pytest

from cases import BOARD
from hartgo.bench.counted_tables import counted_tables, headline_table
from hartgo.bench.guest import Guest
from hartgo.bench.peers import peers_on
from hartgo.bench.record import read_record, regressions

needs_network = pytest.mark.skipif(not BOARD.qemu_network, reason="the board has no network")


def test_the_docs_show_the_recorded_figures():
    record = read_record()
    by_architecture = {name: record[name] for name in ("riscv64", "aarch64")}
    for table in [*counted_tables(by_architecture), headline_table(record["riscv64"])]:
        assert table.as_markdown() in table.page.read_text(), "`make figures` rewrites it"


def test_only_a_figure_that_is_over_five_percent_worse_is_reported():
    recorded = {"a": 100, "b": 100, "c": 100, "parked_gs": 100}
    fresh = {"a": 104.9, "b": 105.1, "c": 50, "parked_gs": 90, "new": 1}
    lines = regressions({"riscv64": recorded}, {"riscv64": fresh})
    assert [line.split()[1] for line in lines] == ["b:", "parked_gs:", "new:"]


@pytest.mark.parametrize("name, target", [("yield", 58), ("select4", 301), ("chan_buffered", 37),
                                          ("mutex_uncontended", 14), ("parked_bytes", 1328)])
def test_the_targets_on_arm(name, target):
    assert peers_on("aarch64", name).target == target


@needs_network
def test_a_realtime_g_is_on_time_under_load_and_the_devices_traffic(guest):
    with guest("bench", icount=True, args="ip=10.0.2.15 -- marks realtime_lateness") as live:
        live.wait_for("mark", timeout=120)
        with socket.create_connection(("127.0.0.1", live.port)) as connection:
            assert echo(connection)
            live.write("\n")
            while echo(connection):
                pass
        lateness = float(live.wait_for(r"realtime_lateness (\S+)")[1])
    assert 0 < lateness <= 20000


def echo(connection):
    try:
        connection.sendall(bytes(1000))
        return connection.recv(1000, socket.MSG_WAITALL)
    except ConnectionError:  # the guest has ended
        return b""


def test_harts_meet_seldom_however_many_there_are(run):
    result = run("bench", cpus=32, icount=True, args="-- events brief spawn_batch chan_pingpong")
    events = re.findall(r"_(?:lock_waits|steals|ipis) (\S+)", result.stdout)
    assert len(events) == 6 and 0 < max(map(float, events)) < 50  # in 1,000 operations


def figures_of(output):
    return {line.split()[0]: [int(figure) for figure in re.findall(r": (\d+)", line)]
            for line in output.splitlines()}


def test_width_runs_the_jobs_that_are_named(run):
    result = run("width", icount=True, args="-- most=64 select_ready chan_buf")
    figures = figures_of(result.stdout)
    assert result.status == 0 and list(figures) == ["chan_buffered", "select_ready"]
    assert len(figures["select_ready"]) == 3 and figures["select_ready"][0] > 0
    assert run("width", args="-- most=few").status == run("width", args="-- nothing").status == 3


def test_a_policy_with_a_long_queue_does_not_hold_interrupts_off():
    guest = Guest("width", BOARD.architecture)
    _, profile = guest.profiled("most=10000 cond_broadcast", options="policy=stride")
    assert 1000 < profile.stretches[0].length < 20000
