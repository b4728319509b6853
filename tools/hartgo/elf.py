"""Reads what a linked program says about itself."""

from __future__ import annotations

import struct
from dataclasses import dataclass
from pathlib import Path

from .host import Failure

MAGIC = b"\x7fELF"
HEADER = struct.Struct("<18xH20xQ12xHH")  # machine; the section table's offset, length and names
SECTION = struct.Struct("<I20xQQ24x")  # name, offset, size
PLACEMENT, PLACEMENT_OFFSET = struct.Struct("<QQQ"), 16  # a section's address, offset and size
CODE_SECTION, HEADER_SKIP = 1, 8  # linker.ld puts it first; the bytes to leave out of it
ARCHITECTURES = {243: "riscv64", 183: "aarch64"}

# hartgo-cc adds these two, which are not loaded.
BOARD_SECTION = ".hartgo.board"
FILES_SECTION = ".hartgo.files"


@dataclass(frozen=True)
class LinkedProgram:
    architecture: str
    board: str
    archive: bytes


def is_elf(file: Path) -> bool:
    if not file.is_file():
        return False
    with file.open("rb") as stream:
        return stream.read(len(MAGIC)) == MAGIC


def read_program(file: Path) -> LinkedProgram:
    try:
        machine, sections = read_sections(file.read_bytes())
    except (struct.error, IndexError, ValueError, OverflowError):
        raise Failure(f"{file} is damaged: its sections cannot be read") from None
    if machine not in ARCHITECTURES or ".backtrace" not in sections:
        raise Failure(f"{file} is not a program that hartgo-cc linked")
    architecture = ARCHITECTURES[machine]
    board = sections.get(BOARD_SECTION, b"").decode(errors="replace") or f"qemu-{architecture}"
    return LinkedProgram(architecture, board, sections.get(FILES_SECTION, b""))


def read_sections(data: bytes) -> tuple[int, dict[str, bytes]]:
    machine, table, count, names_index = HEADER.unpack_from(data)
    headers = [SECTION.unpack_from(data, table + index * SECTION.size) for index in range(count)]
    names = headers[names_index][1]
    return machine, {data[names + name:data.index(0, names + name)].decode(): data[at:at + size]
                     for name, at, size in headers}


def copy_for_gdb(elf: Path, copy: Path) -> None:
    """In the copy, the code starts a few bytes into the Image's header, and so not at address 0.

    The linker leaves the descriptions of the functions that it drops at 0. GDB ignores them only
    if no section is there, and would otherwise take the app's code for theirs.
    """
    data = bytearray(elf.read_bytes())
    place = HEADER.unpack_from(data)[1] + CODE_SECTION * SECTION.size + PLACEMENT_OFFSET
    address, offset, size = PLACEMENT.unpack_from(data, place)
    PLACEMENT.pack_into(data, place, address + HEADER_SKIP, offset + HEADER_SKIP,
                        size - HEADER_SKIP)
    copy.write_bytes(data)
