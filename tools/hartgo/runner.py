"""Joins a guest's console to this process's standard streams."""

from __future__ import annotations

import os
import select
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Optional

from .console import DUMP_KEY, END_OF_FILE, escape_input
from .host import say
from .machine import CHUNK_SIZE, Machine
from .terminal import Terminal

STDIN, STDOUT, STDERR = range(3)
TIMED_OUT_STATUS = 124
TERMINAL_POLL = 0.1  # seconds between looks at who has the terminal

Runner = Callable[[Sequence[str], Optional[float]], int]  # as run()
NewMachine = Callable[[Sequence[str], Callable[[bytes], object]], Machine]


class TimedOut(Exception):
    pass


def run(command: Sequence[str], timeout: float | None = None) -> int:
    """Runs a QEMU command to its end, and returns the status for this process."""
    try:
        with time_limit(timeout):
            while (status := boot(command)) is None:
                say("the app reboots")
    except TimedOut:
        say(f"stopped after TIMEOUT={timeout:g} seconds")
        status = TIMED_OUT_STATUS
    return report_status(status)


def report_status(status: int) -> int:
    if status == 0:
        return 0
    print(f"exit status {status}", file=sys.stderr)
    return status % 256 or 255  # a process has 8 bits for it, and 256 must not pass for success


def boot(command: Sequence[str], new_machine: NewMachine = Machine) -> int | None:
    """The app's status, or None if it reboots. Some boards end a run by a reset, so all do."""
    # In the background, reading the terminal should fail and not stop the whole run.
    signal.signal(signal.SIGTTIN, signal.SIG_IGN)
    with new_machine(command, show_firmware) as machine, Terminal() as terminal:
        relay_console(machine, terminal)
        return None if machine.decoder.reboots else machine.status()


@contextmanager
def time_limit(seconds: float | None) -> Iterator[None]:
    """Raises TimedOut in the main thread, even while that is blocked on a pipe."""

    def expire(*_signal: object) -> None:
        raise TimedOut

    signal.signal(signal.SIGALRM, expire)
    signal.setitimer(signal.ITIMER_REAL, seconds or 0)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def relay_console(machine: Machine, terminal: Terminal, reads_pipes: bool = True) -> None:
    """Each direction has its own thread, so a full pipe in one never holds up the other."""
    decoder = machine.decoder
    sender = threading.Thread(daemon=True, target=lambda: (
        relay_keys(machine, terminal) if terminal.exists else relay_data(machine, reads_pipes)))
    signal.signal(signal.SIGQUIT, lambda *_signal: threading.Thread(
        target=press_dump_key, args=[machine], daemon=True).start())
    for output in machine.output():
        if terminal.exists:  # before a prompt is shown, and so before it is answered
            terminal.take(decoder.wants_input, decoder.wants_keys)
        # Data waits for a read: even an end of file, at a random time, changes a counted run.
        if (decoder.wants_input or terminal.exists) and not sender.ident:
            sender.start()
        write_all(STDOUT, output)
    if decoder.reboots and sender.ident:
        sender.join()  # or it would take input that is meant for the next boot


def until_qemu_ends() -> suppress:
    return suppress(BrokenPipeError, ValueError)  # the second, once its pipe is closed


def press_dump_key(machine: Machine) -> None:
    with until_qemu_ends():
        machine.write(DUMP_KEY)


def relay_data(machine: Machine, reads_pipes: bool) -> None:
    """From a pipe or a file, no byte has a meaning."""
    with until_qemu_ends():
        while reads_pipes and wait_for_input(machine) and (data := read_input()):
            machine.send(data)
        machine.send_end_of_file()
        machine.send_end_of_file()  # two in a row end the input for good


def relay_keys(machine: Machine, terminal: Terminal) -> None:
    """A terminal can be read again after Ctrl-D. It is read even if the app never does."""
    decoder = machine.decoder
    with until_qemu_ends():
        while machine.qemu.poll() is None:
            has_input = wait_for_input(machine, TERMINAL_POLL)
            if not terminal.take(decoder.wants_input, decoder.wants_keys):
                time.sleep(TERMINAL_POLL)
            elif has_input:
                keys = (DUMP_KEY, END_OF_FILE) if decoder.wants_keys else (DUMP_KEY,)
                machine.write(escape_input(read_input(), keys) or END_OF_FILE)


def wait_for_input(machine: Machine, seconds: float | None = None) -> bool:
    """Also ends with QEMU, as a pipe with no reader is "ready"."""
    return bool(sys.stdin) and (
        select.select([STDIN, machine.qemu.stdin], [], [], seconds)[0] == [STDIN])


def read_input() -> bytes:
    """Returns nothing at the end of the input, and for input that cannot be read."""
    try:
        return os.read(STDIN, CHUNK_SIZE)
    except OSError:
        return b""


def show_firmware(words: bytes) -> None:
    write_all(STDERR, words)


def write_all(descriptor: int, data: bytes) -> None:
    while data:
        select.select([], [descriptor], [])
        data = data[os.write(descriptor, data):]
