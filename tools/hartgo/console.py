"""The protocol on the serial port, in both directions. It does no input or output itself."""

from __future__ import annotations

import re

START_MARKER = b"\x1ehartgo\r\n"
INPUT_MARKER = b"\x1e\x1b_hartgo input\x1b\\"  # an escape sequence that terminals do not show
KEYS_MARKER = b"\x1e\x1b_hartgo keys\x1b\\"  # in its place, if the app edits lines itself
ANY_INPUT_MARKER = re.compile(re.escape(INPUT_MARKER) + b"|" + re.escape(KEYS_MARKER))
TRAILER_WORDS = b"\x1eexit status "
REBOOT_TRAILER = b"\x1ereboot\r\n"
HALTED = b"halted\r\n"  # follows either trailer, on a board that cannot power off or reset
TRAILER = re.compile(TRAILER_WORDS + rb"(-?\d{1,10})\r\n|" + REBOOT_TRAILER)
TRAILER_SO_FAR = re.compile(TRAILER_WORDS + rb"-?\d{0,10}\r?")

# U-Boot asks the terminal for its size, and the answer would reach the app as input.
TERMINAL_COMMAND = re.compile(rb"\x1b(\[[0-?]*[@-~]|[78])")
TERMINAL_COMMAND_SO_FAR = re.compile(rb"\x1b(\[[0-?]*)?\Z")

END_OF_FILE = b"\x04"
DUMP_KEY = b"\x14"
STOP_KEY = b"\x03"  # while there is a trace
LITERAL_NEXT = b"\x16"


def escape_input(data: bytes, keys: tuple[bytes, ...] = ()) -> bytes:
    """Makes every byte data, except for `keys`, which keep their meaning."""
    for special in LITERAL_NEXT, END_OF_FILE, DUMP_KEY, STOP_KEY:
        if special not in keys:
            data = data.replace(special, LITERAL_NEXT + special)
    return data


class Decoder:
    """Splits the stream into the firmware's words, the kernel's output and the exit status.

    It holds back only bytes whose meaning depends on what follows them.
    """

    def __init__(self) -> None:
        self.started = False
        self.wants_input = False
        self.wants_keys = False
        self.status: int | None = None
        self.reboots = False
        self.held = b""

    def feed(self, data: bytes) -> tuple[bytes, bytes]:
        """Returns the firmware's part and the kernel's part of what can be shown now."""
        data = self.held + data
        if self.started:
            return b"", self.release(data)
        firmware, marker, output = data.partition(START_MARKER)
        if not marker:
            return self.release_firmware(firmware), b""
        self.started = True
        return TERMINAL_COMMAND.sub(b"", firmware).replace(b"\r\n", b"\n"), self.release(output)

    def finish(self) -> tuple[bytes, bytes]:
        """As feed, at the end of the stream. Sets `status` or `reboots` by what came last."""
        rest, self.held = self.held, b""
        if not self.started:
            return rest, b""
        if trailer := TRAILER.fullmatch(rest.removesuffix(HALTED)):
            self.reboots = not trailer[1]
            self.status = None if self.reboots else int(trailer[1])
            return b"", b""
        return b"", rest

    def release_firmware(self, data: bytes) -> bytes:
        words = self.release(TERMINAL_COMMAND.sub(b"", data))
        if not self.held and (unfinished := TERMINAL_COMMAND_SO_FAR.search(words)):
            self.held = unfinished[0]
            return words[:unfinished.start()]
        return words

    def has_halted(self) -> bool:
        return self.held.endswith(HALTED)

    def release(self, data: bytes) -> bytes:
        if not self.wants_input and (marker := ANY_INPUT_MARKER.search(data)):
            self.wants_input, self.wants_keys = True, marker[0] == KEYS_MARKER
            data = data.replace(marker[0], b"", 1)
        tail = data[max(data.rfind(b"\x1e"), 0):]
        if not self.may_be_marker(tail):
            tail = b"\r" if data.endswith(b"\r") else b""
        self.held = tail
        return data.removesuffix(tail).replace(b"\r\n", b"\n")

    def may_be_marker(self, tail: bytes) -> bool:
        if not self.started:
            return START_MARKER.startswith(tail)
        if not self.wants_input and (INPUT_MARKER.startswith(tail) or KEYS_MARKER.startswith(tail)):
            return True
        if trailer := TRAILER.match(tail):
            return HALTED.startswith(tail[trailer.end():])
        return (TRAILER_WORDS.startswith(tail) or REBOOT_TRAILER.startswith(tail)
                or bool(TRAILER_SO_FAR.fullmatch(tail)))
