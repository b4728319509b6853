"""Runs QEMU as `make run` does, and takes the trace out of its console's output."""

from __future__ import annotations

import re
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from ..console import STOP_KEY
from ..host import say
from ..machine import Machine
from ..runner import TIMED_OUT_STATUS, boot
from .wire import LINE

TRACE_MARKER = b"\x1ehartgo trace\n"
# As in drivers/console_input.c. The kernel sends the marker each time the app has read a portion.
ROOM_MARKER = b"\x1e\x1b_hartgo room\x1b\\"
INPUT_PORTION, INPUT_BUFFER = 2048, 8192
ROOM_FOR_KEYS = 64
MARKERS = re.compile(b"(" + re.escape(TRACE_MARKER) + b"|" + re.escape(ROOM_MARKER) + b")")

STOPPED_STATUS = 130  # the kernel's, after the stop key
PATIENCE = 15  # seconds without a byte from a kernel that has been asked to stop
SECOND_THOUGHT = 1  # seconds. Sooner than that, a second signal is an echo of the first
READING_PAUSE = 0.01  # QEMU writes byte by byte, and is slower for a reader that wakes for each


class GivenUp(Exception):
    pass


class TracedMachine(Machine):
    """Keeps the trace's lines out of output(), and the kernel's input buffer from filling up.

    A key that had to wait behind input that the app does not read would never arrive.
    """

    def __init__(self, command: Sequence[str], show_firmware: Callable[[bytes], object]) -> None:
        super().__init__(command, show_firmware)
        self.log = bytearray()
        self.is_in_trace = False
        self.held = b""
        self.heard_at = time.monotonic()
        self.room = threading.Semaphore(0)
        self.room.release(INPUT_BUFFER - ROOM_FOR_KEYS)

    def output(self) -> Iterator[bytes]:
        for data in super().output():
            self.heard_at = time.monotonic()
            yield self.without_trace(data)
            if self.is_in_trace:
                time.sleep(READING_PAUSE)
        yield b"" if self.is_in_trace else self.held

    def without_trace(self, data: bytes) -> bytes:
        data, self.held, output = self.held + data, b"", b""
        while data:
            if self.is_in_trace:
                data = self.take_trace_lines(data)
                continue
            before, *marker_and_rest = MARKERS.split(data, 1)
            if not marker_and_rest:
                tail = data[max(data.rfind(b"\x1e"), 0):]
                if TRACE_MARKER.startswith(tail) or ROOM_MARKER.startswith(tail):
                    self.held = tail
                return output + data.removesuffix(self.held)
            output, (marker, data) = output + before, marker_and_rest
            if marker == ROOM_MARKER:
                self.room.release(INPUT_PORTION)
            self.is_in_trace = marker == TRACE_MARKER
        return output

    def take_trace_lines(self, data: bytes) -> bytes:
        """Returns what follows them, if that is something else."""
        *lines, unfinished = data.split(b"\n")
        for index, line in enumerate(lines):
            if not LINE.fullmatch(line):
                self.is_in_trace = False
                return b"\n".join([*lines[index:], unfinished])
            self.log += line + b"\n"
        self.held = unfinished
        return b""

    def write(self, data: bytes) -> None:
        while data and self.qemu.poll() is None:
            size = int(self.room.acquire(timeout=READING_PAUSE))
            while 0 < size < len(data) and self.room.acquire(blocking=False):
                size += 1
            super().write(data[:size])
            data = data[size:]
        if data:
            raise BrokenPipeError

    def press_stop_key(self) -> None:
        with suppress(BrokenPipeError, ValueError):  # QEMU has ended
            super().write(2 * STOP_KEY)  # the first may follow a quote


class Capture:
    """One run. Where `make run` would kill QEMU, this asks the kernel to stop and waits for it."""

    def __init__(self) -> None:
        self.machine: TracedMachine | None = None
        self.status: int | None = None  # once the kernel has been asked to stop
        self.asked_at = 0.0
        self.is_over = threading.Event()

    def run(self, command: Sequence[str], timeout: float | None) -> int:
        """Returns the app's status, or that of the reason for stopping it."""
        signals = signal.SIGINT, signal.SIGTERM, signal.SIGALRM
        usual = {number: signal.signal(number, self.take_signal) for number in signals}
        signal.setitimer(signal.ITIMER_REAL, timeout or 0)
        status = None
        try:
            while (status := boot(command, self.new_machine)) is None and self.status is None:
                say("the app reboots")
        except GivenUp:
            say("gave up waiting for the kernel's trace")
        finally:
            self.is_over.set()
            signal.setitimer(signal.ITIMER_REAL, 0)
            for number, handler in usual.items():
                signal.signal(number, handler)
        if status is not None and (status != STOPPED_STATUS or self.status is None):
            return status  # the app has ended by itself, though its trace may have taken long
        if self.status == TIMED_OUT_STATUS:
            say(f"stopped after TIMEOUT={timeout:g} seconds")
        return self.status or STOPPED_STATUS

    def log(self) -> bytes:
        """The trace's lines, of the last boot."""
        return bytes(self.machine.log) if self.machine else b""

    def new_machine(self, command: Sequence[str], show: Callable[[bytes], object]) -> Machine:
        self.machine = TracedMachine(command, show)
        return self.machine

    def take_signal(self, number: int, _frame: object) -> None:
        if self.status is not None:
            if number != signal.SIGALRM and time.monotonic() > self.asked_at + SECOND_THOUGHT:
                raise GivenUp
        else:
            self.status = TIMED_OUT_STATUS if number == signal.SIGALRM else 128 + number
            self.asked_at = time.monotonic()
            threading.Thread(target=self.stop_kernel, daemon=True).start()

    def is_flowing(self) -> bool:
        heard_at = self.machine.heard_at if self.machine else 0
        return time.monotonic() < max(heard_at, self.asked_at) + PATIENCE

    def stop_kernel(self) -> None:
        has_pressed = False
        while not self.is_over.wait(READING_PAUSE):
            if not has_pressed and self.machine and self.machine.decoder.started:
                self.machine.press_stop_key()
                has_pressed = True
            if not self.is_flowing():
                signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)
                return
