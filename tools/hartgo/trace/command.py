"""`make trace`: runs an app with a trace, or reads a saved log, and writes the files."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from ..host import BUILD, IS_SDK, Failure, say
from ..runner import Runner, report_status
from ..settings import Settings, expand_path
from . import export
from .capture import Capture
from .decode import decode
from .events import Cause, Kind, Trace


def trace_from_log(name: str) -> int:
    """Needs no app, and so none of the settings."""
    if not expand_path(name).is_file():
        raise Failure(f"bad LOG={name!r}: expected a file that holds a console's output")
    write_files(expand_path(name).read_bytes(), prepare_directory())
    return 0


def trace(settings: Settings, run_app: Callable[[Settings, Runner], int]) -> int:
    directory, capture = prepare_directory(), Capture()
    status = run_app(replace(settings, args=f"trace=1 {settings.args}"), capture.run)
    if log := capture.log():
        (directory / "trace.log").write_bytes(log)
        write_files(log, directory)
    else:
        say(f"the kernel printed no trace, so nothing was written in {directory}")
    return report_status(status or int(not log))


def prepare_directory() -> Path:
    """Before the run, which a bad name should not waste."""
    name = os.environ.get("OUT", "").strip()
    if IS_SDK and not name:  # it has no build folder
        raise Failure("trace needs --out DIR, the folder for trace.html and trace.json")
    directory = expand_path(name) if name else BUILD / "trace"
    try:
        directory.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise Failure(f"cannot make the folder OUT={directory}: {error.strerror}") from None
    if not os.access(directory, os.W_OK):
        raise Failure(f"cannot write in the folder OUT={directory}")
    return directory


def write_files(log: bytes, directory: Path) -> None:
    decoded = decode(log)
    export.write(decoded, directory)
    say(f"wrote {len(decoded.events):,} events to {directory}/trace.html and trace.json")
    for warning in warnings(decoded):
        say(warning)


def warnings(decoded: Trace) -> Iterator[str]:
    lost = [event for event in decoded.events if event.kind is Kind.LOST]
    if count := sum(event.count for event in lost if event.cause is Cause.BUFFER_FULL):
        yield (f"{count:,} events were lost for lack of room; the boot option trace=SIZE "
               "gives them more, such as trace=128M")
    if count := sum(event.count for event in lost if event.cause is Cause.DAMAGED):
        yield f"{count:,} events were lost in missing or garbled lines"
    if decoded.ending is Cause.CUT_OFF:
        yield f"the trace is cut off after {decoded.events[-1].time / 1e6:,.3f} ms"
