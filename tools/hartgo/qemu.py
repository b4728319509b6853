"""The QEMU command for a board and a set of variables."""

from __future__ import annotations

import math
import os
import socket
import struct
from collections.abc import Sequence
from pathlib import Path

from .devicetree import device_tree_of
from .host import Failure, host_library
from .settings import SLOW_DISK, Settings
from .sources import debian_package, fetch

LOOPBACK = "127.0.0.1"
GUEST_PORT = 80

IMAGE_HEADER = struct.Struct("<16xQ")  # as far as its size in memory
FIRMWARE_MIB = 4  # 2 below the image, and 2 for the device tree
DEVICE_TREE_LIMIT_MIB = 1024  # QEMU puts it at the end of memory, or of this much

OPENSBI = debian_package("pool/main/o/opensbi/opensbi_1.6-1_all.deb",
                         sha256="dc4a43bd21a0ca11771ed8b19ee6fa8476d1d0f4976bd0b27c0357c699d27e1e",
                         sha1="ff3daf53d2e382f5640b2cd2a36e3149ae61e6a9")
OPENSBI_FILE = "usr/lib/riscv64-linux-gnu/opensbi/generic/fw_dynamic.bin"

SLOW_DRIVE = "driver=null-co,size=16M,read-zeroes=on,readonly=on,latency-ns=20000000"

PARALLEL = ["-accel", "tcg,thread=multi"]
COUNTED = ["-icount", "shift=0,sleep=off", "-seed", "1",  # the device tree holds a random seed
           "-rtc", "base=2000-01-01,clock=vm"]
# While the guest idles, counted time jumps to QEMU's next timer. With none, as when the guest waits
# only for input, it jumps to the end of time and stops. This filter does nothing but keep a timer.
IDLE_CLOCK_STEP = ["-object", "filter-buffer,id=step,netdev=net,status=off,interval=1000000"]


def qemu_command(settings: Settings, image: Path, extra: Sequence[str] = ()) -> list[str]:
    """QEMU itself loads the Image."""
    board = settings.board
    return [
        *in_turns(settings), *machine_command(settings, 0),
        *([] if board.qemu_makes_device_tree else ["-dtb", str(device_tree_of(board))]),
        *(["-bios", str(fetch(OPENSBI) / OPENSBI_FILE)] if board.qemu_newer_opensbi else []),
        "-kernel", str(image), "-append", boot_options(settings),
        *extra,
    ]


def in_turns(settings: Settings) -> list[str]:
    """Goes before a counted QEMU's name. A run that talks to the outside cannot repeat anyway."""
    if not settings.icount or (settings.port or settings.uart_port or settings.open_network
                               or settings.disk):
        return []
    library = host_library(Path(__file__).with_name("turns.c"))
    # LD_PRELOAD cannot hold a path with a space in it.
    folders = filter(None, [os.environ.get("LD_LIBRARY_PATH"), str(library.parent)])
    return ["env", f"LD_LIBRARY_PATH={':'.join(folders)}", f"LD_PRELOAD={library.name}"]


def machine_command(settings: Settings, fixed_memory_mib: int) -> list[str]:
    """With nothing to boot. The console's serial port is its standard input and output."""
    board = settings.board
    check_emulated(settings)
    return [
        *board.qemu_command,
        *(COUNTED if settings.icount else PARALLEL),
        "-smp", str(board.qemu_fixed_cpus or settings.cpus),
        "-m", f"{fixed_memory_mib or board.qemu_fixed_memory_mib or settings.memory_mib}M",
        "-display", "none", "-monitor", "none", "-no-reboot",
        *serial_arguments(settings),
        *network_arguments(settings), *disk_arguments(settings),
    ]


def boot_options(settings: Settings) -> str:
    """A real board has all of its harts whatever CPUS says, so the kernel leaves some alone."""
    if settings.board.device_tree and settings.cpus < settings.board.max_cpus:
        return f"maxcpus={settings.cpus} {settings.args}"
    return settings.args


def check_emulated(settings: Settings) -> None:
    board = settings.board
    if not board.qemu_command:
        raise Failure(f"QEMU does not emulate {board.name}; write a card for it with "
                      f"make flash BOARD={board.name} DEVICE=/dev/...")
    if not board.qemu_network and (settings.port or settings.open_network):
        raise Failure(f"PORT and NET need a network, and hartgo drives none on {board.name}")
    if not board.qemu_disk and settings.disk:
        raise Failure(f"DISK needs a virtio disk, and {board.name} has none")
    if board.qemu_second_port is None and settings.uart_port:
        raise Failure(f"UART_PORT needs a second UART, and {board.name} has none")


def serial_arguments(settings: Settings) -> list[str]:
    board = settings.board
    ports = {board.qemu_console_port: "stdio"}
    if settings.uart_port and board.qemu_second_port is not None:
        ports[board.qemu_second_port] = f"tcp:{LOOPBACK}:{settings.uart_port},server=on,wait=off"
    return [word for port in range(max(ports) + 1) for word in ("-serial", ports.get(port, "null"))]


def network_arguments(settings: Settings) -> list[str]:
    if not settings.board.qemu_network:
        return ["-nic", "none"]
    # With IPv6, QEMU would send router advertisements at random times, and no run would repeat.
    network = f"user,id=net,ipv6=off,restrict={'off' if settings.open_network else 'on'}"
    if settings.port:
        network += f",hostfwd=tcp:{LOOPBACK}:{settings.port}-:{GUEST_PORT}"
    return ["-netdev", network, *settings.board.qemu_network,
            *(IDLE_CLOCK_STEP if settings.icount else [])]


def disk_arguments(settings: Settings) -> list[str]:
    if not settings.disk:
        return []
    if settings.disk == SLOW_DISK:
        return ["-drive", f"id=disk,if=none,{SLOW_DRIVE}", *settings.board.qemu_disk]
    file = str(settings.disk).replace(",", ",,")
    read_only = "off" if os.access(settings.disk, os.W_OK) else "on"
    return ["-drive", f"id=disk,if=none,format=raw,readonly={read_only},file={file}",
            *settings.board.qemu_disk]


def size_in_memory(image: Path) -> int:
    with image.open("rb") as file:
        return int(IMAGE_HEADER.unpack(file.read(IMAGE_HEADER.size))[0])


def check_image_fits(image: Path, memory_mib: int) -> None:
    """A larger one would overwrite the device tree as it cleared its variables, and hang."""
    needed_mib = math.ceil(size_in_memory(image) / 2**20) + FIRMWARE_MIB
    if needed_mib > DEVICE_TREE_LIMIT_MIB:
        raise Failure("the app's code, variables and files pass "
                      f"{DEVICE_TREE_LIMIT_MIB - FIRMWARE_MIB} MiB; take large arrays from malloc")
    if needed_mib > memory_mib:
        raise Failure(f"MEM={memory_mib}M is too little: the app's code, variables and files "
                      f"alone need {needed_mib}M")


def claimable_port(port: int = 0, variable: str = "PORT") -> int:
    """Returns `port`, or for 0 any free one, having checked that QEMU can listen on it."""
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)  # as QEMU does
        try:
            probe.bind((LOOPBACK, port))
        except OSError as error:
            raise Failure(f"cannot listen on {variable}={port}: {error.strerror}; "
                          "choose another port") from None
        return int(probe.getsockname()[1])
