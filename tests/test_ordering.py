"""Each ordered access has its reason in docs/ordering.md, and its instructions in the kernel."""

import re
from functools import cache

import pytest

from cases import BOARD, GUEST
from hartgo.host import ROOT, execute
from hartgo.kernel import build_kernel
from hartgo.settings import read_settings
from ordering import accesses_in, all_accesses, differences, disassemble, weakened

ARCHITECTURES = ["riscv64", "aarch64"]
PAGE = (ROOT / "docs/ordering.md").read_text()
ACCESSES = all_accesses()

# What is written in assembly: for a file, a pattern that its instructions must contain.
IN_ASSEMBLY = {
    "riscv64": {
        # sp is the last store of the switch, and a release.
        "kernel/riscv64/switch.S": r"amoswap\.d\.rl zero,sp,\(tp\)\n((?!s[bhwd] ).*\n)*?ret",
        # A preempted G's reservation ends before it runs again.
        "kernel/riscv64/trap.S": r"sc\.d zero.*\n((?!lr|j|auipc).*\n)*?sret",
        "kernel/tlb.c": r"fence r,rw\n(.*\n){,3}sfence\.vma \n(.*\n){,4}amoswap\.d\.rl",
        "kernel/pack.c": r"sfence\.vma",
        "boot/riscv64/entry.S": r"ld gp.*\n.*\nfence r,rw",
    },
    "aarch64": {
        "kernel/aarch64/switch.S": r"mov (x\d+), sp\nstlr \1.*\n((?!st).*\n)*?ret",
        "kernel/tlb.c": r"ldar.*\ndsb ish\ntlbi vmalle1\ndsb nsh\nisb \n(.*\n){,4}stlr",
        "kernel/pack.c": r"dsb ish\ntlbi vmalle1\ndsb nsh\nisb",
        "kernel/aarch64/interrupt.c": r"dsb sy\nwfi",
        "kernel/aarch64/cache.S": r"dc civac.*\n((?!ret).*\n)*dsb sy\nret",
        "boot/aarch64/entry.S": r"ldar x18",
    },
}


@cache
def kernel_for(architecture):
    return build_kernel(read_settings({"BOARD": f"qemu-{architecture}", "APP": "bench"}))


@pytest.fixture(params=ARCHITECTURES)
def kernel(request):
    if BOARD.architecture != "riscv64":
        pytest.skip("the default board's run checks both architectures")
    return kernel_for(request.param)


def code_of(kernel, file):
    with kernel.in_use():
        return disassemble(kernel.toolchain, kernel.folder / "objects" / f"{file}.o")


def compiled(kernel, source, folder, *flags):
    execute(kernel.toolchain.tool("gcc"), *flags, *kernel.toolchain.flags(),
            *kernel.own_include_flags(), "-c", source, "-o", folder / "copy.o", cwd=ROOT)
    return disassemble(kernel.toolchain, folder / "copy.o")


def own_sources(kernel):
    objects = (kernel.folder / "objects.list").read_text().split()
    files = [name.split("/objects/")[1].removesuffix(".o") for name in objects]
    return [file for file in files if (ROOT / file).exists()]


def test_each_ordered_access_has_its_reason():
    assert len(ACCESSES) > 200
    found = differences(ACCESSES, PAGE)
    assert not found, "\n".join(["docs/ordering.md and the code differ:", *found])


@pytest.mark.parametrize("old, new, complaint", [
    ("word_store_release(&q->tail", "word_store(&q->tail", "`runq_append` lacks the release"),
    ("word_swap(", "word_swap_acquire(", "`runq_push_next` lacks the full"),
    ("word_fence();", "", "`runq_push_next` lacks the fence"),
    ("word_load(&q->tail)", "word_load_acquire(&q->tail)", "`runq_ring_length` has no reason"),
])
def test_a_change_of_order_in_the_source_is_noticed(old, new, complaint):
    file = "sched/runq.h"
    changed = [*(access for access in ACCESSES if access.file != file),
               *accesses_in(file, (ROOT / file).read_text().replace(old, new))]
    assert complaint in "\n".join(differences(changed, PAGE))


def test_each_ordered_access_has_its_instructions(kernel, tmp_path):
    architecture = kernel.toolchain.architecture
    files = [compiled(kernel, GUEST / "inline_paths.c", tmp_path),
             *(code_of(kernel, file) for file in own_sources(kernel))]
    assert [fault for code in files for fault in weakened(ACCESSES, code, architecture)] == []

    places = {instruction.place for code in files for instruction in code}
    others = [other for other in ARCHITECTURES if other != architecture]
    assert [str(access) for access in ACCESSES
            if access.instructions(architecture) and access.place not in places and
            not any(f"/{other}/" in access.file for other in others)] == []


WEAKENINGS = {
    "riscv64": [("fence r, rw", "fence r, r"), ("sc.d.rl", "sc.d"), ("amoswap.d.rl", "amoswap.d")],
    "aarch64": [("__ATOMIC_ACQUIRE", "__ATOMIC_RELAXED"), ('"stlxr", ""', '"stxr", ""'),
                ("stlr %x1", "str %x1")],
}


def test_a_weakened_primitive_is_noticed(kernel, tmp_path):
    architecture = kernel.toolchain.architecture
    header = (ROOT / "include/hartgo" / architecture / "hartgo_cpu.h").read_text()
    for old, new in WEAKENINGS[architecture]:
        (tmp_path / "hartgo_cpu.h").write_text(header.replace(old, new))
        code = compiled(kernel, "sched/thief.c", tmp_path, f"-I{tmp_path}")
        assert weakened(ACCESSES, code, architecture), new


def test_the_assembly_keeps_its_order(kernel):
    for file, pattern in IN_ASSEMBLY[kernel.toolchain.architecture].items():
        text = "".join(f"{one.name} {one.operands}\n" for one in code_of(kernel, file))
        assert re.search(pattern, text), file


def branches_on_load(code):
    """Whether a branch depends on the first instruction, a load, before any store but a spill."""
    dependent = set()
    for index, instruction in enumerate(code):
        registers = re.findall(r"\b(?:[xwats]\d+|ra)\b", instruction.operands.split("<")[0])
        registers = [register.replace("w", "x") for register in registers]
        if instruction.name.startswith("b."):
            registers = ["flags"]
        elif instruction.name in ("cmp", "ccmp"):
            registers = ["flags", *registers, *["flags"] * (instruction.name == "ccmp")]
        if re.match(r"b(?!l?$|ic)|cbn?z", instruction.name):
            if dependent.intersection(registers):
                return True
        elif re.match(r"s[bhwd]$|st|amo", instruction.name):
            if "sp" not in instruction.operands:
                return False
        elif index == 0 or dependent.intersection(registers[1:]):
            dependent.update(registers[:1])
        else:
            dependent.difference_update(registers[:1])
    return False


def test_a_branch_follows_each_load_that_orders_only_stores(kernel):
    """The ring's owner has no acquire on head. Harts keep this order; a compiler need not."""
    places = {access.place for access in ACCESSES if access.call == "word_load_before_stores"}
    checked = set()
    for file in (file for file in own_sources(kernel) if file.startswith("sched/")):
        code = code_of(kernel, file)
        for index, instruction in enumerate(code):
            if instruction.place in places and instruction.name in ("ld", "ldr"):
                assert branches_on_load(code[index:]), f"{instruction} in {file}"
                checked.add(instruction.place)
    assert checked == places
