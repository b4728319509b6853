"""Builds APP=jobs, with the user's policy if there is one, and finds the policies in it."""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import Path

from ..build import Program, build
from ..host import BUILD, Failure, digest, execute, locked
from ..kernel import chosen_toolchain
from ..settings import Settings, app_sources, expand_path

OWN_FILE = "own_policy.c"
TEXTBOOK_ORDER = ["fifo", "sjf", "stcf", "rr", "priority", "mlfq", "lottery", "stride", "cfs", "go"]


def parse_policy_file(text: str) -> Path | None:
    if not text:
        return None
    file = expand_path(text)
    if file.suffix != ".c" or not file.is_file() or '"' in str(file):
        raise ValueError("a .c file with a POLICY() in it; ONLY= chooses policies by name")
    return file


def with_own_file(app: Path, file: Path) -> Path:
    """A folder whose files include the real ones, so that messages and #include lines hold."""
    sources = {OWN_FILE: file, **{source.name: source for source in app_sources(app)}}
    folder = BUILD / "own-policies" / f"jobs-{digest(sources)}"
    with locked(folder):
        folder.mkdir(exist_ok=True)
        for name, source in sources.items():
            if not (folder / name).exists():
                (folder / name).write_text(f'#include "{source}"\n')
    return folder


def policies_in(settings: Settings, binary: Path) -> list[str]:
    """By the names that POLICY() gives its variables."""
    symbols = execute(chosen_toolchain(settings).tool("nm"), binary)
    return [name.lower() for name in re.findall(r" policy_(\w+)_$", symbols, re.MULTILINE)]


def build_with_policies(settings: Settings,
                        file: Path | None) -> tuple[Program, list[str], list[str]]:
    """Returns the program, all its policies in the order to show them, and those of `file`."""
    program = build(replace(settings, app=with_own_file(settings.app, file)) if file else settings)
    own = policies_in(settings, program.elf.with_name(f"{OWN_FILE}.o")) if file else []
    if file and not own:
        raise Failure(f"{file} has no POLICY(); docs/policies.md shows how to write one")
    return program, list(dict.fromkeys([*TEXTBOOK_ORDER, *policies_in(settings, program.elf)])), own
