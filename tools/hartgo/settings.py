"""Turns the make variables into checked values. An empty variable has its default."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from .board import Board, board_names, load_board
from .elf import is_elf, read_program
from .host import ROOT, Failure

T = TypeVar("T")

APPS = ROOT / "apps"
PORT_NAMES = ["lua", "zstd"]  # ports.py builds them
DEFAULT_BOARD = "qemu-riscv64"
SECTOR_SIZE = 512
SLOW_DISK = Path("slow")  # no file: qemu.py makes it up
NUMBER = r"(\d{1,9}(?:\.\d*)?|\.\d+)"
SWITCH_WORDS = {"1": True, "yes": True, "on": True, "true": True,
                "0": False, "no": False, "off": False, "false": False}


@dataclass(frozen=True)
class Settings:
    app: Path  # a .c file, a folder of them or a linked program; for a port, just its name
    app_cflags: list[str]
    board: Board
    board_is_named: bool  # and not just the default
    cpus: int
    memory_mib: int
    args: str
    boots_from_card: bool
    out: Path | None
    device: Path | None
    confirmed: bool
    icount: bool
    ubsan: bool
    port: int | None
    uart_port: int | None
    open_network: bool
    disk: Path | None
    files: Path | None
    timeout: float | None
    newlib_source: Path | None
    lwip_source: Path | None

    @property
    def is_port(self) -> bool:
        return not self.app.is_absolute()

    @property
    def is_linked(self) -> bool:
        return not self.is_port and is_elf(self.app)


def read_settings(variables: Mapping[str, str] = os.environ) -> Settings:
    """Raises Failure for the first bad variable, with its name and what it accepts."""

    def read(name: str, parse: Callable[[str], T], default: str = "") -> T:
        return parse_value(name, variables.get(name, "").strip() or default, parse)

    def read_optional(name: str, parse: Callable[[str], T]) -> T | None:
        return read(name, lambda text: parse(text) if text else None)

    app = read("APP", parse_app, "tour")
    board = read("BOARD", parse_board, default_board(app))
    return Settings(
        board=board,
        board_is_named=bool(variables.get("BOARD", "").strip()),
        cpus=read("CPUS", lambda text: parse_count(text, board.max_cpus), str(board.default_cpus)),
        memory_mib=read("MEM", lambda text: parse_mib(text, board), str(board.default_memory_mib)),
        args=variables.get("ARGS", ""),
        boots_from_card=read("BOOT", parse_boot, "direct"),
        out=read_optional("OUT", expand_path),
        device=read_optional("DEVICE", expand_path),
        confirmed=read("YES", parse_switch, "0"),
        icount=read("ICOUNT", parse_switch, "0"),
        ubsan=read("UBSAN", parse_switch, "0"),
        port=read_optional("PORT", lambda text: parse_count(text, 65535)),
        uart_port=read_optional("UART_PORT", lambda text: parse_count(text, 65535)),
        open_network=read("NET", parse_network, "restricted"),
        disk=read_optional("DISK", parse_disk),
        files=read_optional("FILES", parse_folder),
        timeout=read_optional("TIMEOUT", parse_seconds),
        newlib_source=read_optional("NEWLIB_SRC", lambda text: parse_tree(text, "newlib/libc")),
        lwip_source=read_optional("LWIP_SRC", lambda text: parse_tree(text, "src/core/tcp.c")),
        app_cflags=read("APP_CFLAGS", parse_flags),
        app=app,
    )


def parse_value(name: str, text: str, parse: Callable[[str], T]) -> T:
    try:
        return parse(text)
    except ValueError as accepted:
        raise Failure(f"bad {name}={text!r}: expected {accepted}") from None


def default_board(app: Path) -> str:
    return read_program(app).board if app.is_absolute() and is_elf(app) else DEFAULT_BOARD


def names_of_apps() -> list[str]:
    return sorted([*PORT_NAMES, *(folder.name for folder in APPS.glob("*") if app_sources(folder))])


def app_sources(app: Path) -> list[Path]:
    files = sorted(app.glob("[!.]*")) if app.is_dir() else [app]
    return [file for file in files if file.suffix == ".c" and file.is_file()]


# Each parser below raises ValueError with a description of what it accepts.


def parse_app(text: str) -> Path:
    names, name = names_of_apps(), text.rstrip("/")
    if name in PORT_NAMES:
        return Path(name)
    app = APPS / name if name in names else expand_path(text)
    if not app_sources(app) and not is_elf(app):
        raise ValueError("a .c file, a folder of them, a program that hartgo-cc linked, or one of: "
                         + ", ".join(names))
    return app


def parse_board(text: str) -> Board:
    if text.lower() not in board_names():
        raise ValueError(f"one of: {', '.join(board_names())}")
    return load_board(text.lower())


def parse_count(text: str, most: int) -> int:
    if not re.fullmatch(r"\d{1,9}", text) or not 1 <= int(text) <= most:
        raise ValueError(f"a whole number from 1 to {most}")
    return int(text)


def parse_mib(text: str, board: Board) -> int:
    match = re.fullmatch(NUMBER + r" *(?:([mg])(?:i?b)?)?", text.lower())
    mib = round(float(match[1]) * (1024 if match[2] == "g" else 1)) if match else 0
    if not board.min_memory_mib <= mib <= board.max_memory_mib:
        if board.min_memory_mib == board.max_memory_mib:
            raise ValueError(f"{board.max_memory_mib}M, which is what {board.name} has")
        raise ValueError(f"a size from {board.min_memory_mib}M to {board.max_memory_mib // 1024}G")
    return mib


def parse_seconds(text: str) -> float | None:
    match = re.fullmatch(NUMBER + " *s?", text.lower())
    if not match:
        raise ValueError("a number of seconds, or 0 for no limit")
    return float(match[1]) or None


def parse_switch(text: str) -> bool:
    if text.lower() not in SWITCH_WORDS:
        raise ValueError("1 or 0")
    return SWITCH_WORDS[text.lower()]


def parse_network(text: str) -> bool:
    if text.lower() not in ("open", "restricted"):
        raise ValueError("open or restricted")
    return text.lower() == "open"


def parse_boot(text: str) -> bool:
    if text.lower() not in ("sd", "direct"):
        raise ValueError("sd or direct")
    return text.lower() == "sd"


def parse_disk(text: str) -> Path:
    file = expand_path(text)
    if text.lower() == SLOW_DISK.name and not file.is_file():
        return SLOW_DISK
    if not file.is_file() or not os.access(file, os.R_OK):
        raise ValueError("slow, or a raw image file that exists; `truncate -s 16M FILE` makes one")
    if not file.stat().st_size or file.stat().st_size % SECTOR_SIZE:
        raise ValueError(f"a file of one or more whole sectors of {SECTOR_SIZE} bytes")
    return file


def parse_folder(text: str) -> Path:
    if not expand_path(text).is_dir():
        raise ValueError("a folder")
    return expand_path(text)


def parse_flags(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError:
        raise ValueError("compiler flags, quoted as for a shell") from None


def parse_tree(text: str, landmark: str) -> Path:
    tree = expand_path(text)
    if not (tree / landmark).exists():
        raise ValueError(f"an unpacked source folder that holds {landmark}")
    return tree


def expand_path(text: str) -> Path:
    """Not every shell expands the ~ in APP=~/x.c."""
    return Path(os.path.realpath(os.path.expanduser(text)))
