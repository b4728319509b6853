"""Our parsers, and our drivers on mock devices, under libFuzzer with ASan and UBSan.

Each gets a short run from a fixed seed. FUZZ_SECONDS=60 gives each that long, from a random one.
"""

import base64
import os
import random
import subprocess
import time
import zlib

import pytest

from hartgo.archive import pack
from hartgo.host import BUILD, ROOT, Failure, execute
from hartgo.sources import DTC, LWIP, NGHTTP2, fetch
from hartgo.trace import export, wire
from hartgo.trace.decode import decode

SECONDS = int(os.environ.get("FUZZ_SECONDS") or 0)
FLAGS = ["-std=gnu11", "-O1", "-g1", "-D_GNU_SOURCE", "-Werror=implicit-function-declaration",
         "-fsanitize=fuzzer,address,undefined", "-fno-sanitize-recover=all", "-no-pie",
         "-ffunction-sections", "-Wl,--gc-sections",
         "-Wl,--unresolved-symbols=ignore-all",  # a call to what has no mock is a crash
         "-Itests/host/machine", "-idirafter", "include", "-I.", "-Ilib/net"]

TREE = """/dts-v1/; / { #address-cells = <2>; #size-cells = <2>;
    chosen { stdout-path = "serial0:115200"; };
    aliases { serial0 = "/soc/serial@100"; };
    cpus { #address-cells = <1>; #size-cells = <0>; timebase-frequency = <1000000>;
        cpu@1 { device_type = "cpu"; reg = <1>; mmu-type = "riscv,sv39"; status = "okay";
            riscv,isa = "rv64imafdc_sstc"; local: interrupt-controller { }; }; };
    soc { #address-cells = <1>; #size-cells = <1>;
        ranges = <0 0 0x1000 0x1000>; dma-ranges = <0xc000 0 0 0x4000>;
        serial@100 { compatible = "ns16550a", "virtio,mmio"; reg = <0x100 8>; interrupts = <1 2>;
            interrupt-parent = <&local>; }; }; };"""
# Fill both rings and empty them, twice. Then lie, and go on.
TRAFFIC = bytes([200, *[0, 200, 1, 200, 2, 200, 3, 200] * 2, 0, 9, 4, 0, 1, 2, 9, 9, 9, 1, 1, 99])
OVERLONG_FRAME = bytes([200, 4, 0, 1, 0, 0, 0, 0xdf, 0xff, 0, 0, 0, 1, 0, 0, 1, 0])

# For each target in tests/host/fuzz: how many inputs the short run tries, and the first ones.
TARGETS = {
    "virtio_net": (600, [TRAFFIC, b"\0", b"\1", b"\2", b"\x50"]),
    "cadence_gem": (600, [TRAFFIC, OVERLONG_FRAME, b"\0", b"\1", b"\x50"]),
    "virtio_blk": (5000, [bytes(range(200)), bytes([0] * 5 + [7, 2] + [1] * 30)]),
    "options": (20000, [
        b"GOMAXPROCS=2 GODEBUG=schedtrace=1.5s,scheddetail=1 trace=8M slice=500us -- a\x1f`b c",
        b"ip=192.168.1.50/24 gateway=192.168.1.1 dns=1.2.3.4 maxcpus=4 seed=18446744073709551615",
        b"preempt=off packing=always policy=go accounting=on dumpkey=0 policy=keyless"]),
    "jobs": (10000, ["100 10@10:-5, 5ms/1.5s/20µs x3 timeline".encode(), b"random=5 seed=7 io"]),
    "httpd": (10000, [
        b"GET /sched?x HTTP/1.1\r\nHost: a\r\n\r\nHEAD http://a/ HTTP/1.0\r\n\r\n",
        b"POST / HTTP/1.1\r\nHost: a\r\nExpect: 100-continue\r\nContent-Length: 2\r\n\r\nab"
        b"PUT / HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n0\r\n\r\n"]),
    "shell": (3000, ["gs all 1,000 2.5ms\rslice 5 µs\n\x1b[A\x1b[D\x1b[3~\x17\x01x\x0b\n".encode(),
                     b"hartgo> gomaxprocs=4 # note\nstart spin 3 nice 1\nhlep\n" + b"a " * 150]),
    "addresses": (20000, [b"10.0.2.15:80", b"0x7f.1:http", b"010.1.65535 x", b"4294967297",
                          b"1.2.3.4294967300", b"0x", b"localhost.", b"a.example.:65536"]),
    "archive": (10000, []),
    "devicetree": (10000, []),
}


