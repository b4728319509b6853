"""The `hartgo` command. The Makefile calls it too, with its variables in the environment."""

import os
import shutil
from collections.abc import Callable

from .build import build
from .card_commands import flash_card, make_image, run_from_card
from .debug.command import debug_app
from .host import IS_SDK, Failure, run_main
from .kernel import require_programs
from .labs.practice import use_lab
from .options import read_command_line
from .profile.command import run_profiled
from .qemu import check_emulated, check_image_fits, claimable_port, qemu_command
from .runner import Runner, run
from .settings import Settings, read_settings
from .trace.command import trace, trace_from_log


def check_can_run(settings: Settings) -> None:
    check_emulated(settings)
    if settings.port:
        claimable_port(settings.port)
    if settings.uart_port:
        claimable_port(settings.uart_port, "UART_PORT")
    if IS_SDK:
        require_programs(settings.board.architecture, settings.board.qemu_command[0], "setpriv",
                         *(["gcc"] if settings.icount else []))


def run_app(settings: Settings, runner: Runner = run) -> int:
    check_can_run(settings)
    if settings.boots_from_card:
        return run_from_card(settings, runner)
    image = build(settings).image
    check_image_fits(image, settings.memory_mib)
    return runner(qemu_command(settings, image), settings.timeout)


def profile_app(settings: Settings) -> int:
    check_can_run(settings)
    return run_profiled(settings)


def trace_app(settings: Settings) -> int:
    return trace(settings, run_app)


def run_in_gdb(settings: Settings) -> int:
    check_can_run(settings)
    return debug_app(settings)


def build_app(settings: Settings) -> int:
    """The Image of a linked program goes beside it."""
    image = build(settings).image
    print(shutil.copy(image, f"{settings.app}.Image") if settings.is_linked else image)
    return 0


COMMANDS: dict[str, Callable[[Settings], int]] = {
    "run": run_app, "build": build_app, "image": make_image, "flash": flash_card,
    "debug": run_in_gdb, "profile": profile_app, "trace": trace_app}


def main() -> int:
    command = read_command_line(COMMANDS)
    if command == "trace" and (log := os.environ.get("LOG", "").strip()):
        return trace_from_log(log)
    if IS_SDK and not os.environ.get("APP"):
        raise Failure(f"which program? Try: hartgo {command} FILE")
    if os.environ.get("LAB") and not IS_SDK:
        use_lab(keeps_program=command == "build")
    return COMMANDS[command](read_settings())


run_main(main)
