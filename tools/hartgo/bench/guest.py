"""Runs one of the benchmark's apps, and reads the figures that it prints."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from ..build import build
from ..host import Failure
from ..kernel import chosen_toolchain
from ..machine import Machine
from ..profile.code import Code
from ..profile.recording import Profile, Recording, Span
from ..qemu import qemu_command
from ..qmp import monitor
from ..settings import Settings, read_settings

TIME_LIMIT = 600
KEPT_VARIABLES = ["APP_CFLAGS", "NEWLIB_SRC", "LWIP_SRC"]

Figures = dict[str, float]


class Guest:
    """Built once. Several threads may run it at a time."""

    def __init__(self, app: str, architecture: str) -> None:
        self.settings = read_settings({
            **{name: os.environ.get(name, "") for name in KEPT_VARIABLES}, "APP": app,
            "BOARD": f"qemu-{architecture}", "CPUS": "1", "ICOUNT": "1", "MEM": "1400M"})
        self.program = build(self.settings)
        self.code = Code(chosen_toolchain(self.settings), self.program.elf)

    @contextmanager
    def started(self, settings: Settings, extra: Sequence[str] = ()) -> Iterator[Machine]:
        command = qemu_command(settings, self.program.image, extra)
        with Machine(command, lambda _firmware: None) as machine:
            watchdog = threading.Timer(TIME_LIMIT, machine.stop)
            watchdog.daemon = True
            watchdog.start()
            try:
                yield machine
            finally:
                if not watchdog.is_alive():
                    raise Failure(f"{settings.args!r} took more than {TIME_LIMIT} seconds")
                watchdog.cancel()

    def run(self, settings: Settings, extra: Sequence[str] = ()) -> Figures:
        """What it prints as "name figure", and as "marked" the instructions between its marks."""
        figures: Figures = {}
        others = []
        with monitor() as qmp, self.started(settings, [*qmp.qemu_arguments(), *extra]) as machine:
            for line in lines_of(machine):
                if line == "mark":
                    figures["marked"] = qmp.executed_instructions() - figures.get("marked", 0)
                    machine.send(b"\n")
                elif figure := read_figures(line):
                    figures.update(figure)
                elif not line.startswith("#"):
                    others.append(line)
            if machine.status() != 0:
                raise Failure("\n".join([f"{settings.args!r} failed:", *others]))
        return figures

    def counted(self, workloads: str, options: str = "") -> Figures:
        return self.run(replace(self.settings, args=f"{options} -- marks {workloads}"))

    def timed(self, workloads: str, harts: int, options: str = "") -> Figures:
        args = f"{options} -- {workloads}"
        return self.run(replace(self.settings, args=args, icount=False, cpus=harts))

    def profiled(self, workloads: str, span: Span | None = None,
                 options: str = "") -> tuple[Figures, Profile]:
        settings = replace(self.settings, args=f"{options} -- {workloads}")
        recording = Recording(settings, self.code, self.program.image, span)
        return self.run(settings, recording.qemu_arguments()), recording.read()


def lines_of(machine: Machine) -> Iterator[str]:
    partial = b""
    for output in machine.output():
        *lines, partial = (partial + output).split(b"\n")
        yield from (line.decode() for line in lines)


def read_figures(text: str) -> Figures:
    return {words[0]: float(words[1]) for words in map(str.split, text.splitlines())
            if len(words) == 2 and words[1].replace(".", "", 1).isdigit()}
