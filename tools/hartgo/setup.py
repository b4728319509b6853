"""`make setup`: installs, downloads and builds all that any other command would fetch."""

from __future__ import annotations

import os

from .devicetree import LINUX
from .firmware import FIRMWARE
from .host import TOOLS, execute, run_main
from .kernel import build_kernel
from .ports import PORTS
from .settings import read_settings
from .sources import D3, fetch
from .toolchain import TOOLCHAINS

PACKAGE_GROUPS = ["run", "image", "test", "lint", *TOOLCHAINS]


def main() -> int:
    execute(TOOLS / "install-packages", *PACKAGE_GROUPS, failure="the packages were not installed")
    ports = [port.source for port in PORTS.values()]
    for source in [D3, *LINUX.values(), *FIRMWARE.values(), *ports]:
        fetch(source)
    for architecture in TOOLCHAINS:
        for options in "", "preempt=call":
            build_kernel(read_settings({**os.environ, "BOARD": f"qemu-{architecture}",
                                        "ARGS": options}))
    return 0


if __name__ == "__main__":
    run_main(main)
