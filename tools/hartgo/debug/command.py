"""Runs QEMU and GDB on one terminal, which is the app's while it runs and GDB's otherwise."""

from __future__ import annotations

import os
import select
import signal
import socket
import subprocess
import termios
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from ..build import Program, build
from ..elf import copy_for_gdb
from ..host import TOOLS, Failure, say, scratch_folder
from ..kernel import require_programs
from ..machine import Machine
from ..qemu import check_image_fits, qemu_command
from ..runner import (STDIN, TIMED_OUT_STATUS, TimedOut, relay_console, report_status,
                      show_firmware, time_limit)
from ..settings import Settings
from ..terminal import SPECIAL_KEYS, Terminal
from .link import ELF_VARIABLE, GUEST_RUNS, IMAGE_VARIABLE, NEWS_VARIABLE, SOCKET_VARIABLE

GDB = "gdb-multiarch"
KEEP_LOCALS = "-O0"  # it comes first, so APP_CFLAGS can undo it
NO_KEY = b"\0"
SHORT_RUN = 0.2  # seconds; what is typed during a mere step is GDB's next command


def debug_app(settings: Settings) -> int:
    if settings.boots_from_card:
        raise Failure("debug cannot tell where a boot loader puts the kernel; leave BOOT=sd out")
    require_programs("debug", GDB)
    if not settings.is_port and not settings.is_linked:
        settings = replace(settings, app_cflags=[KEEP_LOCALS, *settings.app_cflags])
    program = build(settings)
    check_image_fits(program.image, settings.memory_mib)
    stub = scratch_folder() / "gdb"
    command = qemu_command(settings, program.image, [
        "-S", "-gdb", f"unix:{str(stub).replace(',', ',,')},server=on,wait=off"])
    try:
        with alone_in_foreground(), time_limit(settings.timeout), \
                Machine(command, show_firmware) as machine, Terminal() as terminal:
            wait_for_stub(machine, stub)
            return report_status(run_session(machine, terminal, program, stub))
    except TimedOut:
        say(f"stopped after TIMEOUT={settings.timeout:g} seconds")
        return report_status(TIMED_OUT_STATUS)
    finally:
        for number in signal.SIGHUP, signal.SIGTERM:  # or the private folder would be left behind
            signal.signal(number, signal.SIG_IGN)


@contextmanager
def alone_in_foreground() -> Iterator[None]:
    """Ctrl-C is for GDB. If make got it as well, it would fail once the session was over."""
    signal.signal(signal.SIGINT, lambda *_signal: None)
    signal.signal(signal.SIGHUP, signal.getsignal(signal.SIGTERM))  # which cleans up
    group = os.getpgrp()
    if group == os.getpid() or not is_in_foreground(group):
        yield
        return
    signal.signal(signal.SIGTTOU, signal.SIG_IGN)
    os.setpgid(0, 0)
    os.tcsetpgrp(STDIN, os.getpid())
    mode, without_suspend = termios.tcgetattr(STDIN), termios.tcgetattr(STDIN)
    without_suspend[SPECIAL_KEYS][termios.VSUSP] = NO_KEY  # make would not stop with us
    termios.tcsetattr(STDIN, termios.TCSANOW, without_suspend)
    try:
        yield
    finally:
        with suppress(OSError, termios.error):  # make or the terminal has gone
            termios.tcsetattr(STDIN, termios.TCSANOW, mode)
            os.tcsetpgrp(STDIN, group)


def is_in_foreground(group: int) -> bool:
    try:
        return os.tcgetpgrp(STDIN) == group
    except OSError:  # there is no terminal
        return False


def wait_for_stub(machine: Machine, stub: Path) -> None:
    while machine.qemu.poll() is None:
        with socket.socket(socket.AF_UNIX) as probe:
            if probe.connect_ex(str(stub)) == 0:
                return
        time.sleep(0.01)
    raise Failure(f"QEMU ended (with status {machine.qemu.returncode}) before GDB could start")


def run_session(machine: Machine, terminal: Terminal, program: Program, stub: Path) -> int:
    """Returns the app's status if it has ended, and otherwise GDB's."""
    terminal.give_back()
    news, gdbs_end = socket.socketpair()
    with news, gdbs_end, start_gdb(program, stub, gdbs_end) as gdb:
        gdbs_end.close()
        threading.Thread(target=follow_gdb, args=[news, terminal, machine], daemon=True).start()
        try:
            relay_console(machine, terminal, reads_pipes=False)  # a pipe has GDB's commands
            terminal.give_back()  # GDB may be slow to learn that QEMU has ended
            if machine.decoder.reboots:
                say("the app reboots, which ends a run under GDB")
            elif machine.decoder.status is not None:
                say(f"the app has ended, with status {machine.decoder.status}")
            gdb.wait()
        finally:
            gdb.terminate()  # which lets it put the terminal right
    return gdb.returncode if machine.decoder.status is None else machine.decoder.status


def start_gdb(program: Program, stub: Path, news: socket.socket) -> subprocess.Popen[bytes]:
    elf = stub.with_name(program.elf.name + ".symbols")
    copy_for_gdb(program.elf, elf)
    variables = {SOCKET_VARIABLE: stub, ELF_VARIABLE: elf, IMAGE_VARIABLE: program.image,
                 NEWS_VARIABLE: news.fileno(), "PYTHONPATH": TOOLS}
    return subprocess.Popen(
        ["setpriv", "--pdeathsig", "TERM", GDB, "--quiet",
         "-ex", "python import hartgo.debug.session as hartgo_session; hartgo_session.start()"],
        env={**os.environ, **{name: str(value) for name, value in variables.items()}},
        pass_fds=[news.fileno()])


def follow_gdb(news: socket.socket, terminal: Terminal, machine: Machine) -> None:
    """GDB waits for each answer, so it finds the terminal as it left it. QEMU ends with GDB."""
    with suppress(OSError, ValueError):  # either end has been closed
        while message := news.recv(1):
            terminal.give_back()
            news.sendall(message)
            if message == GUEST_RUNS and not select.select([news], [], [], SHORT_RUN)[0]:
                terminal.is_lent = True
    machine.stop()
