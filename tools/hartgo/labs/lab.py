"""A lab, as its folder under labs/ describes it."""

from __future__ import annotations

import configparser
import os
from dataclasses import dataclass
from pathlib import Path

from ..host import ROOT, Failure
from ..settings import expand_path, parse_value

LABS = ROOT / "labs"
WORK = ROOT / "work"  # students keep their files here


@dataclass(frozen=True)
class Lab:
    name: str
    subject: str
    path: Path  # the place in the kernel of the one file that a student writes
    probes: str  # a header that goes in front of that file for the tests, or nothing
    forbidden: list[str]  # how the names of the functions that it may not call begin

    @property
    def folder(self) -> Path:
        return LABS / self.name

    @property
    def starter(self) -> Path:
        return self.folder / "starter" / self.path.name


def all_labs() -> list[Lab]:
    return [load_lab(file) for file in sorted(LABS.glob("*/lab.ini"))]


def load_lab(file: Path) -> Lab:
    ini = configparser.ConfigParser(interpolation=None)
    try:
        ini.read_string(file.read_text())
        return Lab(file.parent.name, ini.get("lab", "subject"), Path(ini.get("lab", "path")),
                   ini.get("lab", "probes", fallback=""),
                   ini.get("lab", "forbidden", fallback="").split())
    except configparser.Error as error:
        raise Failure(f"{file}: {error.message.splitlines()[0]}") from None


def variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def parse_lab(text: str) -> Lab:
    labs = {lab.name: lab for lab in all_labs()}
    if (name := Path(text).name.lower()) not in labs:  # labs/policy/ is taken too
        raise ValueError(f"one of: {', '.join(labs)}")
    return labs[name]


def chosen_lab() -> Lab:
    return parse_value("LAB", variable("LAB"), parse_lab)


def chosen_submission(lab: Lab) -> Path:
    if not variable("SUBMISSION"):
        if not (WORK / lab.name).exists():
            raise Failure(f"there is no {shown(WORK / lab.name)}; begin with `make lab "
                          f"LAB={lab.name}`, or say where your file is with SUBMISSION=DIR")
        return WORK / lab.name
    return parse_value("SUBMISSION", variable("SUBMISSION"), parse_existing)


def parse_existing(text: str) -> Path:
    if not expand_path(text).exists():
        raise ValueError("a folder or a file that exists")
    return expand_path(text)


def chosen_private_tests(lab: Lab) -> list[Path]:
    def parse(text: str) -> list[Path]:
        files = sorted((expand_path(text) / lab.name).glob("[!.]*.c"))
        if text and not files:
            raise ValueError(f"a folder that holds {lab.name}/*.c")
        return files if text else []

    return parse_value("PRIVATE", variable("PRIVATE"), parse)


def shown(path: Path) -> str:
    """The short form, for a message."""
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
