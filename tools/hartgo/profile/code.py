"""A program's functions and instructions, and what kind each instruction is."""

from __future__ import annotations

import difflib
import re
from bisect import bisect_right
from collections.abc import Iterator
from pathlib import Path

from ..backtrace import Function, read_functions
from ..host import Failure, execute
from ..toolchain import Toolchain

INSTRUCTION = re.compile(r"^ *(\w+):\t(.*)", re.MULTILINE)
SOURCE_LINE = re.compile(r"(.+):(\d+)(?: \(discriminator \d+\))?")

# As objdump prints them. A load-reserved and its store count as one atomic. The masks are those
# of hartgo_cpu.h and trap.S.
KINDS = {
    "riscv64": {
        "atomic": r"amo|lr\.", "fence": r"s?fence", "sleep": "wfi", "trap_return": "sret",
        "mask": r"sd gp,0\(gp\)", "unmask": r"sd zero,0\(gp\)",
    },
    "aarch64": {
        "atomic": r"lda?x[rp]", "fence": "dmb|dsb|isb", "sleep": "wfi", "trap_return": "eret",
        "mask": r"st[rp] x18, (x18, )?\[x18\]", "unmask": r"st[rp] xzr, (xzr, )?\[x18\]",
    },
}


class Code:
    """Addresses are from the image's start, as in the ELF file."""

    def __init__(self, toolchain: Toolchain, elf: Path) -> None:
        self.toolchain, self.elf = toolchain, elf
        self.functions = read_functions(toolchain, elf)
        self.starts = [function.start for function in self.functions]
        self.text = {int(address, 16): text.replace("\t", " ")
                     for address, text in INSTRUCTION.findall(self.disassemble())}
        self.end = max(self.text) + 4
        self.kinds = {kind: self.matching(re.compile(pattern))
                      for kind, pattern in KINDS[toolchain.architecture].items()}

    def disassemble(self, *options: str) -> str:
        return execute(self.toolchain.tool("objdump"), "--disassemble", "--no-show-raw-insn",
                       *options, self.elf)

    def matching(self, pattern: re.Pattern[str]) -> set[int]:
        return {address for address, text in self.text.items() if pattern.match(text)}

    def function_at(self, address: int) -> Function:
        if address >= self.end:
            return Function(self.end, "(firmware)")
        return self.functions[bisect_right(self.starts, address) - 1]

    def extents(self, name: str) -> list[range]:
        """Static functions may share a name, and the compiler may split one in parts."""
        found = [range(function.start, end) for function, end
                 in zip(self.functions, [*self.starts[1:], self.end]) if function.name == name]
        if not found:
            similar = difflib.get_close_matches(name, {f.name for f in self.functions})
            raise Failure(f"the program has no function {name}: it may be inlined or unused"
                          + (f". Did you mean {' or '.join(similar)}?" if similar else ""))
        return found

    def entries(self, name: str) -> list[int]:
        return [extent.start for extent in self.extents(name)]

    def with_source(self, extent: range) -> Iterator[tuple[int, str, int]]:
        """Each instruction's address, file and line. An unknown file is empty."""
        file, line = "", 0
        for text in self.disassemble("--line-numbers", f"--start-address={extent.start}",
                                     f"--stop-address={extent.stop}").splitlines():
            if match := INSTRUCTION.match(text):
                yield int(match[1], 16), file, line
            elif match := SOURCE_LINE.fullmatch(text):
                file, line = match[1], int(match[2])
