"""Fixtures that run apps as a user does: through hartgo's own build and runner."""

from __future__ import annotations

import os
import re
import subprocess
import sys
import tempfile
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import pytest

from cases import BOARD
from hartgo.build import build
from hartgo.host import ROOT, TOOLS, Failure
from hartgo.qemu import claimable_port
from hartgo.runner import TIMED_OUT_STATUS
from hartgo.settings import DEFAULT_BOARD, read_settings

RUNNER = [sys.executable, "-m", "hartgo", "run"]
BUILD_TIME_LIMIT = 600  # a guest's own limit starts when QEMU does

# `make test BOARD=...` leaves out the tests that do not run on that board.
if BOARD.name != DEFAULT_BOARD:
    collect_ignore_glob = ["test_tools_*.py", "test_host*.py", "test_board*.py", "test_image.py",
                           "test_flash.py", "test_fuzz.py"]


def environment(app, cpus=1, mem="", args="", icount=False, timeout=60, cflags="", port="",
                board=BOARD, disk="", files="", uart_port=""):
    """Sets every variable of a run, so none leaks in from `make test CPUS=8` or the shell.

    Skips the test if it asks for harts or memory that the board cannot have.
    """
    try:
        read_settings({"BOARD": board.name, "CPUS": str(cpus), "MEM": mem, "APP": "bench"})
    except Failure as failure:
        if board.device_tree:
            pytest.skip(f"{board.name}: {failure}")
    return {
        **os.environ, "PYTHONPATH": str(TOOLS), "NET": "restricted", "PORT": str(port),
        "BOARD": board.name, "APP": str(app), "APP_CFLAGS": cflags,
        "CPUS": str(cpus), "MEM": mem, "ARGS": args, "ICOUNT": str(int(icount)),
        "BOOT": "direct", "DISK": str(disk), "FILES": str(files), "TIMEOUT": str(timeout),
        "UART_PORT": str(uart_port), "LAB": "",
    }


@dataclass
class Result:
    status: int
    stdout_bytes: bytes
    stderr: str

    @property
    def stdout(self):
        return self.stdout_bytes.decode(errors="replace")


@pytest.fixture
def run():
    """run(app, ...) runs an app to its end, and returns a Result.

    `app` is a name or a path, as for APP. The test fails if the app does not build, passes its
    time limit or ends without a status.
    """

    def run_app(app, cpus=1, mem="", args="", icount=False, stdin=b"", timeout=60, cflags="",
                board=BOARD, disk="", files=""):
        variables = environment(app, cpus, mem, args, icount, timeout, cflags, board=board,
                                disk=disk, files=files)
        process = subprocess.run(RUNNER, env=variables, cwd=ROOT, input=stdin, capture_output=True,
                                 timeout=timeout + BUILD_TIME_LIMIT)
        result = Result(process.returncode, process.stdout, process.stderr.decode(errors="replace"))
        print(result.stdout[-4000:], result.stderr[-4000:], sep="\n")  # shown if the test fails
        assert result.status != TIMED_OUT_STATUS, f"{app} ran for more than {timeout} seconds"
        assert result.status == 0 or "exit status" in result.stderr, f"{app} gave no exit status"
        return result

    return run_app


@pytest.fixture
def program():
    """program(app, cflags="") builds without running, and returns the .elf and .image paths."""
    return lambda app, **variables: build(read_settings(environment(app, **variables)))


class Guest:
    """A running app. `port` on 127.0.0.1 leads to its port 80; `lines` is its output so far."""

    def __init__(self, process, port):
        self.process = process
        self.forwarded_port = port
        self.lines = []
        self.lines_seen = 0
        self.ended = False
        self.changed = threading.Condition()
        self.reader = threading.Thread(target=self.read_lines)
        self.reader.start()

    @property
    def port(self):
        return self.forwarded_port or pytest.skip("the board has no network")

    def read_lines(self):
        for line in self.process.stdout:
            with self.changed:
                self.lines.append(line.decode(errors="replace").removesuffix("\n"))
                self.changed.notify_all()
        with self.changed:
            self.ended = True
            self.changed.notify_all()

    def write(self, data):
        self.process.stdin.write(data.encode() if isinstance(data, str) else data)
        self.process.stdin.flush()

    def close_stdin(self):
        self.process.stdin.close()

    def wait_for(self, pattern, timeout=30):
        """Returns the re.search match of the next line that has one. Earlier lines are passed."""
        match = None

        def found_or_ended():
            nonlocal match
            while not match and self.lines_seen < len(self.lines):
                match = re.search(pattern, self.lines[self.lines_seen])
                self.lines_seen += 1
            return match or self.ended

        with self.changed:
            self.changed.wait_for(found_or_ended, timeout)
        assert match, f"no line matched {pattern!r}"
        return match

    def wait(self, timeout=30):
        """Returns the status of an app that ends by itself, with `lines` complete."""
        status = self.process.wait(timeout)
        self.reader.join()
        return status

    def stop(self):
        self.process.terminate()
        self.wait()
        with suppress(BrokenPipeError):  # the app need not have read all of its input
            self.close_stdin()


@pytest.fixture
def guest(program):
    """`with guest(app, ...) as live:` gives a Guest. The keywords are run's, less stdin."""

    @contextmanager
    def start(app, *, timeout=120, **variables):
        program(app, **variables)  # now, so that no wait's limit is spent on compiling
        port = claimable_port() if variables.get("board", BOARD).qemu_network else ""
        with tempfile.TemporaryFile() as errors, subprocess.Popen(
                RUNNER, env=environment(app, timeout=timeout, port=port, **variables), cwd=ROOT,
                stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors) as process:
            live = Guest(process, port)
            try:
                yield live
            finally:
                live.stop()
                errors.seek(0)
                print(*live.lines[-100:], errors.read().decode(errors="replace"), sep="\n")

    return start


def pytest_unconfigure(config):
    """Closes the report with the totals on a line of their own."""
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter and not hasattr(config, "workerinput"):
        passed, failed, errors = (len(reporter.stats.get(outcome, []))
                                  for outcome in ("passed", "failed", "error"))
        reporter.write_line(f"{passed} passed, {failed + errors} failed")
