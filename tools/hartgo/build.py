"""Builds an app's Image, unless the one from last time came from the very same inputs."""

from __future__ import annotations

import hashlib
import shutil
import struct
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from .archive import pack
from .elf import read_program
from .host import JOBS, ROOT, TOOLS, Failure, digest, execute, file_stamps, locked, scratch_folder
from .kernel import Kernel, build_kernel, chosen_toolchain, require_programs
from .link import LINKER_SCRIPT, link
from .ports import PORTS, headers_digest, link_port
from .settings import Settings, app_sources
from .toolchain import PROBING_CC, Toolchain

SIZE_FIELD, SIZE_FIELD_OFFSET = struct.Struct("<Q"), 16  # of the Image's header


@dataclass(frozen=True)
class Program:
    elf: Path  # with symbols, for GDB and objdump
    image: Path  # what the firmware boots


def build(settings: Settings, lab_kernel: Kernel | None = None) -> Program:
    if settings.is_linked:
        return from_linked_program(settings)
    archive = pack(settings.files) if settings.files else b""
    kernel = lab_kernel or build_kernel(settings)
    sources = app_sources(settings.app) if not settings.is_port else []
    is_ours = any(settings.app.is_relative_to(ROOT / folder) for folder in ("apps", "tests"))
    compiler = kernel.compiler_command(settings.app_cflags, is_ours)
    folder = kernel.apps_folder() / f"{settings.app.stem}-{digest(settings.app, compiler)}"
    image_name = f"Image-{digest(settings.files)}" if settings.files else "Image"
    program = Program(folder / "app.elf", folder / image_name)

    with locked(folder), kernel.in_use():
        folder.mkdir(exist_ok=True)
        inputs = inputs_digest(kernel, compiler, sources)
        make_if_stale(program.elf, inputs, lambda: (
            build_port(kernel, settings, program.elf) if settings.is_port else
            build_sources(kernel, compiler, sources, program.elf)))
        make_if_stale(program.image, digest(inputs, hashlib.sha256(archive).digest()),
                      lambda: write_image(kernel.toolchain, program, archive))
    return program


def from_linked_program(settings: Settings) -> Program:
    """Its Image lasts as long as this process."""
    linked, toolchain = read_program(settings.app), chosen_toolchain(settings)
    if linked.architecture != toolchain.architecture:
        raise Failure(f"{settings.app.name} is for {linked.architecture}, and {settings.board.name}"
                      f" is not; build it with hartgo-cc --board={settings.board.name}")
    require_programs(toolchain.architecture, toolchain.tool("objcopy"))
    program = Program(settings.app, scratch_folder() / "Image")
    write_image(toolchain, program, pack(settings.files) if settings.files else linked.archive)
    return program


def make_if_stale(product: Path, inputs: str, make: Callable[[], None]) -> None:
    record = product.with_name(f"{product.name}.inputs")
    if not (product.exists() and record.exists() and record.read_text() == inputs):
        record.unlink(missing_ok=True)
        make()
        record.write_text(inputs)


def build_sources(kernel: Kernel, compiler: list[str], sources: list[Path], elf: Path) -> None:
    with ThreadPoolExecutor(JOBS) as pool:
        objects = list(pool.map(lambda file: compile_file(compiler, file, elf.parent), sources))
    link(kernel, objects, elf)


def build_port(kernel: Kernel, settings: Settings, elf: Path) -> None:
    shutil.copy(link_port(PORTS[settings.app.name], kernel, settings.app_cflags, elf.parent), elf)


def inputs_digest(kernel: Kernel, compiler: list[str], sources: list[Path]) -> str:
    """The preprocessed text covers every header, wherever it lies and whatever its date."""
    text = (execute(*compiler, "-E", "-w", *sources, failure="the app did not compile") if sources
            else headers_digest())
    tools = [LINKER_SCRIPT, PROBING_CC, *sorted(TOOLS.glob("hartgo/*.py"))]
    return digest(text, file_stamps(*kernel.link_inputs(), *tools))


def compile_file(compiler: list[str], source: Path, folder: Path) -> Path:
    output = folder / f"{source.name}.o"
    execute(PROBING_CC, *compiler, "-c", source, "-o", output, failure=f"{source} did not compile")
    return output


def write_image(toolchain: Toolchain, program: Program, archive: bytes) -> None:
    """Renames the Image into place, because another run's QEMU may be reading the old one."""
    partial = program.image.with_suffix(".partial")
    execute(toolchain.tool("objcopy"), "-O", "binary", program.elf, partial)
    if archive:
        append_archive(partial, archive)
    partial.rename(program.image)


def append_archive(image: Path, archive: bytes) -> None:
    """It goes after the zeroed variables, and the header's size tells the kernel where it ends."""
    with image.open("r+b") as file:
        (size,) = SIZE_FIELD.unpack_from(file.read(SIZE_FIELD_OFFSET + SIZE_FIELD.size),
                                         SIZE_FIELD_OFFSET)
        file.seek(size)
        file.write(archive)
        file.seek(SIZE_FIELD_OFFSET)
        file.write(SIZE_FIELD.pack(size + len(archive)))
