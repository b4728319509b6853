"""Inside GDB: makes a packed stack readable for a moment. kernel/pack.c has the entries' format."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

import gdb

from .kernel import constant, is_riscv, variable

PAGE_SIZE, TABLE_ENTRIES, WORD_SIZE = 4096, 512, 8
VALID, FROZEN = 1, 2
GRANULE, OFFSET_SHIFT, SIZE_SHIFT = 16, 48, 56


def read(address: int, size: int) -> bytes:
    return bytes(gdb.selected_inferior().read_memory(address, size))


@contextmanager
def overwritten(address: int, data: bytes) -> Iterator[None]:
    before = read(address, len(data))
    try:
        gdb.selected_inferior().write_memory(address, data)
        yield
    finally:
        gdb.selected_inferior().write_memory(address, before)


def find_entry(address: int) -> tuple[int, int]:
    """Where the page's entry is, and its value."""
    table = int(variable("kernel/pagetable.c", "pagetable_root").address)
    for level in 2, 1, 0:
        place = table + address // (PAGE_SIZE * TABLE_ENTRIES**level) % TABLE_ENTRIES * WORD_SIZE
        entry = int.from_bytes(read(place, WORD_SIZE), "little")
        table = (entry << 2 if is_riscv() else entry) % 2**OFFSET_SHIFT & -PAGE_SIZE
    return place, entry


def mapping_of(page: int) -> bytes:
    entry = (page >> 2 if is_riscv() else page) | constant("MAP_DATA") % 2**64
    return entry.to_bytes(WORD_SIZE, "little")


@contextmanager
def unpacked(sp: int) -> Iterator[None]:
    """Only the page with sp can be packed. No hart runs meanwhile, so no TLB learns of this."""
    place, entry = find_entry(sp)
    if not entry or entry & VALID:
        yield
    elif entry & FROZEN:
        with overwritten(place, mapping_of(entry - FROZEN)):
            yield
    else:
        # Any page will do that no backtrace reads: this is the far end of a stack for faults.
        fault_stack = int(variable("boot/boot.c", "first_fault_stack").address)
        borrowed = (fault_stack + PAGE_SIZE) & -PAGE_SIZE
        offset, size = (entry >> OFFSET_SHIFT & 0xff) * GRANULE, (entry >> SIZE_SHIFT) * GRANULE
        with overwritten(borrowed + offset, read(entry % 2**OFFSET_SHIFT, size)), \
                overwritten(place, mapping_of(borrowed)):
            yield
