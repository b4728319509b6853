"""The file that plugin.c counts in: making it, and reading the profile from it."""

from __future__ import annotations

import re
import struct
from array import array
from collections import Counter
from dataclasses import dataclass
from enum import IntFlag, auto
from itertools import compress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from ..host import Failure, execute, host_library, scratch_folder
from ..settings import Settings
from .code import Code

PLUGIN_SOURCE = Path(__file__).with_name("plugin.c")
INTERRUPT = "interrupt"  # as the start of a span, it is no function's name

# These are as in plugin.c.
SLOT_BYTES = 2
HEADER = struct.Struct("=32s7Q")
STRETCH = struct.Struct("=QII")
WORD_BYTES = 8


class Role(IntFlag):
    MASKS = auto()
    UNMASKS = auto()
    ENTERS_TRAP = auto()
    ENTERS_FAULT = auto()
    LEAVES_TRAP = auto()
    SLEEPS = auto()
    STARTS_PROGRAM = auto()
    ENDS_PROGRAM = auto()
    OPENS_SPAN = auto()
    CLOSES_SPAN = auto()


class Span(NamedTuple):
    """From the latest entry to one function, until the next entry to another."""

    start: str
    end: str


class Stretch(NamedTuple):
    """Instructions in a row in which a hart could take no interrupt, and three addresses in it."""

    length: int
    start: int
    via: int
    end: int


@dataclass(frozen=True)
class Profile:
    code: Code
    counts: Counter[int]  # by address
    transfers: Counter[int]  # of cache lines between harts, by the address that caused them
    stretches: list[Stretch]  # the longest from each place, longest first
    spans: int
    shortest_span: int
    longest_span: int

    def total(self, kind: str = "") -> int:
        return sum(self.counts[address] for address in self.code.kinds.get(kind, self.counts))

    def calls(self, name: str) -> int:
        return sum(self.counts[address] for address in self.code.entries(name))


class Recording:
    """For one run of QEMU."""

    def __init__(self, settings: Settings, code: Code, image: Path,
                 span: Span | None = None, sharing: bool = False) -> None:
        if span and settings.cpus > 1:
            raise Failure("FROM and TO follow one hart: add CPUS=1")
        self.code, self.settings = code, settings
        self.file = scratch_folder() / "profile"
        self.slots = code.end // SLOT_BYTES + 1
        harts = settings.board.qemu_fixed_cpus or settings.cpus
        self.tables = tables = 1 if settings.icount or span else harts
        roles = array("Q", bytes(WORD_BYTES * self.slots))
        for role, addresses in find_roles(code, span).items():
            for address in addresses:
                roles[address // SLOT_BYTES] |= role
        with self.file.open("wb") as file, image.open("rb") as image_file:
            file.write(HEADER.pack(image_file.read(HEADER.size), self.slots, tables, bool(span),
                                   sharing, 0, 0, 0))
            file.write(roles)
            file.truncate(file.tell() + self.slots * (STRETCH.size + (tables + 1) * WORD_BYTES))

    def qemu_arguments(self) -> list[str]:
        plugin = build_plugin(self.settings.board.qemu_command[0])
        options = [f"file={plugin}", f"results={self.file}"]
        return ["-plugin", ",".join(option.replace(",", ",,") for option in options)]

    def read_table(self, file: BinaryIO) -> Counter[int]:
        table = array("Q", file.read(self.slots * WORD_BYTES))
        used = compress(range(self.slots), table)
        return Counter({slot * SLOT_BYTES: table[slot] for slot in used})

    def read(self) -> Profile:
        counts: Counter[int] = Counter()
        with self.file.open("rb") as file:
            spans = HEADER.unpack(file.read(HEADER.size))[-3:]
            self.read_table(file)  # the roles
            transfers = self.read_table(file)
            stretches = [
                Stretch(length, slot * SLOT_BYTES, via * SLOT_BYTES, end * SLOT_BYTES)
                for slot, (length, via, end)
                in enumerate(STRETCH.iter_unpack(file.read(self.slots * STRETCH.size))) if length]
            for _ in range(self.tables):
                counts.update(self.read_table(file))
        return Profile(self.code, counts, transfers, sorted(stretches, reverse=True), *spans)


def find_roles(code: Code, span: Span | None) -> dict[Role, list[int]]:
    (vectors,) = code.extents("trap_vectors")
    roles = {
        Role.MASKS: [*code.kinds["mask"]],
        Role.UNMASKS: [*code.kinds["unmask"]],
        Role.ENTERS_TRAP: [*vectors],
        Role.ENTERS_FAULT: code.entries("trap_fault_entry"),
        Role.LEAVES_TRAP: [*code.kinds["trap_return"]],
        Role.SLEEPS: [*code.kinds["sleep"]],
        Role.STARTS_PROGRAM: code.entries("main"),
        Role.ENDS_PROGRAM: code.entries("_exit"),
    }
    if span:
        # A sleeping hart takes no trap: it goes on after its wfi.
        interrupts = [*(entry for entry in vectors if "fault" not in code.text.get(entry, "")),
                      *(address + 4 for address in code.kinds["sleep"])]
        roles[Role.OPENS_SPAN] = interrupts if span.start == INTERRUPT else code.entries(span.start)
        roles[Role.CLOSES_SPAN] = code.entries(span.end)
    return roles


def build_plugin(qemu: str) -> Path:
    release = int(re.findall(r"version (\d+)", execute(qemu, "--version"))[0])
    return host_library(PLUGIN_SOURCE, *(["-DBEFORE_QEMU_9"] if release < 9 else []))
