"""The terminal on standard input, while a guest's console is joined to it."""

from __future__ import annotations

import os
import termios
import threading
from contextlib import suppress

from .console import DUMP_KEY

STDIN = 0
LOCAL_FLAGS, SPECIAL_KEYS = 3, 6  # in the list that tcgetattr returns
LINE_EDITING = termios.ICANON | termios.ECHO


class Terminal:
    """A context manager, which undoes its own changes to the mode and no other program's."""

    def __init__(self) -> None:
        self.exists = os.isatty(STDIN)
        self.lock = threading.RLock()
        self.is_lent = True
        self.flags_taken = 0
        self.old_line_end: bytes | None = None

    def __enter__(self) -> Terminal:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.give_back()

    def is_in_foreground(self) -> bool:
        try:
            return os.tcgetpgrp(STDIN) == os.getpgrp()
        except OSError:  # it is not this process's controlling terminal, so it has no jobs
            return self.exists

    def take(self, app_reads: bool, single_keys: bool) -> bool:
        """Sets the mode that the app needs. False if the terminal should be left alone for now."""
        with self.lock, suppress(termios.error):  # it may have hung up
            if not self.is_lent or not self.is_in_foreground():
                return False
            mode = termios.tcgetattr(STDIN)
            keys, editing = mode[SPECIAL_KEYS], mode[LOCAL_FLAGS] & LINE_EDITING
            if not app_reads and not editing & termios.ICANON:  # as in `make run | less`
                return False
            if keys[termios.VEOL] == DUMP_KEY and not (single_keys and editing):
                return True
            if self.old_line_end is None:
                self.old_line_end = keys[termios.VEOL]
            keys[termios.VEOL] = DUMP_KEY  # as it ends a line, it is read at once
            if single_keys:
                self.flags_taken |= editing
                mode[LOCAL_FLAGS] &= ~LINE_EDITING
                keys[termios.VMIN], keys[termios.VTIME] = 1, 0
            termios.tcsetattr(STDIN, termios.TCSANOW, mode)
            return True
        return False

    def give_back(self) -> None:
        """It is not taken again until `is_lent` is set."""
        with self.lock, suppress(termios.error):
            self.is_lent = False
            if self.old_line_end is None or not self.is_in_foreground():
                return
            mode = termios.tcgetattr(STDIN)
            mode[LOCAL_FLAGS] |= self.flags_taken
            mode[SPECIAL_KEYS][termios.VEOL] = self.old_line_end
            self.flags_taken, self.old_line_end = 0, None
            termios.tcsetattr(STDIN, termios.TCSANOW, mode)
