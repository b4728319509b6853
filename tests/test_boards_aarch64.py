"""What differs between ARM machines, and what a real one does that QEMU's default does not."""

import random
import re
import struct
import subprocess
from dataclasses import replace

import pytest

from cases import GUEST
from hartgo.board import load_board
from hartgo.build import build
from hartgo.devicetree import device_tree_of
from hartgo.host import ROOT, execute
from hartgo.kernel import prepare_kernel
from hartgo.settings import read_settings
from hartgo.sources import DTC, fetch
from hartgo.toolchain import LIBGCC_USERS_OF_X18, TOOLCHAINS
from machines import boot, reserved, write_tree

TOOLCHAIN = TOOLCHAINS["aarch64"]
CASES = ["sleeps_are_never_short", "gs_spread_over_every_hart"]
PASSED = (0, "".join(f"ok {case}\n" for case in CASES))
RAM = 0x40000000


def settings_for(board="qemu-aarch64", cpus=2, mem="", app=GUEST / "gs.c"):
    return read_settings({"BOARD": board, "CPUS": str(cpus), "MEM": mem, "APP": str(app),
                          "ARGS": "-- " + " ".join(CASES)})


@pytest.fixture
def edited_tree(tmp_path):
    """edited_tree(settings, "NODE PROPERTY VALUE...", ...) gives QEMU's arguments for it."""
    tree = tmp_path / "tree.dtb"
    return lambda settings, *changes: ("-dtb", write_tree(tree, settings, *changes))


@pytest.mark.parametrize("machine, core, cpus", [
    ("gic-version=2", "cortex-a72", 8),
    ("gic-version=2", "cortex-a53", 1),
    ("gic-version=2,virtualization=on,secure=on", "cortex-a72", 4),  # as on the Pi 4
    ("virtualization=on", "max,pauth=off", 2),
    ("secure=on", "cortex-a53", 2),
    ("gic-version=3", "cortex-a53", 18),  # an IPI reaches 16 harts at a time
])
def test_levels_controllers_and_cores(machine, core, cpus):
    assert boot(settings_for(cpus=cpus), "-machine", machine, "-cpu", core) == PASSED


def test_any_load_address_in_ram_full_of_junk(tmp_path):
    settings, junk, moved = settings_for(mem="32M"), tmp_path / "junk", tmp_path / "Image"
    junk.write_bytes(random.Random(1).randbytes(1 << 20) * 32)
    image = bytearray(build(settings).image.read_bytes())
    struct.pack_into("<Q", image, 8, 0x9f3000)  # the header's offset into RAM, across 2 MiB
    moved.write_bytes(image)
    assert boot(settings, "-object", f"memory-backend-file,id=junk,size=32M,mem-path={junk}",
                "-machine", "memory-backend=junk", image=moved) == PASSED


def test_reserved_memory_is_out_of_reach(edited_tree, tmp_path):
    app, start = tmp_path / "app.c", RAM + 0x801000
    app.write_text(f"int main(void) {{ return *(volatile char *){start - 1} + "
                   f"*(volatile char *){start}; }}")
    settings = settings_for(app=app)
    status, output = boot(settings, *edited_tree(settings, *reserved(start, 0x3000)))
    assert status == 2 and output.startswith(f"panic: bad address: read at {start:#x}\n")


def test_too_little_memory_is_named(edited_tree):
    settings = settings_for(mem="64M")
    status, output = boot(settings, *edited_tree(settings, *reserved(RAM, 64 << 20)))
    assert status == 2 and "too little memory" in output.splitlines()[0]


def test_unknown_interrupt_controller_is_named(edited_tree):
    settings = settings_for()
    assert boot(settings, *edited_tree(settings, "-ts /intc@8000000 compatible acme,pic")) == (
        2, "hartgo: the device tree has no interrupt controller that hartgo knows\n")


def test_hart_that_does_not_start_is_reported_and_the_rest_run(edited_tree):
    settings = settings_for()
    tree = edited_tree(settings, "-ts /cpus/cpu@7 device_type cpu", "/cpus/cpu@7 reg 7")
    assert boot(settings, *tree) == (0, "hartgo: hart 7 did not start\n" + PASSED[1])


