"""Joins a student's file, and the lab's tests, with the kernel's objects that are built already."""

from __future__ import annotations

import os
import re
import struct
import sys
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ..elf import read_sections
from ..host import JOBS, ROOT, Failure, execute
from ..kernel import Kernel, own_flags
from ..link import link
from ..toolchain import PROBING_CC, WARNINGS
from .lab import LABS, Lab
from .submission import Refusal, Submission

TEST = struct.Struct("<48s256s128s3i12x")  # struct test, of labs/harness/harness.h
DEFAULT_LIMIT_MS = 200
COMPILER_LIMITS = ["prlimit", "--cpu=60", f"--as={2 << 30}", f"--fsize={256 << 20}",
                   "timeout", "--foreground", "600"]
STUDENT_WARNINGS = ["-Wall", "-Wextra", "-Werror=implicit-function-declaration", "-fmax-errors=10"]
# Tests may leave out a table's last columns, and they keep the order in which they are written.
TEST_FLAGS = [*WARNINGS, "-Wno-missing-field-initializers", "-fno-toplevel-reorder"]
STDERR = 2


@dataclass(frozen=True)
class Test:
    name: str
    rule: str
    options: str
    points: int
    harts: int
    limit_ms: int
    is_private: bool

    def variables(self, proof: str, more_options: str = "") -> dict[str, str]:
        """The dump at the limit ends a hang at the same instruction on any host, and explains it.

        Unlike a timer, it does not keep the kernel from reporting a deadlock.
        """
        options = f"{self.options} schedtrace={self.limit_ms} scheddetail=1 {more_options}"
        return {"CPUS": str(self.harts), "ICOUNT": "1", "ARGS": f"{options} -- {self.name} {proof}"}


@dataclass(frozen=True)
class Suite:
    tests: list[Test]
    objects: list[Path]


def compiler(kernel: Kernel) -> list[str]:
    """As tools/kernel.mk compiles sched/, in the tree's root."""
    return [kernel.toolchain.tool("gcc"), *own_flags(kernel), "-fvisibility=hidden",
            "-finstrument-functions-exclude-file-list=.h"]


def compile_suite(kernel: Kernel, lab: Lab, private: list[Path], folder: Path) -> Suite:
    sources = [*sorted(LABS.glob("harness/*.c")), *sorted(lab.folder.glob("tests/*.c")), *private]
    objects = [folder / f"test-{number}.o" for number in range(len(sources))]

    def compile_tests(source: Path, output: Path) -> list[Test]:
        execute(PROBING_CC, *compiler(kernel), *TEST_FLAGS, "-c", source, "-o", output,
                cwd=ROOT, failure=f"the tests in {source} did not compile")
        return read_tests(output, source in private)

    with ThreadPoolExecutor(JOBS) as pool:
        tests = [test for found in pool.map(compile_tests, sources, objects) for test in found]
    names = [test.name for test in tests]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise Failure(f"two tests are called {repeated[0]}; rename one")
    if not tests:
        raise Failure(f"there is no TEST in {lab.folder}/tests")
    return Suite(tests, objects)


def read_tests(compiled: Path, is_private: bool) -> list[Test]:
    def text(field: bytes) -> str:
        return field.rstrip(b"\0").decode(errors="replace")

    table = read_sections(compiled.read_bytes())[1].get("lab_tests", b"")
    return [Test(text(name), text(rule), text(options), points or 1, harts or 1,
                 limit_ms or DEFAULT_LIMIT_MS, is_private)
            for name, rule, options, points, harts, limit_ms in TEST.iter_unpack(table)]


@contextmanager
def tool_messages() -> Iterator[list[str]]:
    """Collects what the tools write to standard error, for the report. A Refusal gets it too."""
    lines: list[str] = []
    sys.stderr.flush()
    original = os.dup(STDERR)
    with tempfile.TemporaryFile("w+", errors="replace") as file:
        os.dup2(file.fileno(), STDERR)
        try:
            yield lines
        except Failure as failure:
            file.seek(0)
            kind = failure.kind if isinstance(failure, Refusal) else "compile error"
            raise Refusal(kind, str(failure), file.read()) from None
        finally:
            os.dup2(original, STDERR)
            os.close(original)
        file.seek(0)
        lines += file.read().splitlines()


def compile_submission(kernel: Kernel, lab: Lab, submission: Submission, flags: Sequence[str],
                       folder: Path) -> Path:
    """It compiles a copy, which lies beside none of the submission's other files."""
    source, output, name = folder / lab.path.name, folder / "submission.o", submission.file.name
    # Messages and GDB name the student's own file, and the program is the same wherever that lies.
    origin = "".join(f"\\{byte:03o}" for byte in os.fsencode(submission.file))
    source.write_bytes(f'#line 1 "{origin}"\n'.encode() + submission.text)
    command = [*compiler(kernel), f"-fmacro-prefix-map={submission.file.parent}/=", *flags]
    failure = f"{name} did not compile"

    text = execute(*COMPILER_LIMITS, *command, "-E", "-w", source, cwd=ROOT, failure=failure)
    for included in re.findall(r'^# 1 "(.*)" 1', text, re.MULTILINE):
        if not included.endswith(".h"):
            raise Refusal("not allowed", f"{name} includes {included}, which is not a header")
    execute(*COMPILER_LIMITS, PROBING_CC, *command, *STUDENT_WARNINGS, "-c", source, "-o", output,
            cwd=ROOT, failure=failure)
    calls = execute(kernel.toolchain.tool("nm"), "--undefined-only", "--portability", output)
    for call in re.findall(r"^(?:hartgo_)?(\w+)", calls, re.MULTILINE):
        if call.startswith(tuple(lab.forbidden)):
            raise Refusal("not allowed", f"{name} uses {call}, and this lab may not lean on "
                          "another primitive")
    return output


def kernel_with(kernel: Kernel, lab: Lab, objects: list[Path], folder: Path) -> Kernel:
    """A kernel in `folder` that has these objects in place of the lab's file, if it had one."""
    for name in "libllhttp.a", "llhttp", "newlib":
        (folder / name).symlink_to(kernel.folder / name)
    joined = folder / "hartgo.o"
    with kernel.in_use():
        others = [name for name in (kernel.folder / "objects.list").read_text().split()
                  if not name.endswith(f"/objects/{lab.path}.o")]
        execute(kernel.toolchain.tool("ld"), "-r", "--unique", "-o", joined, *others, *objects,
                cwd=ROOT, failure=f"{lab.path.name} did not link")
    execute(kernel.toolchain.tool("objcopy"), "--localize-hidden", joined)
    return Kernel(kernel.toolchain, folder)


def link_tests(kernel: Kernel, lab: Lab, submission: Submission, suite: Suite,
               folder: Path) -> Path:
    """Returns a program that runs the test that its arguments name."""
    probes = ["-include", lab.probes] if lab.probes else []
    compiled = compile_submission(kernel, lab, submission, probes, folder)
    elf = folder / f"{lab.name}.elf"
    joined = kernel_with(kernel, lab, [compiled, *suite.objects], folder)
    try:
        with tool_messages():
            link(joined, [], elf)
    except Refusal as refusal:  # the linker blames the wrong file, as all are joined by now
        missing = sorted(set(re.findall(r"undefined reference to `(\w+)", refusal.output)))
        cause = f"nothing defines {', '.join(missing)}" if missing else refusal.output.strip()
        raise Refusal(refusal.kind, f"{submission.file.name} did not link: {cause}") from None
    return elf
