"""Bad and missing frames. The guest's cable ends here, at a socket on 127.0.0.1."""

import random
import re
import socket
import struct
from dataclasses import replace

import pytest

from cases import BOARD
from hartgo.build import build
from hartgo.host import ROOT
from hartgo.machine import Machine
from hartgo.qemu import LOOPBACK, qemu_command
from hartgo.runner import time_limit
from hartgo.settings import read_settings

GUEST, PEER = bytes([10, 0, 2, 15]), bytes([10, 0, 2, 2])
GUEST_MAC, PEER_MAC = bytes.fromhex("525400123456"), bytes.fromhex("525400000002")
SYN, RST, ACK = 2, 4, 16
TCP = struct.Struct("!HHIIBBHHH")
ETHERNET_SIZE, HEADERS_SIZE = 14, 34  # the second with IP's


def with_checksum(data, offset, pseudo_header=b""):
    zeroed = data[:offset] + bytes(2) + data[offset + 2:]
    total = int.from_bytes(pseudo_header + zeroed + bytes(len(data) % 2), "big")
    return data[:offset] + struct.pack("!H", -total % 0xffff) + data[offset + 2:]


def packet(protocol, payload, fragment=0):
    offset = {socket.IPPROTO_TCP: 16, socket.IPPROTO_UDP: 6, socket.IPPROTO_ICMP: 2}[protocol]
    pseudo_header = PEER + GUEST + struct.pack("!HH", protocol, len(payload))
    if len(payload) >= offset + 2:
        payload = with_checksum(payload, offset, pseudo_header if offset > 2 else b"")
    header = struct.pack("!BxHHHBBxx", 0x45, 20 + len(payload), 1, fragment, 64, protocol)
    return GUEST_MAC + PEER_MAC + b"\x08\x00" + with_checksum(header + PEER + GUEST, 10) + payload


def segment(port, flags, sequence=0, acknowledged=0, data=b""):
    return TCP.pack(port, 80, sequence, acknowledged % 2**32, 5 << 4, flags, 60000, 0, 0) + data


