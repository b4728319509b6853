"""Each allocation of a call fails in turn: a clean error, no leak, and the next try works."""

import re
from dataclasses import replace

import pytest

from cases import BOARD, GUEST
from conftest import environment
from hartgo.build import build
from hartgo.host import ROOT, execute
from hartgo.kernel import build_kernel
from hartgo.settings import read_settings
from machines import boot

pytestmark = pytest.mark.skipif(not BOARD.qemu_disk, reason="the board has no virtio devices")

WRAPPED = ["heap_free", *re.findall(r"^FAILING\(.+?, (\w+),", (GUEST / "failing.h").read_text(),
                                    re.MULTILINE)]
PLACEMENT = 2 * 4096  # the same blocks, taken in another order, may lie in more pages


@pytest.fixture(scope="module")
def run_failing(tmp_path_factory):
    """Joins the kernel's objects again, so that calls between them lead to the app's wrappers."""
    folder = tmp_path_factory.mktemp("failing")
    kernel = build_kernel(read_settings(environment("hello")))
    for name in "libllhttp.a", "llhttp", "newlib":
        (folder / name).symlink_to(kernel.folder / name)
    with kernel.in_use():
        execute(kernel.toolchain.tool("ld"), "-r", "--unique", "-o", folder / "hartgo.o",
                *(f"--wrap={name}" for name in WRAPPED),
                *(kernel.folder / "objects.list").read_text().split(), cwd=ROOT)

    def run(topic, cases, options=""):
        settings = read_settings(environment(
            GUEST / f"{topic}.c", args=f"{options} -- {cases}", icount=True, disk="slow",
            files=ROOT / "board/rpi3"))
        status, output = boot(settings, image=build(settings, replace(kernel, folder=folder)).image)
        assert status == 0
        return output

    return run


def test_calls_that_can_be_undone(run_failing):
    cases = re.findall(r"^SWEEP\((\w+)\)", (GUEST / "allocations.c").read_text(), re.MULTILINE)
    assert run_failing("allocations", " ".join(cases)).split()[1::2] == cases


def test_sockets(run_failing):
    run_failing("allocations_net", "sockets", "ip=10.0.2.15")


@pytest.mark.parametrize("topic, cases", [
    ("allocations", "first_path first_high_descriptor first_sector first_device first_ps"),
    ("allocations_net", "first_socket"),
], ids=["kernel", "network"])
def test_first_calls_hold_no_more_for_having_failed(run_failing, topic, cases):
    def figures(cases):
        lines = re.findall(r"refused (\d+), holds (\d+) blocks and (\d+) bytes",
                           run_failing(topic, cases))
        return [[int(number) for number in line] for line in lines]

    hindered, unhindered = figures(cases), figures(f"unhindered {cases}")
    assert len(hindered) == len(unhindered) == len(cases.split())
    for (refusals, blocks, size), (_, usual_blocks, usual_size) in zip(hindered, unhindered):
        assert refusals and blocks == usual_blocks and size <= usual_size + PLACEMENT
