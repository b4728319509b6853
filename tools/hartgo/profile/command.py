"""Runs an app as `make run` does, and then prints its profile."""

from __future__ import annotations

import os
import signal
import sys

from ..build import build
from ..host import Failure
from ..kernel import chosen_toolchain, require_programs
from ..qemu import check_image_fits, qemu_command
from ..runner import run
from ..settings import Settings, parse_switch, parse_value
from .code import Code
from .recording import Recording, Span
from .report import report


def chosen_span() -> Span | None:
    span = Span(os.environ.get("FROM", "").strip(), os.environ.get("TO", "").strip())
    if any(span) and not all(span):
        raise Failure("FROM and TO go together, as in FROM=main TO=exit")
    return span if all(span) else None


def run_profiled(settings: Settings) -> int:
    if settings.boots_from_card:
        raise Failure("a profile would be mostly the boot loaders': leave BOOT=sd out")
    span, functions = chosen_span(), os.environ.get("FUNCTION", "").replace(",", " ").split()
    sharing = parse_value("SHARING", os.environ.get("SHARING", "").strip() or "0", parse_switch)
    require_programs(settings.board.architecture, "gcc")  # for the plugin
    program = build(settings)
    check_image_fits(program.image, settings.memory_mib)
    code = Code(chosen_toolchain(settings), program.elf)
    for name in functions:
        code.extents(name)  # a wrong name should not cost a whole run
    recording = Recording(settings, code, program.image, span, sharing)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # Ctrl-C is how a server's run ends
    try:
        status = run(qemu_command(settings, program.image, recording.qemu_arguments()),
                     settings.timeout)
    except KeyboardInterrupt:
        status = 128 + signal.SIGINT
    profile = recording.read()
    if span and not profile.spans:
        raise Failure(f"the program never went from {span.start} to {span.end}")
    if settings.out:
        settings.out.write_text(report(profile, functions).lstrip("\n"))
    else:
        sys.stdout.write(report(profile, functions))
    return status
