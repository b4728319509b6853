"""Boots one test, and says from its output how it went."""

from __future__ import annotations

import math
import re
import secrets
import threading
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ..machine import Machine
from ..qemu import qemu_command
from ..settings import read_settings
from .program import Test

PROOF_LENGTH = 16
MOST_OUTPUT = 256 * 1024
# The limit is on QEMU's processor time, which a busy host does not use up. A QEMU that does nothing
# at all is stopped after this many times as long.
PATIENCE = 12
FIRST_DUMP = re.compile(r"^SCHED 0ms:.*\n(  [PMG]\d+:.*\n)*", re.MULTILINE)  # as the test begins


@dataclass(frozen=True)
class Verdict:
    status: str  # docs/teaching.md lists them
    reason: str = ""
    output: str = ""


def run_test(test: Test, image: Path, variables: Mapping[str, str], seconds: float) -> Verdict:
    proof = secrets.token_hex(PROOF_LENGTH // 2)
    settings = read_settings({**variables, **test.variables(proof)})
    command = ["prlimit", f"--cpu={math.ceil(seconds)}", *qemu_command(settings, image)]
    output = bytearray()
    with Machine(command, lambda _firmware: None) as machine:
        watchdog = threading.Timer(seconds * PATIENCE, machine.stop)
        watchdog.daemon = True
        watchdog.start()
        for data in machine.output():
            output += data
            if len(output) > MOST_OUTPUT or (b"\n" in data and len(late_dumps(test, output)) > 1):
                machine.stop()
        watchdog.cancel()
        if not machine.decoder.started and machine.qemu.wait() >= 0:
            machine.status()  # QEMU itself failed, which is not the student's doing
    return judge(test, bytes(output), machine.decoder.status, proof, seconds)


def late_dumps(test: Test, output: bytes | bytearray) -> list[int]:
    """Where the kernel's dumps begin. The first is whole once the second has begun."""
    return [line.start() for line in re.finditer(rb"SCHED (\d{1,12})ms:", output)
            if int(line[1]) >= test.limit_ms]


def judge(test: Test, raw: bytes, status: int | None, proof: str, seconds: float) -> Verdict:
    dumps = late_dumps(test, raw)
    output = raw[:dumps[1] if len(dumps) > 1 else MOST_OUTPUT].decode(errors="replace")
    passing_line = f"passed {test.name} {proof}\n"
    has_ended = passing_line in output
    output = FIRST_DUMP.sub("", output.replace(passing_line, ""), count=1)

    if dumps:
        return Verdict("hang", f"it was still going after {test.limit_ms} ms of the guest's time; "
                       "the dump shows what each G was doing", output)
    if len(raw) > MOST_OUTPUT:
        return Verdict("too much output", f"it printed more than {MOST_OUTPUT // 1024} KiB", output)
    if has_ended and status == 0:
        return Verdict("passed", "", output)
    if failed := re.search(r"^hartgo: the test failed: (.*)\n", output, re.MULTILINE):
        return Verdict("wrong", failed[1], output.replace(failed[0], ""))
    if re.search(r"^panic: deadlock", output, re.MULTILINE):
        return Verdict("deadlock", "every G waits, and none is left to wake another; the report "
                       "shows where each one waits", output)
    if panic := re.search(r"^panic: (.*)", output, re.MULTILINE):
        return Verdict("panic", panic[1], output)
    if status is None:
        return Verdict("hang", f"it gave no result in {seconds:g} s of the host's time; look for a "
                       "loop that runs masked, as in a policy, or a spinlock that stays locked",
                       output)
    if refusal := re.search(r"^hartgo: (bad boot option .*)", output, re.MULTILINE):
        return Verdict("wrong", refusal[1])
    return Verdict("early exit", f"the program exited with status {status} before the test was "
                   "over; only the test itself may end it", output)
