"""A submission's scores: as a report for the student, and as JSON and CSV for the instructor."""

from __future__ import annotations

import csv
import json
import re
import textwrap
from dataclasses import asdict, dataclass, field
from pathlib import Path

VERSION = 1
FIRST_LINES, LAST_LINES = 8, 32  # of a long output
LONGEST_LINE = 300


@dataclass
class TestScore:
    name: str
    rule: str
    private: bool
    status: str
    score: int
    max_score: int
    reason: str
    output: str
    command: str


@dataclass
class Scores:
    """docs/teaching.md describes each field."""

    lab: str
    board: str
    tree: str
    submission: str
    status: str = "tested"
    reason: str = ""
    score: int = 0
    max_score: int = 0
    file: str | None = None
    sha256: str | None = None
    ignored: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    compiler_output: str = ""
    tests: list[TestScore] = field(default_factory=list)


def shortened(output: str) -> str:
    lines = [line[:LONGEST_LINE] for line in output.splitlines()]
    if (left_out := len(lines) - FIRST_LINES - LAST_LINES) > 1:
        lines[FIRST_LINES:-LAST_LINES] = [f"[{left_out} lines left out]"]
    return "".join(f"{line}\n" for line in lines)


def printable(text: str) -> str:
    """A student's output and file names must not be able to command the grader's terminal."""
    return re.sub("[\0-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]", "?", text)


def describe_test(test: TestScore, shows_private: bool) -> str:
    passed = test.status == "passed"
    heading = (f"{'ok  ' if passed else 'FAIL'} {test.score}/{test.max_score} {test.name}"
               f"{' (private)' if test.private else ''}: {test.rule}\n")
    if passed:
        return heading
    if test.private and not shows_private:
        return f"{heading}         {test.status}\n"
    details = (f"{test.status}: {test.reason}\n{textwrap.indent(test.output, '| ', bool)}"
               f"to repeat it: {test.command}\n")
    return heading + textwrap.indent(details, " " * 9)


def report(scores: Scores, shows_private: bool) -> str:
    parts = [f"note: {note}\n" for note in scores.notes] + [scores.compiler_output]
    if scores.status == "tested":
        parts += [describe_test(test, shows_private) for test in scores.tests]
    else:
        parts.append(f"{scores.status}: {scores.reason}\n")
    parts.append(f"{scores.lab}: {scores.score} of {scores.max_score} points\n")
    return printable("".join(parts))


def write_json(scores: Scores, file: Path) -> None:
    file.write_text(json.dumps({"version": VERSION, **asdict(scores)}, indent=2) + "\n")


def write_table(students: dict[str, Scores], file: Path) -> None:
    def as_text(name: str) -> str:  # which a spreadsheet will not take for a formula
        return printable(f"'{name}" if name.startswith(tuple("=+-@")) else name)

    with file.open("w", newline="") as stream:
        table = csv.writer(stream)
        tests = [test.name for test in next(iter(students.values())).tests]
        table.writerow(["student", "score", "max_score", "status", *tests])
        table.writerows([as_text(name), scores.score, scores.max_score, scores.status,
                         *(test.score for test in scores.tests)]
                        for name, scores in students.items())