def first_inputs(target, folder):
    if target == "archive":
        (folder / "files/tmp").mkdir(parents=True)
        (folder / "files/tmp/a").write_text("some text")
        (folder / "files/b").write_text("")
        return [pack(folder / "files")]
    if target == "devicetree":
        return [subprocess.check_output(["dtc", "-q"], input=TREE.encode())]
    return TARGETS[target][1]


def more_to_compile(target):
    libfdt, lwip, llhttp = (fetch(DTC) / "libfdt", fetch(LWIP) / "src",
                            fetch(NGHTTP2) / "third-party/llhttp")
    return [f"-I{libfdt}", f"-I{lwip}/include", f"-I{llhttp}/include", *{
        "httpd": ["-O0", *llhttp.glob("src/*.c")],
        "addresses": [lwip / "core/ipv4/ip4_addr.c"],
        "devicetree": ["-DFDT_ASSUME_MASK=ASSUME_LATEST",  # as tools/kernel.mk has it
                       "drivers/devicetree.c", "boot/cpus.c", "boot/riscv64/cpus.c",
                       *(libfdt / f"fdt{name}.c" for name in ["", "_ro", "_addresses", "_check"])],
    }.get(target, [])]


@pytest.mark.parametrize("target", TARGETS)
def test_fuzz(target, tmp_path):
    program, corpus, findings = tmp_path / target, tmp_path / "corpus", BUILD / f"fuzz-{target}-"
    execute("clang", *FLAGS, "-o", program, f"tests/host/fuzz/{target}.c", *more_to_compile(target),
            cwd=ROOT)
    corpus.mkdir()
    BUILD.mkdir(exist_ok=True)
    for number, data in enumerate(first_inputs(target, tmp_path)):
        (corpus / str(number)).write_bytes(data)
    runs, _ = TARGETS[target]
    length = [f"-max_total_time={SECONDS}"] if SECONDS else [f"-runs={runs}", "-seed=1"]
    result = subprocess.run([program, corpus, *length, "-max_len=2000", "-timeout=100",
                             f"-artifact_prefix={findings}", "-reload=0"],
                            stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    report = result.stderr.decode(errors="replace")
    print(report[-5000:])
    assert result.returncode == 0 and "\nDone " in report


def trace_line(numbers):
    payload = bytearray()
    for number in numbers:
        while number >= 0x80:
            payload.append(number & 0x7f | 0x80)
            number >>= 7
        payload.append(number)
    payload += zlib.adler32(payload).to_bytes(wire.CHECKSUM_SIZE, "big")
    return b"~hartgo1 " + base64.b64encode(payload).rstrip(b"=") + b"~\n"


def random_trace(chance):
    """Its checksums are right. Most numbers are small, so that they refer to each other."""
    def number():
        return chance.randrange(2**64 if chance.random() < 0.01 else chance.choice([2, 4, 40]))

    records = []
    for _ in range(chance.randrange(12)):
        mask = chance.getrandbits(wire.FIELDS) & chance.getrandbits(wire.FIELDS) | 1
        records += [mask << wire.KIND_BITS | chance.choice(list(wire.RecordKind)), number(),
                    *(2 * number() for _ in wire.CHANGED_FIELDS[mask])]
    lines = [[wire.HEADER_LINE, number(), chance.randrange(3), number(), number(), 2, *b"go"],
             [wire.RECORDS_LINE, 0, 0, number(), *records],
             [wire.FINISH_LINE, number(), 0, number(), number(), chance.randrange(3), 0]]
    return b"".join(trace_line(line) for line in lines if chance.random() < 0.9)


def test_any_trace_is_shown_or_refused(tmp_path):
    seed = random.getrandbits(32) if SECONDS else 1
    print("seed", seed)
    chance, deadline, tried, shown = random.Random(seed), time.monotonic() + SECONDS, 0, 0
    while tried < 500 or time.monotonic() < deadline:
        log = random_trace(chance)
        (tmp_path / "last.log").write_bytes(log)
        tried += 1
        try:
            trace = decode(log)
        except Failure:
            continue
        export.write(trace, tmp_path)
        shown += 1
    assert tried // 10 < shown < tried
