"""Runs a command on a terminal of its own, as a person would."""

import os
import pty
import re
import select
import subprocess
import termios
import time
from contextlib import contextmanager

from hartgo.host import ROOT

TIME_LIMIT = 60


class Screen:
    def __init__(self, keyboard, terminal, process):
        self.keyboard, self.terminal, self.process = keyboard, terminal, process
        self.text = ""
        self.seen = 0

    def type(self, keys):
        os.write(self.keyboard, keys.encode())

    def wait_for(self, pattern):
        """Returns what has been shown since the last wait, up to the end of the match."""
        deadline = time.monotonic() + TIME_LIMIT
        while not (match := re.compile(pattern).search(self.text, self.seen)):
            assert select.select([self.keyboard], [], [], max(deadline - time.monotonic(), 0))[0], (
                f"{pattern!r} did not come")
            self.text += os.read(self.keyboard, 65536).decode(errors="replace").replace("\r", "")
        start, self.seen = self.seen, match.end()
        return self.text[start:self.seen]

    def mode(self):
        return termios.tcgetattr(self.terminal)


@contextmanager
def on_terminal(command, variables):
    keyboard, terminal = pty.openpty()
    with subprocess.Popen(["setsid", "--ctty", *command], env={**variables, "TERM": "dumb"},
                          cwd=ROOT, stdin=terminal, stdout=terminal, stderr=terminal) as process:
        screen = Screen(keyboard, terminal, process)
        screen.first_mode = screen.mode()
        try:
            yield screen
        finally:
            print(screen.text[-4000:])
            process.terminate()
            os.close(keyboard)
            os.close(terminal)
