"""The HTTP workload: what httpd executes for a request, over 16 kept-alive connections."""

from __future__ import annotations

import socket
from contextlib import ExitStack
from dataclasses import replace
from statistics import median

from ..host import Failure
from ..machine import Machine
from ..qemu import LOOPBACK, claimable_port
from ..qmp import Monitor, monitor
from .guest import Guest, lines_of

CONNECTIONS = 16
ROUNDS = 50
REQUEST = b"GET / HTTP/1.1\r\nHost: 127.0.0.1:8080\r\n\r\n"  # as wrk sends it
BODY = b"\r\n\r\nHello, world!\n"
# Or the clock would race whenever the guest waits for us, and run its timers each time.
IDLE_IN_REAL_TIME = ["-icount", "sleep=on"]


def instructions_per_request(architecture: str) -> float:
    """Everything that the guest executes is counted: driver, TCP, scheduler and parser."""
    guest, port = Guest("httpd", architecture), claimable_port()
    settings = replace(guest.settings, port=port, args="-- timeout=1000")
    with monitor() as qmp, ExitStack() as stack:
        extra = [*qmp.qemu_arguments(), *IDLE_IN_REAL_TIME]
        wait_until_listening(stack.enter_context(guest.started(settings, extra)))
        connections = []
        for _ in range(CONNECTIONS):  # one at a time, as QEMU listens with a backlog of 1
            connections.append(stack.enter_context(socket.create_connection((LOOPBACK, port))))
            make_requests(qmp, connections[-1:])
        counts = [make_requests(qmp, connections) for _ in range(ROUNDS + 1)]
    # TCP's timer ticks in some rounds, and in more of them on a slow host.
    return median(after - before for before, after in zip(counts, counts[1:])) / CONNECTIONS


def wait_until_listening(machine: Machine) -> None:
    if not any("listening on" in line for line in lines_of(machine)):
        raise Failure("httpd did not start")


def make_requests(qmp: Monitor, connections: list[socket.socket]) -> int:
    """One on each connection. Returns the count of instructions from before them.

    The guest stands still while they are sent, so it finds them all waiting however slow we are.
    """
    qmp.ask("stop")
    for connection in connections:
        connection.sendall(REQUEST)
    executed = qmp.executed_instructions()
    qmp.ask("cont")
    for connection in connections:
        response = b""
        while not response.endswith(BODY):
            if not (data := connection.recv(4096)):
                raise Failure(f"httpd closed a connection, after sending {response!r}")
            response += data
    return executed
