"""The counted figures as tables, with a group of columns for each architecture."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from ..host import ROOT
from .counted import INTERRUPTS, MODEL, OPTIONS, PRIMITIVES, THREADS, UNDER_OPTIONS
from .guest import Figures
from .peers import LINUX_THREADS, PEERS, peers_on
from .table import Table, show, with_lead

Results = dict[str, Figures]  # by architecture

HEADLINES = {
    "yield": "Yield", "spawn_join": "Start a G and wait for it",
    "chan_pingpong": "Channel round trip", "chan_buffered": "Value through a buffered channel",
    "mutex_uncontended": "Lock and unlock", "timer_arm_cancel": "Start and stop a timer",
}


def label(name: str) -> str:
    return f"`{name}`, {PEERS[name].unit}" if PEERS[name].unit else f"`{name}`"


def beside_peers(architecture: str, name: str, figure: float) -> dict[str, str]:
    peers = peers_on(architecture, name)
    cells = {architecture: show(figure),
             "Target": ("missed: " if round(figure) > peers.target else "") + show(peers.target),
             "Go": with_lead(peers.go, figure)}
    if architecture == "riscv64" and name in PEERS:
        best = min(peers.rtos, key=peers.rtos.__getitem__, default="")
        cells["Best RTOS"] = f"{best} {with_lead(peers.rtos[best], figure)}" if best else ""
    return cells


def beside_linux(architecture: str, name: str, figure: float) -> dict[str, str]:
    linux = {"Linux": with_lead(LINUX_THREADS.get(name, 0), figure)}
    return {architecture: show(figure), **(linux if architecture == "riscv64" else {})}


def alone(architecture: str, _name: str, figure: float) -> dict[str, str]:
    return {architecture: show(figure)}


def counted_tables(results: Results) -> list[Table]:
    def table(name: str, title: str, header: list[str], rows: dict[str, list[str]],
              cells_of: Callable[[str, str, float], dict[str, str]]) -> Table:
        def cells(row: str) -> list[tuple[str, str]]:
            return [cell for architecture, figures in results.items()
                    for cell in cells_of(architecture, row, figures[row]).items()]

        return Table(name, title, [*header, *(heading for heading, _ in cells(next(iter(rows))))],
                     [[*words, *(text for _, text in cells(row))] for row, words in rows.items()],
                     len(header))

    def described(operations: dict[str, str]) -> dict[str, list[str]]:
        return {name: [f"`{name}`", operation] for name, operation in operations.items()}

    def named(names: Iterable[str]) -> dict[str, list[str]]:
        return {name: [f"`{name}`"] for name in names}

    header = ["Workload", "One operation"]
    return [
        table("peers", "Guest instructions an operation, on one counted hart. In brackets is "
              "hartgo's lead.", header[:1], {name: [label(name)] for name in PEERS}, beside_peers),
        table("interrupts", "From an interrupt to its G, the longest masked stretch under load, "
              "and the Gs that were parked:", header[:1],
              named([*INTERRUPTS, "longest_masked", "parked_gs"]), alone),
        table("primitives", "The other primitives:", header, described(PRIMITIVES), beside_peers),
        table("threads", "POSIX threads:", header, described(THREADS), beside_linux),
        table("model", "With no peer:", header, described(MODEL), alone),
        Table("policies", f"Under each policy, on {' / '.join(results)}:",
              ["Boot option", *(f"`{name}`" for name in UNDER_OPTIONS)],
              [[f"`{option}`", *(" / ".join(show(figures[f"{option} {name}"])
                                            for figures in results.values())
                                 for name in UNDER_OPTIONS)] for option in OPTIONS]),
    ]


def headline_table(figures: Figures) -> Table:
    return Table("headline", "", ["", "hartgo", "Go 1.26", "ThreadX 6.4"],
                 [[words, show(figures[name]), show(PEERS[name].go),
                   show(PEERS[name].rtos["ThreadX"])] for name, words in HEADLINES.items()],
                 page=ROOT / "README.md")
