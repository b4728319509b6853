"""`make install` and `make dist`.

The SDK is these very tools, with kernels ready built in place of their sources. It finds
everything from its own place, so it can be moved.
"""

from __future__ import annotations

import compileall
import os
import re
import shutil
import sys
import tarfile
import tempfile
from pathlib import Path

from .host import BUILD, KERNELS, ROOT, Failure, locked, run_main, say
from .kernel import Kernel, build_kernel, preempts_at_calls
from .settings import Settings, expand_path, read_settings
from .sources import D3, NEWLIB, fetch
from .toolchain import TOOLCHAINS
from .trace.webpage import D3_IN_SDK, D3_LICENCE, D3_SCRIPT

DEFAULT_PREFIX = "/usr/local"
PACKAGE = "hartgo-sdk"
HOME = "lib/hartgo"
COPIED = ["LICENSE", "board", "docs", "include", "linker.ld", "tools"]
KERNEL_PARTS = ["hartgo.o", "libllhttp.a", "llhttp/include", "newlib/include", "newlib/lib/libc.a",
                "newlib/lib/libm.a"]
LINKS = {"bin/hartgo": "tools/bin/hartgo", "bin/hartgo-cc": "tools/bin/hartgo-cc",
         "share/hartgo/toolchain.cmake": "tools/toolchain.cmake",
         "share/hartgo/docs": "docs", "share/hartgo/licences": "licences"}


def chosen_builds() -> list[Settings]:
    """Every architecture, or BOARD's. ARGS=preempt=call adds the builds with checks."""
    boards = [os.environ.get("BOARD")] if os.environ.get("BOARD") else [
        f"qemu-{architecture}" for architecture in TOOLCHAINS]
    options = ["", "preempt=call"] if preempts_at_calls(os.environ.get("ARGS", "")) else [""]
    return [read_settings({**os.environ, "BOARD": str(board), "ARGS": option})
            for board in boards for option in options]


def install(prefix: Path) -> None:
    home = prefix / HOME
    if home.exists() and not (home / KERNELS.name).is_dir():
        raise Failure(f"{home} exists and is not an SDK; move it, or choose another PREFIX")
    builds = chosen_builds()
    home.parent.mkdir(parents=True, exist_ok=True)
    # An earlier SDK stays until the new one is whole.
    with tempfile.TemporaryDirectory(dir=home.parent, prefix="hartgo.") as scratch:
        fill(Path(scratch, "new"), builds)
        if home.exists():
            home.rename(Path(scratch, "old"))
        Path(scratch, "new").rename(home)
    for name, target in LINKS.items():
        link = prefix / name
        link.parent.mkdir(parents=True, exist_ok=True)
        link.unlink(missing_ok=True)
        link.symlink_to(os.path.relpath(home.resolve() / target, link.parent.resolve()))


def fill(home: Path, builds: list[Settings]) -> None:
    for name in COPIED:
        copy(ROOT / name, home / name)
    for name in D3_SCRIPT, D3_LICENCE:
        copy(fetch(D3) / name, home / D3_IN_SDK / name)
    for settings in builds:
        kernel = build_kernel(settings)
        with kernel.in_use():
            for name in KERNEL_PARTS:
                copy(kernel.folder / name, home / KERNELS.name / kernel.toolchain.name() / name)
    for name, file in licences(kernel, settings).items():
        copy(file, home / "licences" / name)
    (home / "licences/libfdt-copyright").write_text(copyright_lines(kernel.folder / "dtc/libfdt"))


def copyright_lines(folder: Path) -> str:
    """For a library whose licence file names no holders."""
    text = "".join(file.read_text() for file in sorted(folder.glob("*.[ch]")))
    return "".join(dict.fromkeys(re.findall(r"Copyright .*\n", text)))


def licences(kernel: Kernel, settings: Settings) -> dict[str, Path]:
    """Of everything that is in a kernel's folder, and so may be in a program."""
    return {
        "hartgo": ROOT / "LICENSE",
        "newlib": (settings.newlib_source or fetch(NEWLIB)) / "COPYING.NEWLIB",
        "lwip": kernel.folder / "lwip/COPYING",
        "libfdt": kernel.folder / "dtc/BSD-2-Clause",
        "llhttp": kernel.folder / "llhttp/LICENSE-MIT",
    }


def copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        shutil.copytree(source, target, ignore=shutil.ignore_patterns("__pycache__"))
    else:
        shutil.copy(source, target)


def write_package(archive: Path) -> None:
    def without_owner(member: tarfile.TarInfo) -> tarfile.TarInfo:
        member.uid, member.gid, member.uname, member.gname = 0, 0, "root", "root"
        return member

    with tempfile.TemporaryDirectory(prefix="hartgo-") as scratch:
        install(Path(scratch, PACKAGE))
        with tarfile.open(Path(scratch, archive.name), "w:gz", compresslevel=3) as package:
            package.add(Path(scratch, PACKAGE), PACKAGE, filter=without_owner)
        with locked(BUILD / PACKAGE):
            shutil.copyfile(Path(scratch, archive.name), archive)


def main() -> int:
    if sys.argv[1:] == ["dist"]:
        archive = expand_path(os.environ.get("OUT") or f"{BUILD}/{PACKAGE}.tar.gz")
        write_package(archive)
        print(archive)
    else:
        prefix = expand_path(os.environ.get("PREFIX") or DEFAULT_PREFIX)
        staged = Path(os.environ.get("DESTDIR", "") + str(prefix))
        install(staged)
        compileall.compile_dir(staged / HOME / "tools", quiet=1)  # users may not write there
        say(f"installed hartgo and hartgo-cc in {staged}/bin")
    return 0


if __name__ == "__main__":
    run_main(main)
