"""The figures in instructions, on one counted hart. Each workload has a boot of its own."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from ..host import JOBS, ROOT
from ..profile.recording import INTERRUPT, Span
from .guest import Figures, Guest
from .http import instructions_per_request
from .peers import PEERS

PRIMITIVES = {
    "rwmutex_read": "A read lock and unlock",
    "rwmutex_write": "A write lock and unlock",
    "rwmutex_handoff": "A section, among readers and writers that yield in it",
    "cond_pingpong": "Two signals and two waits",
    "once_done": "A call after the first",
    "sema_uncontended": "A release and an acquire",
    "sema_pingpong": "Two releases and two acquires that wait",
    "ticker": "A tick received on an idle machine",
    "cancel_child": "A scope with a deadline: made, cancelled, awaited, freed",
    "chan_length": "A length and a capacity",
}
THREADS = {
    "pthread_create_join": "A thread made and joined",
    "pthread_create_batch": "The same, 1,000 at a time",
    "pthread_mutex": "A lock and an unlock",
    "pthread_cond_pingpong": "Two signals and two waits",
    "pthread_yield": "A `sched_yield` to another thread",
}
MODEL = {
    "blocking_pair": "`blocking_begin` and `blocking_end`",
    "world_stop": "`world_stop` and `world_start`",
    "gomaxprocs": "A change of `gomaxprocs`",
    "pinned_switch": "A switch between pinned Gs",
    "realtime_switch": "A switch between real-time Gs",
}
INTERRUPTS = [f"interrupt_{source}_{hart}{kind}" for source in ("timer", "device")
              for hart in ("idle", "busy") for kind in ("", "_realtime")]
OPTIONS = ["accounting=1",
           *(f"policy={file.stem}" for file in sorted(ROOT.glob("sched/policy/*.c")))]
UNDER_OPTIONS = ["yield", "chan_pingpong", "spawn_join", "yield_10000"]


def plain(guest: Guest, name: str) -> Figures:
    figures = guest.counted(name)
    if "marked" in figures:
        return {name: figures["marked"] / figures[f"{name}_operations"]}
    return {name: figures[name]}


def parked(guest: Guest) -> Figures:
    return guest.counted("parked_bytes")  # with parked_gs


def lateness(guest: Guest) -> Figures:
    """DHCP's answers would come at moments that the host chooses."""
    figures, profile = guest.profiled("realtime_lateness", options="ip=10.0.2.15")
    return {**figures, "longest_masked": profile.stretches[0].length}


def longest_span(guest: Guest, name: str, workloads: str, span: Span) -> Figures:
    return {name: guest.profiled(workloads, span)[1].longest_span}


def under_option(guest: Guest, option: str) -> Figures:
    figures = guest.counted(" ".join(["brief", *UNDER_OPTIONS]), option)
    return {f"{option} {name}": figure for name, figure in figures.items()}


def call(run: Callable[[], Figures]) -> Figures:
    return run()


def measure_counted(architecture: str) -> Figures:
    guest = Guest("bench", architecture)
    first_function = guest.code.functions[0].name
    special: dict[str, Callable[[], Figures]] = {
        "parked_bytes": partial(parked, guest),  # the slowest go first
        "realtime_lateness": partial(lateness, guest),
        "http_request": lambda: {"http_request": instructions_per_request(architecture)},
        "boot": partial(longest_span, guest, "boot", "brief", Span(first_function, "main")),
        **{name: partial(longest_span, guest, name, name, Span(INTERRUPT, "woken"))
           for name in INTERRUPTS},
    }
    runs = [*special.values(), *(partial(under_option, guest, option) for option in OPTIONS),
            *(partial(plain, guest, name) for name in [*PEERS, *PRIMITIVES, *THREADS, *MODEL]
              if name not in [*special, "interrupt_to_g"])]
    with ThreadPoolExecutor(JOBS) as pool:
        figures = {name: round(figure, 1) for result in pool.map(call, runs)
                   for name, figure in result.items()}
    return {**figures, "interrupt_to_g": max(figures[name] for name in INTERRUPTS)}
