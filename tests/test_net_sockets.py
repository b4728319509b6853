"""Sockets: over loopback inside the guest, and through the virtio device from the host."""

import random
import re
import resource
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace

import pytest

from cases import BOARD
from hartgo.build import build
from hartgo.host import ROOT
from hartgo.machine import Machine
from hartgo.qemu import qemu_command
from hartgo.runner import time_limit
from hartgo.settings import read_settings

pytestmark = pytest.mark.skipif(not BOARD.qemu_network, reason="the board has no network")

PROGRAMS = ROOT / "tests/net"
LINUX_SERVER = PROGRAMS / "linux_server.c"


@pytest.mark.parametrize("name, mem", [("calls.c", "256M"), ("readiness.c", "256M"),
                                       ("datagrams.c", "256M"), ("memory.c", "12M")])
def test_over_loopback(run, name, mem):
    result = run(PROGRAMS / name, icount=True, mem=mem)
    cases = re.findall(r"RUN\((\w+)\)", (PROGRAMS / name).read_text())
    assert result.stdout.splitlines() == [f"passed {case}" for case in cases]
    assert result.status == 0


def test_a_connection_is_served_at_once_among_spinning_gs(run):
    result = run(PROGRAMS / "promptness.c", icount=True)
    assert int(re.fullmatch(r"slowest (\d+) us\n", result.stdout)[1]) < 500  # a slice is 10,000


def test_costs_do_not_grow_with_the_connections(run):
    result = run(PROGRAMS / "scale.c", icount=True, timeout=180)
    cost = {name: int(number) for name, number in re.findall(r"(.+) (\d+)", result.stdout)}
    assert result.status == 0
    assert cost["requests among many"] <= 2 * cost["requests among few"]
    assert cost["last connections"] <= 1.1 * cost["first connections"]
    assert cost["connections among many"] <= 1.5 * cost["first connections"]


@pytest.mark.parametrize("option", ["ip=10.0.2.256", "ip=10.0.2.15/33", "ip=10.0.2.0", "dns=",
                                    "gateway=10.0.3.1 ip=10.0.2.15"])
def test_a_bad_address_stops_the_boot(run, option):
    result = run("httpd", args=option)
    assert result.status != 0 and f"bad boot option {option.split('=')[0]}" in result.stdout


def test_the_console_is_a_case_of_chan_select(guest):
    with guest(PROGRAMS / "console.c", cpus=2) as live:
        live.wait_for("waiting")
        live.write("x")
        live.wait_for("^read")
        live.close_stdin()
        assert live.wait() == 0


def connect(port):
    """Returns once the guest has accepted, since QEMU listens with a backlog of 1."""
    connection = socket.create_connection(("127.0.0.1", port), timeout=60)
    connection.sendall(b"?")
    assert connection.recv(1) == b"?"
    return connection


def check_echo(connections, size):
    """Sends other bytes through each at once, and closes them."""

    def send(connection, data):
        connection.sendall(data)
        connection.shutdown(socket.SHUT_WR)

    def receive(connection):
        with connection, connection.makefile("rb") as stream:
            return stream.read()

    streams = [random.Random(seed).randbytes(size) for seed in range(len(connections))]
    with ThreadPoolExecutor(2 * len(connections)) as pool:
        sends = pool.map(send, connections, streams)
        assert all(map(bytes.__eq__, pool.map(receive, connections), streams))
        list(sends)  # raises what they did


def check_linux_server(port, count_clients):
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    with ExitStack() as stack:
        check_echo([connect(port) for _ in range(8)], 8 << 20)
        held = [stack.enter_context(connect(port)) for _ in range(1000)]
        assert count_clients() == 1000
        for number, connection in enumerate(held):
            connection.sendall(b"%4d" % number)
        assert [int(each.recv(4, socket.MSG_WAITALL)) for each in held] == list(range(1000))


def test_a_server_for_linux_runs_there(tmp_path):
    subprocess.run(["cc", "-Wall", "-Werror", "-o", tmp_path / "server", LINUX_SERVER], check=True)
    with subprocess.Popen([tmp_path / "server", "127.0.0.1", "0"], text=True, bufsize=1,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        def count_clients():
            server.stdin.write("\n")
            return int(server.stdout.readline().split()[-1])

        check_linux_server(int(server.stdout.readline().split()[-1]), count_clients)


def test_a_server_for_linux_runs_here(guest):
    with guest(LINUX_SERVER, args="-- 0.0.0.0 80", timeout=300) as live:
        def count_clients():
            live.write("\n")
            return int(live.wait_for(r"holding (\d+)")[1])

        live.wait_for("listening on port 80")
        check_linux_server(live.port, count_clients)
        live.close_stdin()
        assert live.wait() == 0


def memory_used(live):
    live.write("\n")
    return int(live.wait_for(r"used (\d+)")[1])


def test_echo_through_the_device_is_exact_and_leaks_nothing(guest):
    with guest(PROGRAMS / "echo.c", cpus=2, args="ip=10.0.2.15") as live:
        live.wait_for("listening")
        connect(live.port).close()
        before = memory_used(live)
        check_echo([connect(live.port) for _ in range(8)], 1 << 18)

        for _ in range(300):
            with connect(live.port) as connection:
                connection.sendall(b"never read" * 300)
        assert memory_used(live) - before < 300_000


def test_echo_is_exact_while_stacks_are_packed(guest):
    with guest(PROGRAMS / "echo.c", cpus=3, args="ip=10.0.2.15 packing=always") as live:
        live.wait_for("listening")
        check_echo([connect(live.port) for _ in range(8)], 1 << 17)


def test_without_a_device_the_cause_is_named():
    settings = read_settings({"APP": "httpd", "CPUS": "1"})
    settings = replace(settings, board=replace(settings.board, qemu_network=[]))
    command = qemu_command(settings, build(settings).image)
    with Machine(command, lambda _firmware: None) as machine, time_limit(60):
        output = b"".join(machine.output()).decode()
        assert machine.status() == 1
    assert "no network device" in output and "httpd: socket: Network" in output


def test_a_program_without_sockets_links_no_network(program, tmp_path):
    def symbols(app):
        return subprocess.check_output(["readelf", "--syms", "--wide", program(app).elf]).split()

    (tmp_path / "own.c").write_text('#include <stdio.h>\n'
                                    'int send(void) { return puts("mine"); }\n'
                                    'int main(void) { return send(); }\n')
    network = {b"tcp_write", b"virtio_net_driver"}
    assert network <= set(symbols("httpd"))
    assert not network & set(symbols(tmp_path / "own.c"))