def test_gic_with_four_cells_for_an_interrupt(edited_tree):
    settings = settings_for()
    tree = edited_tree(settings, "/intc@8000000 #interrupt-cells 4",
                       "/timer interrupts 1 13 4 0 1 14 4 0 1 11 4 0 1 10 4 0",
                       "/pl011@9000000 interrupts 0 1 4 0")
    assert boot(settings, *tree) == PASSED


def test_pi_3_with_its_console_on_the_pl011(edited_tree):
    settings = settings_for("rpi3", cpus=4)
    settings = replace(settings, board=replace(settings.board, qemu_console_port=0))
    assert boot(settings, *edited_tree(settings, "-ts /chosen stdout-path serial0")) == PASSED


def test_pi_3_asks_for_its_highest_clock_rate(tmp_path):
    """QEMU answers the first request, and notes that it does not act on the second."""
    log = tmp_path / "log"
    assert boot(settings_for("rpi3"), "-d", "unimp,guest_errors", "-D", log) == PASSED
    assert "set clock rate" in log.read_text()


def test_pi_4_devices_are_found_where_its_manual_has_them(tmp_path):
    libfdt = fetch(DTC) / "libfdt"
    drivers = ["devicetree", "uart", "ns16550", "pl011", "mini_uart", "sifive_uart",
               "aarch64/gic", "aarch64/gicv2", "aarch64/bcm2835_watchdog"]
    execute("gcc", "-Itests/host/machine", "-idirafter", "include", "-I.", f"-I{libfdt}",
            "-ffunction-sections", "-Wl,--gc-sections", "-o", tmp_path / "discover",
            "tests/host/discover_pi4.c", *(f"drivers/{name}.c" for name in drivers),
            *(libfdt / f"{name}.c" for name in ["fdt", "fdt_ro", "fdt_addresses", "fdt_check"]),
            cwd=ROOT)
    tree = device_tree_of(load_board("rpi4")).read_bytes()
    assert subprocess.check_output(tmp_path / "discover", input=tree).decode().splitlines() == [
        "map 0xff841000", "map 0xff842000", f"each hart enables {1 << 27 | 1:#x}",
        "map 0xfe100000", "map 0xfe215040", f"console brcm,bcm2835-aux-uart on {96 + 29}"]


def instructions_of(source):
    flags = [*TOOLCHAIN.flags(), *prepare_kernel(settings_for()).app_include_flags()]
    return subprocess.check_output([TOOLCHAIN.tool("gcc"), *flags, "-g0", "-S", "-o-", "-xc", "-"],
                                   input=f"#include <hartgo.h>\n{source}", text=True)


def test_ordered_primitives_keep_their_order():
    """QEMU on a strongly ordered host would run them just as well with none."""
    expected = {
        "word_load_acquire(w)": "ldar", "word_store_release(w, 1)": "stlr", "word_fence()": "dmb",
        "word_swap(w, 1)": "ldxr stlxr dmb", "word_swap_acquire(w, 1)": "ldaxr stxr",
        "word_add(w, 1)": "ldxr stlxr dmb", "word_cas(w, 1, 2)": "ldaxr stlxr dmb",
        "word_cas_acquire(w, 1, 2)": "ldaxr stxr", "word_cas_release(w, 1, 2)": "ldxr stlxr",
    }
    code = instructions_of("".join(f"void f{number}(long *w) {{ {call}; }}\n"
                                   for number, call in enumerate(expected)))
    assert [" ".join(re.findall(r"\b(?:lda?x?r|stl?x?r|dmb)\b", function))
            for function in re.split(r"\nf\d+:", code)[1:]] == list(expected.values())


def test_no_floating_point_register_is_kept_across_a_call():
    code = instructions_of("double f(double x) { g_sleep(1); return x; }")
    assert "str\td0" in code and not re.search(r"\b[dqv]([89]|1[0-5])\b", code)


def test_libgcc_borrows_x18_only_where_it_is_wrapped():
    listing = execute(TOOLCHAIN.tool("objdump"), "--disassemble", TOOLCHAIN.own_file("libgcc.a"))
    functions = re.findall(r"^\w+ <(\w+)>:\n((?:.+\n)+)", listing, re.MULTILINE)
    users = {name for name, code in functions if re.search(r"\b[xw]18\b", code)}
    assert len(functions) > 100 and users <= set(LIBGCC_USERS_OF_X18)
