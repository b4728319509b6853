"""Reads the commands, the output and the names out of docs/lessons, whose index has the rules."""

from __future__ import annotations

import re
import textwrap
from dataclasses import dataclass

from hartgo.host import ROOT

PAGES = sorted((ROOT / "docs/lessons").glob("*.md"))
BLOCK = re.compile(r"^( *)```(\w*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
FIGURE = r"\d+(?:\.\d+)?"
LEFT_OUT = "..."


@dataclass
class Example:
    page: str
    command: str
    shown: str

    def pattern(self):
        """Has a group for each figure that varies. Columns may shift, so blanks are alike."""
        def line_pattern(line):
            if line == LEFT_OUT:
                return r"(?:.*\n)*?"
            words = (f"({FIGURE})".join(map(re.escape, re.split(f"~{FIGURE}", word)))
                     for word in line.split())
            return " *" + " +".join(words) + "\n"

        return re.compile("".join(map(line_pattern, self.shown.splitlines())))

    def figures_that_vary(self):
        return [float(figure) for figure in re.findall(f"~({FIGURE})", self.shown)]


def examples():
    for page in PAGES:
        for _, language, block in BLOCK.findall(page.read_text()):
            if language == "console":
                command, shown = textwrap.dedent(block).split("\n", 1)
                yield Example(page.stem, command.removeprefix("$ "), shown)


def trace_commands():
    for page in PAGES:
        for _, language, block in BLOCK.findall(page.read_text()):
            if language == "sh":
                yield Example(page.stem, block.strip(), LEFT_OUT)


def prose(page):
    return BLOCK.sub("", page.read_text())


def is_path(name):
    return bool(re.fullmatch(r"(?!build/)[a-z]+/[\w/.-]*", name))


def functions_and_their_files(page):
    """A `function()` is in the next `file` that its paragraph, list item or table row names."""
    for part in re.split(r"\n(?=\n|\||- |\d+\. )", prose(page)):
        names = re.findall(r"`([^`]+)`", part)
        for place, name in enumerate(names):
            if name.endswith("()"):
                yield name[:-2], next(filter(is_path, names[place:]), None)


def anchors(page):
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")
            for heading in re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)]
