"""Runs one boot, and tells a pass from a failure and from a hang."""

from __future__ import annotations

import re
import threading
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from ..console import DUMP_KEY
from ..host import Failure
from ..machine import Machine
from ..qemu import qemu_command
from ..runner import until_qemu_ends
from .plan import Boot

DEFAULT_PATIENCE = 60  # seconds for one round, which takes some hundredths
DUMP_PATIENCE = 10  # the kernel waits half of this for a hart that does not answer
KEY_PERIOD = 0.5
ROUND = re.compile(r"^round \d+:", re.MULTILINE)
DONE = re.compile(r"^done: (.*)", re.MULTILINE)
DUMP_END = b"end of the dump"


@dataclass(frozen=True)
class Outcome:
    fault: str  # empty for a pass
    output: str
    counts: Counter[str]

    def last_round(self) -> str:
        start = max((match.start() for match in ROUND.finditer(self.output)), default=0)
        return self.output[start:]


class Watchdog(threading.Thread):
    """It is on the host, because a G that kept watch would hide a lost wake-up."""

    def __init__(self, machine: Machine, boot: Boot) -> None:
        super().__init__(daemon=True)
        self.machine, self.boot = machine, boot
        self.patience = max(boot.settings.timeout or 0, DEFAULT_PATIENCE)  # until the first round
        self.round_began = time.monotonic()
        self.has_begun = self.has_barked = False
        self.is_over = threading.Event()

    def hear(self, line: bytes) -> None:
        if line.startswith(b"round "):
            self.round_began, self.has_begun = time.monotonic(), True
            self.patience = self.boot.settings.timeout or DEFAULT_PATIENCE
        elif self.has_barked and line.startswith(DUMP_END):
            self.machine.stop()

    def press_dump_key(self) -> None:
        with until_qemu_ends():
            self.machine.write(DUMP_KEY)

    def run(self) -> None:
        wants_key = self.boot.presses_dump_key
        while not self.is_over.wait(KEY_PERIOD):
            if time.monotonic() > self.round_began + self.patience:
                self.has_barked = True
                self.press_dump_key()
                if not self.is_over.wait(DUMP_PATIENCE):
                    self.machine.stop()
                return
            if wants_key and self.has_begun:
                self.press_dump_key()
                wants_key = False


def find_fault(machine: Machine, watchdog: Watchdog, output: str) -> str:
    if watchdog.has_barked:
        return f"a hang: no round began within {watchdog.patience:g} seconds"
    try:
        status = machine.status()
    except Failure as failure:
        return str(failure)
    if status == 0 and DONE.search(output):
        return ""
    cause = re.search(r"^(?:panic|broken): .*|bad boot option.*", output, re.MULTILINE)
    return cause[0] if cause else f"exit status {status}"


def run_boot(boot: Boot, image: Path) -> Outcome:
    lines = [b""]
    with Machine(qemu_command(boot.settings, image), lambda _firmware: None) as machine:
        watchdog = Watchdog(machine, boot)
        watchdog.start()
        for data in machine.output():
            *whole, lines[-1] = (lines[-1] + data).split(b"\n")
            lines[-1:-1] = whole
            for line in whole:
                watchdog.hear(line)
            time.sleep(0.005)  # QEMU writes byte by byte, and waking for each would cost more
        watchdog.is_over.set()
        output = b"\n".join(lines).decode(errors="replace")
        fault = find_fault(machine, watchdog, output)
    figures = re.findall(r"(\w+)=(\d+)", "".join(DONE.findall(output)))
    return Outcome(fault, output, Counter({name: int(count) for name, count in figures}))
