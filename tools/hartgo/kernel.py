"""Builds what every app is linked with, and says how to compile against it."""

from __future__ import annotations

import re
import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path

from .host import (BUILD, IS_SDK, JOBS, KERNELS, ROOT, TOOLS, Failure, cache, digest, execute,
                   file_stamps, locked)
from .newlib import build_newlib
from .settings import Settings
from .sources import DTC, LWIP, NGHTTP2, fetch
from .toolchain import PROBING_CC, WARNINGS, Toolchain, toolchain_of

KERNEL_VARIABLE = "HARTGO_KERNEL"  # gives hartgo-cc a kernel's folder that is up to date
# A trap needs no library, and its panic names the function.
UBSAN_FLAGS = ("-fsanitize=undefined", "-fsanitize-undefined-trap-on-error", "-DHARTGO_CHECKED")


@dataclass(frozen=True)
class Kernel:
    """A build folder. It has links to the libraries, so it serves one choice of them."""

    toolchain: Toolchain
    folder: Path
    checks: tuple[str, ...] = ()  # flags for all but newlib

    def compiler_command(self, flags: list[str], is_ours: bool = False) -> list[str]:
        """For an app's files."""
        return [self.toolchain.tool("gcc"), *self.header_flags(is_ours), *self.toolchain.flags(),
                *self.library_header_flags(), *(WARNINGS if is_ours else []), *self.checks,
                *flags, *self.toolchain.final_flags()]

    def header_flags(self, is_ours: bool) -> list[str]:
        """For others they are the system's: last in the search, and free of warnings."""
        option = "-I" if is_ours else "-isystem"
        return [f"{option}{ROOT}/include",
                f"{option}{ROOT}/include/hartgo/{self.toolchain.architecture}"]

    def library_header_flags(self) -> list[str]:
        return ["-isystem", f"{self.folder}/llhttp/include",
                "-isystem", f"{self.folder}/newlib/include"]

    def app_include_flags(self) -> list[str]:
        return [*self.header_flags(is_ours=True), *self.library_header_flags()]

    def own_include_flags(self) -> list[str]:
        """For the kernel's files. The paths are relative to the repository's root."""
        architecture, out = self.toolchain.architecture, self.folder.relative_to(ROOT)
        return ["-I.", "-Iinclude", f"-Iinclude/hartgo/{architecture}", f"-Ikernel/{architecture}",
                "-Ilib/net", "-isystem", f"{out}/dtc/libfdt", "-isystem", f"{out}/lwip/src/include",
                "-isystem", f"{out}/newlib/include"]

    def link_inputs(self) -> list[Path]:
        built = ["hartgo.o", "libllhttp.a", "newlib/lib/libm.a", "newlib/lib/libc.a"]
        return [*(self.folder / name for name in built), Path(self.toolchain.own_file("libgcc.a"))]

    def apps_folder(self) -> Path:
        return cache() / f"apps-{digest(self.folder)}" if IS_SDK else self.folder / "apps"

    def in_use(self) -> AbstractContextManager[None]:
        """Keeps it from being rebuilt. An SDK's never is, and may be read-only."""
        return nullcontext() if IS_SDK else locked(self.folder, shared=True)


def preempts_at_calls(boot_options: str) -> bool:
    """Reads the option as boot/options.c does. The last one counts."""
    words = re.split(r"[\s,]+", boot_options.lower())
    options = [word.removeprefix("godebug=") for word in words[:[*words, "--"].index("--")]]
    return [word for word in options if word.startswith("preempt=")][-1:] == ["preempt=call"]


def chosen_toolchain(settings: Settings) -> Toolchain:
    return toolchain_of(settings.board.architecture, preempts_at_calls(settings.args))