class Cable:
    def __init__(self, connection):
        self.connection = connection
        self.stream = connection.makefile("rb")
        self.connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.introduce()

    def introduce(self):
        arp_request = struct.pack("!HHBBH", 1, 0x800, 6, 4, 1) + PEER_MAC + PEER + bytes(6) + GUEST
        self.send(GUEST_MAC + PEER_MAC + b"\x08\x06" + arp_request)

    def send(self, frame):
        self.connection.sendall(struct.pack("!I", len(frame)) + frame)

    def send_segment(self, *fields):
        self.send(packet(socket.IPPROTO_TCP, segment(*fields)))

    def segments_for(self, port):
        """Yields the flags, the sequence number and the data of each."""
        while True:
            frame = self.stream.read(int.from_bytes(self.stream.read(4), "big"))
            assert frame, "the guest has stopped"
            if frame[12:14] == b"\x08\x00" and frame[23] == socket.IPPROTO_TCP:
                _, to, sequence, _, length, flags, *_ = TCP.unpack_from(frame, HEADERS_SIZE)
                end = ETHERNET_SIZE + int.from_bytes(frame[16:18], "big")
                if to == port:
                    yield flags, sequence, frame[HEADERS_SIZE + length // 4:end]


class Client:
    def __init__(self, cable, port):
        self.cable, self.port, self.sent = cable, port, 1
        cable.send_segment(port, SYN)
        flags, sequence, _ = next(cable.segments_for(port))
        assert flags == SYN | ACK
        self.received = sequence + 1
        self.send(ACK)

    def send(self, flags, data=b""):
        self.cable.send_segment(self.port, flags, self.sent, self.received, data)
        self.sent += len(data)

    def check_echo(self):
        self.send(ACK, b"%8d" % self.sent)
        echo = next(data for _, sequence, data in self.cable.segments_for(self.port)
                    if data and sequence == self.received % 2**32)
        assert int(echo) == self.sent - 8
        self.received += len(echo)
        self.send(ACK)


def malformed_frame(chance):
    """Most have right checksums, so that they get past the first checks."""
    protocol = chance.choice([socket.IPPROTO_TCP] * 3 + [socket.IPPROTO_UDP, socket.IPPROTO_ICMP])
    payload = bytearray(segment(9000, SYN, data=chance.randbytes(chance.choice([0, 7, 40, 1400]))))
    for _ in range(chance.randrange(4)):
        payload[chance.randrange(2, TCP.size)] = chance.randrange(256)
    if protocol == socket.IPPROTO_ICMP:
        payload[:2] = chance.choice([b"\3\3", b"\10\0", b"\5\1"])
    frame = bytearray(packet(protocol, bytes(payload[:chance.choice([3, 19, 2000, 2000])]),
                             fragment=chance.choice([0, 0, 0, 0, 0x2000, 0x1fff, 0x2001, 5])))
    if chance.random() < 0.3:
        frame[chance.randrange(12, 26)] = chance.randrange(256)
        frame[ETHERNET_SIZE:HEADERS_SIZE] = with_checksum(frame[ETHERNET_SIZE:HEADERS_SIZE], 10)
    return bytes(frame[:chance.choice([1, 13, 20, *[2000] * 9])])


def command_with_cable(program, netdev, **variables):
    if not BOARD.qemu_network:
        pytest.skip("the board has no network")
    settings = read_settings({"APP": str(ROOT / "tests/net" / program), "BOARD": BOARD.name,
                              "CPUS": "1", **variables})
    return qemu_command(replace(settings, board=replace(BOARD, qemu_network=[])),
                        build(settings).image, ["-netdev", netdev, *BOARD.qemu_network])


@pytest.fixture
def plugged_in():
    """Gives a cable to tests/net/echo.c, and a function that tells its memory in use."""
    with socket.create_server((LOOPBACK, 0)) as server:
        netdev = f"socket,id=net,connect={LOOPBACK}:{server.getsockname()[1]}"
        command = command_with_cable("echo.c", netdev, ARGS="ip=10.0.2.15")
        with Machine(command, lambda _firmware: None) as machine, time_limit(120), \
                server.accept()[0] as connection:
            output = machine.output()

            def wait_for(pattern):
                seen = b""
                while not (match := re.search(pattern, seen)):
                    seen += next(output)
                return match

            def memory_used():
                machine.send(b"\n")
                return int(wait_for(rb"used (\d+)\n")[1])

            wait_for(b"listening")
            yield Cable(connection), memory_used


def test_malformed_frames_and_half_open_connections_cost_no_other_client(plugged_in):
    cable, memory_used = plugged_in
    bystander = Client(cable, 1000)
    bystander.check_echo()
    bystander.send(RST)
    before = memory_used()

    bystander = Client(cable, 1001)
    chance = random.Random(1)
    for _ in range(50):
        for _ in range(100):
            cable.send(malformed_frame(chance))
        bystander.check_echo()

    half_open = range(20000, 23000)  # more than the kernel keeps
    for port in half_open:
        cable.send_segment(port, SYN)
        if port % 200 == 0:
            bystander.check_echo()
    newcomer = Client(cable, 1002)
    newcomer.check_echo()

    for port in half_open:
        cable.send_segment(port, RST, 1)
    bystander.check_echo()
    bystander.send(RST)
    newcomer.send(RST)
    assert memory_used() - before < 200_000  # the half-open ones alone had a megabyte


def test_sequence_numbers_do_not_follow_each_other(plugged_in):
    """From a counter or the clock alone, they would all lie close together, in rising order."""
    cable, _ = plugged_in
    numbers = [Client(cable, port).received for port in range(1000, 1032)]
    assert numbers != sorted(numbers) and max(numbers) - min(numbers) > 2**30


def test_loopback_does_not_wait_for_dhcp():
    """A wait would end with a line about DHCP, since this cable leads nowhere."""
    command = command_with_cable("promptness.c", "hubport,id=net,hubid=0", ICOUNT="1")
    with Machine(command, lambda _firmware: None) as machine, time_limit(60):
        assert re.fullmatch(rb"slowest \d+ us\n", b"".join(machine.output()))
