"""The network's random numbers come from the device tree's seed, and from nothing that varies."""

import pytest

from cases import BOARD
from conftest import environment
from hartgo import qemu
from hartgo.host import ROOT
from hartgo.settings import read_settings
from machines import boot, write_tree


@pytest.mark.skipif(not BOARD.qemu_disk, reason="QEMU gives the board no seed")
def test_ports_follow_the_seed(tmp_path, monkeypatch):
    settings = read_settings(environment(ROOT / "tests/net/ports.c", icount=True,
                                         args="ip=10.0.2.15"))

    def ports(*extra):
        status, output = boot(settings, *extra)
        assert status == 0
        return output

    def with_kaslr_seed(seed):
        return ports("-dtb", write_tree(tmp_path / "dtb", settings, f"/chosen kaslr-seed {seed} 0"))

    usual = ports()
    assert ports() == usual and with_kaslr_seed(1) != with_kaslr_seed(2)
    # QEMU writes rng-seed itself, from its own seed.
    monkeypatch.setattr(qemu, "COUNTED", ["2" if word == "1" else word for word in qemu.COUNTED])
    assert ports() != usual
