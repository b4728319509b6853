"""The three commands. PART chooses what `bench` and `figures` measure."""

from __future__ import annotations

import os
import sys

from ..host import Failure, run_main, say
from ..settings import DEFAULT_BOARD, parse_board, parse_value
from ..toolchain import TOOLCHAINS
from .chart import write_chart
from .counted import measure_counted
from .counted_tables import Results, counted_tables, headline_table
from .record import TOLERANCE, read_record, regressions, write_record
from .scaling import scaling_tables
from .table import Table
from .wall import wall_tables
from .width import width_tables

COUNTED = "counted"
OTHER_PARTS = {"width": width_tables, "scaling": scaling_tables, "wall": wall_tables}
CHARTED = "riscv64"  # the peers' architecture; the docs have the other parts for it alone


def parse_parts(text: str) -> list[str]:
    parts = text.lower().replace(",", " ").split()
    if not parts or not set(parts) <= {COUNTED, *OTHER_PARTS}:
        raise ValueError(f"some of: {', '.join([COUNTED, *OTHER_PARTS])}")
    return parts


def chosen_parts() -> list[str]:
    return parse_value("PART", os.environ.get("PART", "").strip() or COUNTED, parse_parts)


def count_on(*architectures: str) -> Results:
    results = {}
    for architecture in architectures:
        say(f"counting on {architecture}")
        results[architecture] = measure_counted(architecture)
    return results


def print_tables(tables: list[Table]) -> list[Table]:
    print("\n".join(table.as_text() for table in tables), flush=True)
    return tables


def print_regressions(results: Results) -> bool:
    lines = regressions(read_record(), results)
    print(f"More than {TOLERANCE:.0%} worse than recorded:", *lines or ["nothing"], sep="\n  ")
    return bool(lines)


def bench() -> int:
    board = parse_value("BOARD", os.environ.get("BOARD", "").strip() or DEFAULT_BOARD, parse_board)
    if board.device_tree:
        raise Failure(f"the peers ran on QEMU's own machines: use BOARD=qemu-{board.architecture}")
    for part in chosen_parts():
        if part == COUNTED:
            results = count_on(board.architecture)
            print_tables(counted_tables(results))
            print_regressions(results)
        else:
            print_tables(OTHER_PARTS[part](board.architecture))
    return 0


def record_counted() -> list[Table]:
    results = count_on(*TOOLCHAINS)
    write_record(results)
    write_chart(results[CHARTED])
    headline_table(results[CHARTED]).write_into_page()
    return counted_tables(results)


def figures() -> int:
    for part in chosen_parts():
        tables = record_counted() if part == COUNTED else OTHER_PARTS[part](CHARTED)
        for table in print_tables(tables):
            table.write_into_page()
    return 0


def check_figures() -> int:
    results = count_on(*TOOLCHAINS)
    print_tables(counted_tables(results))
    if print_regressions(results):
        raise Failure("find the cause with `make profile`, or accept it with `make figures`")
    return 0


if __name__ == "__main__":
    run_main({"bench": bench, "figures": figures, "check-figures": check_figures}[sys.argv[1]])
