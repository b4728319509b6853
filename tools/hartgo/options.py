"""The `hartgo` command line. Each option stands for the make variable of the same name."""

from __future__ import annotations

import argparse
import os
import re
import sys
from collections.abc import Iterable

from .settings import names_of_apps

OPTIONS = {
    "ARGS": "boot options, such as 'policy=rr slice=1ms'",
    "BOARD": "the board; by default the one that the program was built for",
    "BOOT": "sd boots the card's image through the board's firmware",
    "OUT": "the file that the image or profile command writes; the folder for trace",
    "LOG": "a saved console log, from which trace takes its events in place of a run",
    "DEVICE": "the card that the flash command writes",
    "CPUS": "harts",
    "MEM": "memory, such as 256M or 2G",
    "FILES": "a folder that fills the file system",
    "PORT": "forward 127.0.0.1:PORT to the guest's port 80",
    "NET": "open lets the guest reach the outside",
    "DISK": "a raw image, as the guest's disk",
    "FUNCTION": "functions that the profile shows by instruction, with commas between",
    "FROM": "profile only from this function, or from an interrupt",
    "TO": "and until this one",
    "TIMEOUT": "stop after this many seconds, with status 124",
}
ESCAPE, ESCAPE_SHIFT = "\x1f", 0x40  # as in boot/options.c


def read_command_line(commands: Iterable[str]) -> str:
    """Returns the command, and puts the options into the environment, as make does."""
    parser = argparse.ArgumentParser(
        prog="hartgo", usage="hartgo COMMAND FILE [OPTION]... [-- ARGUMENT...]", allow_abbrev=False,
        epilog="An option that is left out is taken from the environment: CPUS for --cpus.")
    parser.add_argument("command", choices=list(commands))
    parser.add_argument("APP", metavar="FILE", nargs="?", help="a program that hartgo-cc linked, "
                        f"a .c file, a folder of them, or one of: {', '.join(names_of_apps())}")
    for name, description in OPTIONS.items():
        parser.add_argument(f"--{name.lower()}", dest=name, help=description)
    parser.add_argument("--yes", dest="YES", action="store_const", const="1",
                        help="flash without asking")
    parser.add_argument("--sharing", dest="SHARING", action="store_const", const="1",
                        help="the profile also shows cache lines that move between harts")
    parser.add_argument("--icount", dest="ICOUNT", action="store_const", const="1",
                        help="one instruction takes one nanosecond, and runs repeat exactly")

    words = sys.argv[1:]
    end = [*words, "--"].index("--")
    given, app_arguments = vars(parser.parse_intermixed_args(words[:end])), words[end + 1:]
    if not given["APP"] and app_arguments:  # the form for tools that append a whole command
        given["APP"] = app_arguments.pop(0)
    if given["APP"] and os.path.exists(given["APP"]):  # and not the app of the same name
        given["APP"] = os.path.abspath(given["APP"])
    command: str = given.pop("command")
    os.environ.update({name: text for name, text in given.items() if text is not None})
    if app_arguments:
        options = os.environ.get("ARGS", "")
        separator = [] if "--" in re.split(r"[\s,]", options) else ["--"]
        os.environ["ARGS"] = " ".join([options, *separator, *map(as_one_word, app_arguments)])
    return command


def as_one_word(argument: str) -> str:
    """Keeps the kernel from splitting it at blanks, and from missing an empty one."""
    return re.sub(f"[ \t\r\n\0{ESCAPE}]", lambda match: ESCAPE + chr(ord(match[0]) + ESCAPE_SHIFT),
                  argument or "\0")
