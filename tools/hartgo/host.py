"""What every module needs of the host: folders, messages, commands and locks."""

from __future__ import annotations

import atexit
import fcntl
import hashlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

ROOT = Path(__file__).resolve().parents[2]
TOOLS = ROOT / "tools"
BUILD = ROOT / "build"
KERNELS = ROOT / "kernels"  # an SDK has them ready built, in place of their sources
IS_SDK = KERNELS.is_dir()
JOBS = os.cpu_count() or 1


class Failure(Exception):
    """Something that the user can put right. Its message is one line."""


def cache() -> Path:
    """The folder for downloads and for newlib, which all checkouts share."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").resolve() / "hartgo"


def scratch_folder() -> Path:
    """A new folder, which is removed when this process ends."""
    folder = tempfile.mkdtemp(prefix="hartgo-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


def say(message: str) -> None:
    """Speaks on standard error, because standard output belongs to the guest."""
    print(f"hartgo: {message}", file=sys.stderr, flush=True)


def execute(*command: str | Path, failure: str = "", **options: Any) -> str:
    """Runs a command and returns its output. Its errors go to the user as they come."""
    # The flags of the user's make are not meant for ours, and translated output cannot be parsed.
    environment = {**os.environ, "MAKEFLAGS": "", "MAKELEVEL": "", "LC_ALL": "C"}
    # The command inherits our locks, and keeps them if we are killed before it ends.
    result = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                            env=environment, close_fds=False, **options)
    if result.returncode != 0:
        raise Failure(failure or f"{Path(command[0]).name} failed")
    return os.fsdecode(result.stdout)


@contextmanager
def locked(path: Path, shared: bool = False) -> Iterator[None]:
    """Keeps other runs from changing `path`. Readers may share the lock."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(f"{path}.lock", "w") as lock:
        os.set_inheritable(lock.fileno(), True)
        fcntl.flock(lock, fcntl.LOCK_SH if shared else fcntl.LOCK_EX)
        yield


def digest(*parts: object) -> str:
    """A short name that changes whenever one of the parts does."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


def host_library(source: Path, *more_flags: str) -> Path:
    """Compiles one C file into a library for QEMU to load, unless the cache has it."""
    flags = ["-O2", "-Wall", "-Wextra", "-shared", "-fPIC", "-pthread", *more_flags]
    library = cache() / f"{source.stem}-{digest(source.read_text(), flags)}.so"
    with locked(library):
        if not library.exists():
            execute("gcc", *flags, source, "-o", f"{library}.partial")
            Path(f"{library}.partial").rename(library)
    return library


def file_stamps(*files: Path) -> list[tuple[str, int, int]]:
    """A value that changes whenever one of the files is written or replaced."""
    return [(str(file), file.stat().st_size, file.stat().st_ctime_ns) for file in files]


def run_main(main: Callable[[], int]) -> NoReturn:
    """Exits with main's status. Failures and signals unwind it, and show no traceback."""
    for number in signal.SIGINT, signal.SIGTERM:
        signal.signal(number, lambda received, _frame: sys.exit(128 + received))
    try:
        sys.exit(main())
    except BrokenPipeError:
        sys.exit(128 + signal.SIGPIPE)
    except (Failure, OSError) as failure:
        say(str(failure))
        sys.exit(1)
