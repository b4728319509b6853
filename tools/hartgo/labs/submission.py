"""Finds a lab's one file in whatever a student has handed in."""

from __future__ import annotations

import codecs
import os
from dataclasses import dataclass, field
from pathlib import Path

from ..host import Failure
from .lab import Lab

LARGEST_FILE = 256 * 1024
MOST_FILES = 20_000
MOST_NAMED = 8
ARCHIVES = (".zip", ".tar", ".gz", ".tgz", ".7z", ".rar")


class Refusal(Failure):
    """A submission that cannot be tested. `kind` is a status of docs/teaching.md."""

    def __init__(self, kind: str, reason: str, output: str = "") -> None:
        super().__init__(reason)
        self.kind, self.output = kind, output


@dataclass
class Submission:
    file: Path
    text: bytes  # UTF-8, with LF line ends
    ignored: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def read_submission(lab: Lab, place: Path) -> Submission:
    """`place` is a folder, or the file itself."""
    try:
        return read_folder(lab, place) if place.is_dir() else Submission(place, read_text(place))
    except OSError as error:
        raise Refusal("bad submission", f"{error.filename}: {error.strerror}") from None


def read_folder(lab: Lab, folder: Path) -> Submission:
    names = list_files(folder)
    name = choose_file(lab, folder, names)
    submission = Submission(folder / name, read_text(folder / name),
                            [str(other) for other in names if other != name])
    if str(name) != lab.path.name:
        submission.notes.append(f"took {name} as {lab.path.name}")
    if submission.ignored:
        submission.notes.append(f"only {lab.path.name} counts; ignored {some(submission.ignored)}")
    return submission


def list_files(folder: Path) -> list[Path]:
    """It follows no link, and names a folder that holds nobody's work without entering it."""
    def fail(error: OSError) -> None:
        raise error

    files: list[Path] = []
    for parent, folders, names in os.walk(folder, onerror=fail):
        skipped = [name for name in folders if name.startswith(".") or name in ("__MACOSX", "build")
                   or Path(parent, name).is_symlink()]
        folders[:] = [name for name in folders if name not in skipped]
        files += [Path(parent, name).relative_to(folder) for name in [*names, *skipped]]
        if len(files) > MOST_FILES:
            raise Refusal("bad submission", f"it has more than {MOST_FILES} files")
    return sorted(files)


def choose_file(lab: Lab, folder: Path, names: list[Path]) -> Path:
    """The one at the top; or else the only one, in any case and at any depth, with work in it."""
    wanted = lab.path.name
    if Path(wanted) in names:
        return Path(wanted)
    found = [name for name in names if name.name.lower() == wanted.lower()]
    if not found:
        instead = f"only {some([str(name) for name in names])}" if names else "nor any other file"
        advice = "; unpack the archive" if any(name.suffix in ARCHIVES for name in names) else ""
        raise Refusal("bad submission", f"there is no {wanted} in it, {instead}{advice}")
    versions = {read_text(folder / name): name for name in found}
    if len(versions) > 1:  # a whole hand-out has the starter too
        versions.pop(lab.starter.read_bytes(), None)
    if len(versions) > 1:
        raise Refusal("bad submission", f"it has different versions of {wanted}: "
                      f"{some([str(name) for name in versions.values()])}; hand in one")
    return versions.popitem()[1]


def read_text(file: Path) -> bytes:
    """Undoes what editors on Windows do."""
    if file.is_symlink():
        raise Refusal("bad submission", f"{file.name} is a symbolic link; hand in the file itself")
    if not file.is_file():
        raise Refusal("bad submission", f"{file.name} is not a plain file")
    if file.stat().st_size > LARGEST_FILE:
        raise Refusal("bad submission", f"{file.name} is larger than {LARGEST_FILE // 1024} KiB")
    text = file.read_bytes()
    if text.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = text.decode("utf-16", errors="replace").encode()
    if b"\0" in text:
        raise Refusal("bad submission", f"{file.name} is not text; an archive must be unpacked")
    return text.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")


def some(names: list[str]) -> str:
    more = f" and {len(names) - MOST_NAMED} more" if len(names) > MOST_NAMED else ""
    return ", ".join(names[:MOST_NAMED]) + more