def require_programs(group: str, *names: str) -> None:
    """A checkout installs what is missing. An SDK only says how."""
    packages: list[str | Path] = [TOOLS / "install-packages", "run", group]
    if not IS_SDK:
        execute(*packages, failure="the packages were not installed")
    for name in names:
        if not shutil.which(name):
            raise Failure(f"{name} is missing; to install it, run: {' '.join(map(str, packages))}")


def installed_kernel(toolchain: Toolchain) -> Kernel:
    folder = KERNELS / toolchain.name()
    if not folder.is_dir() and toolchain.call_checks:
        raise Failure(f"this SDK has no {toolchain.architecture} kernel for preempt=call; "
                      "`make install ARGS=preempt=call` makes one that has")
    if not folder.is_dir():
        raise Failure(f"this SDK has no {toolchain.architecture} kernel; "
                      "`make install` without BOARD makes one that has")
    require_programs(toolchain.architecture, toolchain.tool("gcc"))
    return Kernel(toolchain, folder)


def prepare_kernel(settings: Settings) -> Kernel:
    """Gets the packages and the libraries ready, and compiles none of hartgo."""
    toolchain = chosen_toolchain(settings)
    require_programs(toolchain.architecture)
    libraries = {
        "dtc": fetch(DTC),
        "lwip": settings.lwip_source or fetch(LWIP),
        "llhttp": fetch(NGHTTP2) / "third-party/llhttp",
        "newlib": build_newlib(toolchain, settings.newlib_source),
    }
    folder = BUILD / f"{toolchain.architecture}-{digest(libraries)}{'-ubsan' * settings.ubsan}"
    with locked(folder):
        folder.mkdir(exist_ok=True)
        for name, target in libraries.items():
            if not (folder / name).is_symlink():
                (folder / name).symlink_to(target)
    return Kernel(toolchain, folder, UBSAN_FLAGS if settings.ubsan else ())


def build_kernel(settings: Settings) -> Kernel:
    if IS_SDK:
        return installed_kernel(chosen_toolchain(settings))
    kernel = prepare_kernel(settings)
    config, text = kernel.folder / "config.mk", make_config(kernel)
    with locked(kernel.folder), changed_sources(kernel.folder / "stamps") as changed:
        if not config.exists() or config.read_text() != text:  # a write recompiles everything
            config.write_text(text)
        execute("make", "--silent", "--no-builtin-rules", f"--jobs={JOBS}",
                "--file=tools/kernel.mk", f"OUT={kernel.folder.relative_to(ROOT)}",
                *(f"--assume-new={file}" for file in changed),
                cwd=ROOT, failure="the kernel did not build")
    return kernel


@contextmanager
def changed_sources(record: Path) -> Iterator[list[Path]]:
    """The files changed since the block last succeeded.

    Going by dates, make alone would miss an old copy that was moved back into place.
    """
    stamps = {file: digest(file_stamps(file)) for folder in ROOT.glob("[!.]*") if folder != BUILD
              for file in folder.rglob("[!.]*.[chS]") if file.exists()}
    known = record.read_text().split() if record.exists() else []
    yield [file.relative_to(ROOT) for file, stamp in stamps.items() if stamp not in known]
    record.write_text("\n".join(stamps.values()))


def own_flags(kernel: Kernel) -> list[str]:
    return ["-std=gnu11", *kernel.toolchain.flags(), *kernel.checks, *kernel.own_include_flags()]


def make_config(kernel: Kernel) -> str:
    toolchain = kernel.toolchain
    variables = {
        "ARCH": [toolchain.architecture],
        "CROSS": [toolchain.prefix],
        "CFLAGS": own_flags(kernel),
        "WARNINGS": WARNINGS,
        "NO_CALLEE_SAVED_REGISTERS": toolchain.no_callee_saved_registers,
        # Unused by make. A new header in include/ may take the place of one of newlib's.
        "INPUTS": [digest(sorted(ROOT.glob("include/**/[!.]*.h")), PROBING_CC.read_text())],
    }
    return "".join(f"{name} := {' '.join(words)}\n" for name, words in variables.items())
