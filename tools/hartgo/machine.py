"""A running QEMU, seen through its console."""

from __future__ import annotations

import os
import subprocess
import threading
from collections.abc import Callable, Iterator, Sequence

from .console import END_OF_FILE, Decoder, escape_input
from .host import Failure

CHUNK_SIZE = 65536


class Machine:
    """A context manager. QEMU dies when the block ends, or with the thread that started it."""

    def __init__(self, command: Sequence[str], show_firmware: Callable[[bytes], object]) -> None:
        self.decoder = Decoder()
        self.show_firmware = show_firmware
        self.writing = threading.Lock()  # or a key could land between a byte and its quote
        # In a session of its own, QEMU leaves Ctrl-C to us.
        self.qemu = subprocess.Popen(["setpriv", "--pdeathsig", "KILL", *command], bufsize=0,
                                     stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                     start_new_session=True)

    def __enter__(self) -> Machine:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.stop()
        self.qemu.__exit__(None, None, None)

    def stop(self) -> None:
        """Ends output(), once that has delivered what was already sent. Safe from any thread."""
        self.qemu.kill()

    def output(self) -> Iterator[bytes]:
        """Yields the kernel's output as it comes, from the start marker until QEMU ends."""
        assert self.qemu.stdout
        at_end = False
        while not at_end:
            data = os.read(self.qemu.stdout.fileno(), CHUNK_SIZE)
            at_end = not data
            firmware, output = self.decoder.finish() if at_end else self.decoder.feed(data)
            if self.decoder.has_halted():
                self.stop()
            self.show_firmware(firmware)
            if self.decoder.started:
                yield output

    def status(self) -> int:
        """The app's exit status, once output() has ended."""
        if self.decoder.status is None:
            missed = "gave an exit status" if self.decoder.started else "started"
            raise Failure(f"QEMU ended (with status {self.qemu.wait()}) before the kernel {missed}")
        return self.decoder.status

    def send(self, data: bytes) -> None:
        """Blocks while the guest is not reading."""
        self.write(escape_input(data))

    def send_end_of_file(self) -> None:
        self.write(END_OF_FILE)

    def write(self, data: bytes) -> None:
        assert self.qemu.stdin
        with self.writing:
            while data:
                data = data[self.qemu.stdin.write(data):]
