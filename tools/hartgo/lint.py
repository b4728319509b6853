"""`make lint` and `make format`, over every file that git tracks or would track."""

from __future__ import annotations

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .host import JOBS, ROOT, Failure, execute, run_main
from .kernel import Kernel, prepare_kernel
from .settings import read_settings
from .toolchain import MACROS, TOOLCHAINS

HOST_TEST_FLAGS = ["-D_GNU_SOURCE", "-Itests/host/machine", "-idirafter", "include", "-I."]


def files(*patterns: str) -> list[str]:
    listing = execute("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--",
                      *patterns, cwd=ROOT)
    return [name for name in listing.split("\0") if (ROOT / name).is_file()]


def shell_scripts() -> list[str]:
    return [name for name in files() if (ROOT / name).read_bytes().startswith(b"#!/bin/sh")]


def tidy_command(kernels: dict[str, Kernel], file: str) -> list[str]:
    """Each file is parsed as it is built: for its folder's architecture, or else for the first."""
    kernel = kernels.get(Path(file).parent.name) or next(iter(kernels.values()))
    if file.startswith("tests/host/"):
        flags = [*HOST_TEST_FLAGS, "-Ilib/net",
                 *(f"-isystem{kernel.folder}/{library}"
                   for library in ("dtc/libfdt", "lwip/src/include", "llhttp/include"))]
    elif file.startswith("tools/"):
        flags = []
    else:
        is_app = file.startswith(("apps/", "tests/"))
        flags = [f"--target={kernel.toolchain.newlib_host}", *kernel.toolchain.machine_flags,
                 *MACROS, "-nostdlibinc",
                 # Unlike GCC, Clang reads newlib's <stdatomic.h>, which forgets to include these.
                 # They come before a file's own feature macros, so all features are turned on.
                 "-include", "stddef.h", "-include", "stdint.h", "-D_GNU_SOURCE=",
                 *(kernel.app_include_flags() if is_app else kernel.own_include_flags())]
    return ["clang-tidy", "--quiet", file, "--", "-std=gnu11", *flags]


def passes(command: list[str]) -> bool:
    """Shows a check's output only if it fails, and in one piece, as checks run in parallel."""
    result = subprocess.run(command, cwd=ROOT, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                            stderr=subprocess.STDOUT, text=True)
    if result.returncode != 0:
        sys.stderr.write(result.stdout)
    return result.returncode == 0


def main() -> int:
    c_files = files("*.c", "*.h")
    if sys.argv[1:] == ["format"]:
        execute("clang-format", "-i", *c_files, cwd=ROOT)
        return 0
    kernels = {name: prepare_kernel(read_settings({**os.environ, "BOARD": f"qemu-{name}"}))
               for name in TOOLCHAINS}
    os.environ["NODE_PATH"] = "/usr/share/nodejs"  # for Debian's eslint under another's Node.js
    checks = [
        ["clang-format", "--dry-run", "--Werror", *c_files],
        ["flake8"],
        ["mypy"],
        ["eslint", "--format=unix", *files("*.js")],
        ["shellcheck", *shell_scripts()],
        *(tidy_command(kernels, file) for file in files("*.c")),
    ]
    with ThreadPoolExecutor(JOBS) as pool:
        failed = {check[0] for check, passed in zip(checks, pool.map(passes, checks)) if not passed}
    if failed:
        raise Failure(f"these checks failed: {', '.join(sorted(failed))}")
    return 0


if __name__ == "__main__":
    run_main(main)
