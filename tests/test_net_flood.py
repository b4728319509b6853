"""A flood on the console and the network at once loses nothing, and starves no G."""

import random
import socket
import zlib
from concurrent.futures import ThreadPoolExecutor

import pytest

from cases import BOARD
from hartgo.host import ROOT
from hartgo.qemu import LOOPBACK


@pytest.mark.skipif(not BOARD.qemu_network, reason="the board has no network")
def test_gs_keep_their_share(guest):
    data = {"console": random.Random(1).randbytes(8000),
            "network": random.Random(2).randbytes(1 << 20)}
    with guest(ROOT / "tests/net/flooded.c", icount=True, args="ip=10.0.2.15 slice=200us") as live:
        live.wait_for("listening")
        with socket.create_connection((LOOPBACK, live.port)) as client, \
                ThreadPoolExecutor() as pool:
            live.wait_for("ready")
            typing = pool.submit(lambda: (live.write(data["console"]), live.close_stdin()))
            client.sendall(data["network"])
            client.shutdown(socket.SHUT_WR)
            typing.result()
            shares = live.wait_for(r"they kept (.*) percent", timeout=120)[1].split()
        assert live.wait() == 0
    for name, sent in data.items():
        assert f"{name} {len(sent)} {zlib.adler32(sent)}" in live.lines
    # Favoured Gs may take half, and the two readers their turns of the rest: that leaves 30%.
    assert len(shares) == 3 and min(map(int, shares)) >= 25
