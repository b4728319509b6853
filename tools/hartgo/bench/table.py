"""A table of figures, for the terminal or for a page of the docs."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from ..host import ROOT, Failure

PAGE = ROOT / "docs/performance.md"


@dataclass(frozen=True)
class Table:
    name: str  # a page has it between <!-- name --> and <!-- end -->
    title: str
    header: list[str]
    rows: list[list[str]]
    text_columns: int = 1  # the others hold figures, and are aligned to the right
    page: Path = PAGE

    def as_text(self) -> str:
        rows = [[cell.replace("`", "") for cell in row] for row in [self.header, *self.rows]]
        widths = [max(map(len, column)) for column in zip(*rows)]
        lines = ["  ".join(cell.ljust(width) if index < self.text_columns else cell.rjust(width)
                           for index, (cell, width) in enumerate(zip(row, widths))) for row in rows]
        return "".join(f"{line.rstrip()}\n" for line in [self.title, *lines])

    def as_markdown(self) -> str:
        rule = "|---" * self.text_columns + "|--:" * (len(self.header) - self.text_columns) + "|\n"
        header, *rows = (f"| {' | '.join(row)} |\n" for row in [self.header, *self.rows])
        return "".join([header, rule, *rows])

    def write_into_page(self) -> None:
        before, start, rest = self.page.read_text().partition(f"<!-- {self.name} -->")
        _old, end, after = rest.partition("<!-- end -->")
        if not end:
            raise Failure(f"{self.page} has lost the marks around the table {self.name}")
        self.page.write_text(f"{before}{start}\n\n{self.as_markdown()}\n{end}{after}")


def show(figure: float) -> str:
    return f"{figure / 1e6:,.1f} M" if figure >= 1e6 else f"{figure:,.0f}"


def with_lead(peer: float, own: float) -> str:
    """A peer's figure, and how many times ours it is."""
    if not peer:
        return ""
    return f"{show(peer)} ({peer / own:,.{0 if peer / own >= 100 else 1}f}x)"
