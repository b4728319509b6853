"""apps/width: the public calls at small and large sizes, and their longest masked stretches."""

from __future__ import annotations

import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from ..host import JOBS, Failure
from ..profile.recording import Recording
from .counted import OPTIONS
from .guest import Guest, lines_of
from .table import Table, show

MEMORY_MIB = 6144  # a million Gs, with nothing packed
SIZES = 4
UNDER_OPTIONS = "most=10000 go_with_name yield_floats chan_crowd sleep_crowd g_stats"
STRETCHES_SHOWN = 5


def run_jobs(guest: Guest, args: str, extra: list[str]) -> list[list[str]]:
    settings = replace(guest.settings, args=args, memory_mib=MEMORY_MIB)
    with guest.started(settings, extra) as machine:
        lines = list(lines_of(machine))
        if machine.status() > 1:  # 1 is for growth
            raise Failure("\n".join([f"{args!r} failed:", *lines[-20:]]))
    return [row_of(line) for line in lines]


def row_of(line: str) -> list[str]:
    name, size_counts, rest = line.split(maxsplit=2)
    cells = [f"{int(size):,}: {show(int(figure))}"
             for size, figure in re.findall(r"(\d+): (\d+)", rest)]
    return [f"`{name}`", size_counts, *cells, *[""] * (SIZES - len(cells)),
            "".join(re.findall("[a-z]+", rest))]


def width_tables(architecture: str) -> list[Table]:
    guest = Guest("width", architecture)
    recording = Recording(guest.settings, guest.code, guest.program.image)
    with ThreadPoolExecutor(JOBS) as pool:
        whole = pool.submit(run_jobs, guest, "", recording.qemu_arguments())
        by_option = pool.map(lambda option: run_jobs(guest, f"{option} -- {UNDER_OPTIONS}", []),
                             OPTIONS)
        growing = [[f"{row[0]}, `{option}`", *row[1:]] for option, rows in zip(OPTIONS, by_option)
                   for row in rows if row[-1] == "grows"]
    places: dict[str, list[str]] = {}
    for length, *addresses in recording.read().stretches:
        names = [f"`{guest.code.function_at(address).name}`" for address in addresses]
        places.setdefault(names[1], [*names, show(length)])
    return [
        Table("width", "Instructions at each size. Under other policies, only jobs that grow too "
              "fast are listed:", ["Job", "Size in", "Size: figure", *[""] * SIZES],
              [*whole.result(), *growing], text_columns=2),
        Table("stretches", "The longest masked stretches in those jobs:",
              ["From", "Through", "To", "Instructions"], [*places.values()][:STRETCHES_SHOWN],
              text_columns=3),
    ]
