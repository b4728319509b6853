"""What other schedulers take for the workloads. docs/performance.md has the method."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Peers:
    """Guest instructions an operation on riscv64, unless `unit` says otherwise."""

    go: float  # 0 if there is no figure
    target: float
    rtos: dict[str, float] = field(default_factory=dict)
    unit: str = ""


def rtos(threadx: float = 0, freertos: float = 0, lk: float = 0, nuttx: float = 0,
         ) -> dict[str, float]:
    figures = {"ThreadX": threadx, "FreeRTOS": freertos, "LK": lk, "NuttX": nuttx}
    return {name: figure for name, figure in figures.items() if figure}


PEERS = {
    "yield": Peers(977, 58, rtos(116, 130, 280, 499)),
    "spawn_join": Peers(3519, 352, rtos(729, 1083, 1347, 5738)),
    "spawn_batch": Peers(1959, 196),
    "chan_pingpong": Peers(3200, 237, rtos(475, 1193, 1129, 2212)),
    "chan_buffered": Peers(467, 39, rtos(78, 164, nuttx=828)),
    "select4": Peers(3428, 343),
    "mutex_uncontended": Peers(21, 10, rtos(66, 139, 81, 68)),
    "mutex_handoff": Peers(2950, 295),
    "timer_arm_cancel": Peers(581, 47, rtos(94, 22055, 30719, 20622)),
    "sleep_many": Peers(3054, 305),
    "skynet": Peers(4190, 419),
    "sieve": Peers(852e6, 85e6),
    "parked_bytes": Peers(2657, 1328, rtos(840, 496, 904), unit="bytes"),
    "wake_latency": Peers(39e6, 5000, unit="ns"),
    "http_request": Peers(63800, 6000),
    "interrupt_to_g": Peers(0, 231, rtos(232, 260, 468, 636)),
    "realtime_lateness": Peers(0, 20000, unit="ns"),
    "boot": Peers(965e6, 2e6),
}

# From apps/bench/primitives.go. The target is a tenth of Go where it parks, and else Go's own.
PRIMITIVE_PEERS = {
    "rwmutex_read": Peers(18, 18),
    "rwmutex_write": Peers(70, 70),
    "rwmutex_handoff": Peers(3311, 331),
    "cond_pingpong": Peers(3094, 309),
    "once_done": Peers(9, 9),
    "sema_uncontended": Peers(99, 99),
    "sema_pingpong": Peers(3544, 354),
    "ticker": Peers(12742, 1274),
    "cancel_child": Peers(6017, 6017),
    "chan_length": Peers(45, 45),
}

# Linux's threads on riscv64. Its round trip is on bare futexes.
LINUX_THREADS = {"pthread_create_join": 47000, "pthread_cond_pingpong": 10040,
                 "pthread_yield": 2904}

GO_ON_ARM64 = {
    "yield": 860, "spawn_join": 3136, "spawn_batch": 1706, "chan_pingpong": 2854,
    "chan_buffered": 375, "select4": 3011, "mutex_uncontended": 28, "mutex_handoff": 2530,
    "timer_arm_cancel": 506, "sleep_many": 2765, "skynet": 3643, "sieve": 759e6,
    "parked_bytes": 2687, "wake_latency": 39e6, "http_request": 53600,
    "rwmutex_read": 26, "rwmutex_write": 87, "rwmutex_handoff": 3274, "cond_pingpong": 2799,
    "once_done": 8, "sema_uncontended": 99, "sema_pingpong": 2971, "cancel_child": 5427,
    "chan_length": 43, "ticker": 10389,
}


def peers_on(architecture: str, name: str) -> Peers:
    """On ARM the target is the lower of riscv64's and a tenth of Go, with two exceptions."""
    peers = {**PEERS, **PRIMITIVE_PEERS}[name]
    if architecture == "riscv64":
        return peers
    if not (go := GO_ON_ARM64.get(name, 0)):
        return Peers(0, peers.target, unit=peers.unit)
    if peers.target == peers.go:  # where Go does not park, matching it is the target
        return Peers(go, go)
    exceptions = {"mutex_uncontended": go // 2, "parked_bytes": peers.target}
    return Peers(go, exceptions.get(name, min(peers.target, go // 10)), unit=peers.unit)
