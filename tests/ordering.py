"""Finds the ordered accesses in the C, in docs/ordering.md, and in the compiled kernel."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cache

from hartgo.host import ROOT, execute

FOLDERS = ["boot", "kernel", "sched", "drivers", "lib", "include"]
DEFINITIONS = ["hartgo_cpu.h", "cas_order.h"]

# Each call's order, and the instructions that give it on riscv64 and on aarch64.
CALLS = {
    "word_load_acquire": ("acquire", "fence r,rw", "ldar"),
    "word_swap_acquire": ("acquire", "amoswap.aq", "ldaxr stxr"),
    "word_take": ("acquire", "amoswap.aq", "ldaxr stxr"),
    "word_take_unopposed": ("acquire", "amoswap.aq", "ldar"),
    "word_cas_acquire": ("acquire", "lr.aq sc", "ldaxr stxr"),
    "word_load_before_stores": ("acquire", "", ""),
    "word_store_release": ("release", "amoswap.rl", "stlr"),
    "word_cas_release": ("release", "lr sc.rl", "ldxr stlxr"),
    "__atomic_store_n": ("release", "fence", "stlr"),
    "word_swap": ("full", "amoswap.aqrl", "ldxr stlxr dmb ish"),
    "word_add": ("full", "amoadd.aqrl", "ldxr stlxr dmb ish"),
    "word_and": ("full", "amoand.aqrl", "ldxr stlxr dmb ish"),
    "word_or": ("full", "amoor.aqrl", "ldxr stlxr dmb ish"),
    "word_cas": ("full", "lr.aqrl sc.aqrl", "ldaxr stlxr dmb ish"),
    "word_fence": ("fence", "fence rw,rw", "dmb ish"),
    "device_fence": ("fence", "fence", "dsb sy"),
    "instruction_fence": ("fence", "", "isb"),
    "__atomic_signal_fence": ("fence", "", ""),
}
CALL = re.compile(rf"\b({'|'.join(CALLS)}|__atomic_\w+|__sync_\w+)\(")
# Comments, strings, attributes and the first lines of macros
NOT_CODE = re.compile(r'/\*.*?\*/|"(?:\\.|[^"\\\n])*"|^__attribute__\S* |^#define.*?$',
                      re.DOTALL | re.MULTILINE)
ORDERING_INSTRUCTION = re.compile(r"amo|lr\b|sc\b|s?fence|lda?xr|ldar|stl?xr|stlr|dmb|dsb|isb|tlbi")


@dataclass(frozen=True)
class Access:
    file: str
    line: int
    function: str
    call: str
    word: str  # the last name in its address; for a fence, the call

    @property
    def place(self):
        return self.file, self.line

    @property
    def order(self):
        return CALLS[self.call][0]

    def instructions(self, architecture):
        return CALLS[self.call][1 if architecture == "riscv64" else 2]

    def __str__(self):
        return f"{self.file}:{self.line}: {self.order} of `{self.word}` in `{self.function}`"


def word_in(arguments):
    while (shorter := re.sub(r"\([^()]*\)|\[[^\[\]]*\]", "", arguments)) != arguments:
        arguments = shorter
    return re.findall(r"\w+", re.split("[,)]", arguments)[0])[-1]


def accesses_in(file, text):
    text = NOT_CODE.sub(lambda match: "\n" * match[0].count("\n"), text)
    for match in CALL.finditer(text):
        call, before = match[1], text[:match.start()]
        assert call in CALLS, f"{file} calls {call}, whose order is not known here"
        function = re.findall(r"^\w[^\n(;]*?(\w+)\(", before, re.MULTILINE)[-1]
        word = call if CALLS[call][0] == "fence" else word_in(text[match.end():][:200])
        yield Access(file, before.count("\n") + 1, function, call, word)


def all_accesses():
    return [access for folder in FOLDERS for path in sorted((ROOT / folder).rglob("*.[ch]"))
            if path.name not in DEFINITIONS
            for access in accesses_in(str(path.relative_to(ROOT)), path.read_text())]


def documented(page):
    """Yields (words, order, function) for each access that the page's rows name."""
    for words, cell in re.findall(r"^\|([^|]*)\|[^|]+\|([^|]+)\|$", page, re.MULTILINE):
        for order, names in re.findall(r"(\w+) (`[^;]+)", cell):
            for function, times in re.findall(r"`(\w+)`(?: ×(\d))?", names):
                yield from [(re.findall(r"\w+", words), order, function)] * int(times or 1)


def differences(accesses, page):
    unexplained, missing = list(accesses), []
    for words, order, function in documented(page):
        for access in unexplained:
            if (access.order, access.function) == (order, function) and (
                    order == "fence" or access.word in words):
                unexplained.remove(access)
                break
        else:
            missing.append(f"`{function}` lacks the {order} that the row {words} gives it")
    return missing + [f"{access} has no reason" for access in unexplained]


@dataclass(frozen=True)
class Instruction:
    place: tuple[str, int]  # the file and line that it was compiled from, however it was inlined
    name: str
    operands: str

    def ordering(self):
        """As in CALLS, or "" if it orders nothing."""
        if not ORDERING_INSTRUCTION.match(self.name):
            return ""
        if self.name in ("fence", "dmb", "dsb", "tlbi"):
            return f"{self.name} {self.operands}".strip()
        return re.sub(r"\.d\b|(?<=stlr|ldar)[bh]", "", self.name)


def disassemble(toolchain, object_file):
    """One file at a time: finding the lines of the joined kernel takes objdump minutes."""
    listing = execute(toolchain.tool("objdump"), "-dl", "--no-show-raw-insn", object_file)
    place, code = ("", 0), []
    for file, line, name, operands in re.findall(
            r"^(/.*):(\d+)\b|^ +[0-9a-f]+:\t(\S+)\t?(.*)", listing, re.MULTILINE):
        if file:
            place = (relative(file), int(line))
        else:
            code.append(Instruction(place, name, operands))
    return code


@cache
def relative(file):
    return os.path.relpath(os.path.realpath(file), ROOT)


def by_line(code):
    lines = defaultdict(str)
    for instruction in code:
        ordering = instruction.ordering()
        lines[instruction.place] += ordering and ordering + " "
    return lines


def weakened(accesses, code, architecture):
    """The accesses whose lines have code, but not their own instructions in each copy of it."""
    found, expected = by_line(code), defaultdict(set)
    for access in accesses:
        if access.place in found and access.instructions(architecture):
            expected[access.place].add(access.instructions(architecture) + " ")
    return [f"{place[0]}:{place[1]} should be {sorted(forms)}, and is {found[place]!r}"
            for place, forms in expected.items()
            if not (all(form in found[place] for form in forms) and
                    re.fullmatch(f"({'|'.join(map(re.escape, forms))})+", found[place]))]
