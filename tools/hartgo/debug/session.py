"""Inside GDB: connects to QEMU, loads the symbols and the commands, and runs as far as main."""

from __future__ import annotations

import os
import re
from contextlib import suppress

import gdb

from . import commands, frames
from .link import (ELF_VARIABLE, GUEST_RUNS, GUEST_STANDS, IMAGE_VARIABLE, NEWS_VARIABLE,
                   SOCKET_VARIABLE)

SETTINGS = ["confirm off", "pagination off", "osabi none", "print pretty on",
            "print thread-events off", "print inferior-events off", "schedule-multiple on",
            "stack-cache off"]
WELCOME = "hartgo: try info gs, info ps, info ms, g ID and g ID bt full. Ctrl-C stops the guest."


def quietly(command: str) -> str:
    return str(gdb.execute(command, to_string=True))


def start() -> None:
    try:
        for setting in SETTINGS:
            quietly(f"set {setting}")
        with gdb.with_parameter("suppress-cli-notifications", True):
            connect()
        commands.register()
        frames.register()
        stop_at_panics()
        share_terminal()
        gdb.events.gdb_exiting.connect(leave_guest_stopped)
        quietly("tbreak main")
        gdb.execute("continue")
        print(WELCOME)
    except gdb.error as error:
        print(f"hartgo: GDB did not reach main: {error}")
        gdb.execute("quit 1")


def connect() -> None:
    elf = '"' + re.sub(r'["\\]', r"\\\g<0>", os.environ[ELF_VARIABLE]) + '"'
    quietly(f"target extended-remote {os.environ[SOCKET_VARIABLE]}")
    # SiFive's monitor core is a process of its own to QEMU, and hartgo's harts are the second.
    if len(gdb.selected_inferior().threads()) < quietly("monitor info cpus").count("CPU #"):
        for command in "add-inferior", "inferior 2", "attach 2":
            quietly(command)
    quietly(f"symbol-file -o {load_address():#x} {elf}")


def load_address() -> int:
    """The image is linked at 0, and runs where QEMU has put it."""
    for line in quietly("monitor info roms").splitlines():
        if os.environ[IMAGE_VARIABLE] in line and (address := re.match(r"addr=(\w+)", line)):
            return int(address[1], 16)
    raise gdb.error("QEMU does not say where it has loaded the image")


class PanicStop(gdb.Breakpoint):
    def stop(self) -> bool:
        return bool(gdb.lookup_static_symbol("panics").value())


def stop_at_panics() -> None:
    """After the report has been printed, with everything still in place."""
    PanicStop("machine_stop", internal=True)


def share_terminal() -> None:
    news = int(os.environ[NEWS_VARIABLE])
    os.set_inheritable(news, False)

    def tell(message: bytes) -> None:
        os.write(news, message)
        os.read(news, 1)

    gdb.events.cont.connect(lambda _event: tell(GUEST_RUNS))
    for registry in gdb.events.stop, gdb.events.exited, gdb.events.before_prompt:
        registry.connect(lambda *_event: tell(GUEST_STANDS))


def leave_guest_stopped(_event: object) -> None:
    """Otherwise GDB would let it run on until the runner had ended it."""
    with suppress(gdb.error):  # it has ended already
        quietly("disconnect")
