"""Plans the boots, runs them until one fails, and adds up what they did."""

from __future__ import annotations

import math
import os
import re
import time
from collections import Counter, defaultdict
from multiprocessing.pool import ThreadPool
from pathlib import Path

from ..build import build
from ..host import BUILD, run_main, say, scratch_folder
from ..kernel import chosen_toolchain
from ..qemu import check_emulated
from ..settings import parse_count, parse_value
from .plan import Boot, plan_boot
from .watch import Outcome, run_boot

UNITS = {"": 1, "k": 10**3, "m": 10**6, "g": 10**9}
MOST_BOOTS = 100_000
MOST_LINES_SHOWN = 60


def parse_operations(text: str) -> int:
    match = re.fullmatch(r"0*([1-9]\d{0,11})([kmg]?)", text.lower())
    if not match or int(match[1]) * UNITS[match[2]] >= 10**15:
        raise ValueError("a whole number above 0, such as 5000, 200k, 10M or 1G")
    return int(match[1]) * UNITS[match[2]]


def parse_seed(text: str) -> int:
    if not re.fullmatch(r"\d{1,18}", text):
        raise ValueError("a whole number of up to 18 digits")
    return int(text)


def variable(name: str, default: str) -> str:
    return os.environ.get(name, "").strip() or default


def plan_boots() -> list[Boot]:
    first = parse_value("SEED", variable("SEED", "1"), parse_seed)
    count = parse_value("BOOTS", variable("BOOTS", "32"),
                        lambda text: parse_count(text, MOST_BOOTS))
    operations = parse_value("OPERATIONS", variable("OPERATIONS", "10M"), parse_operations)
    return [plan_boot(seed, math.ceil(operations / count), os.environ)
            for seed in range(first, first + count)]


def kernel_name(boot: Boot) -> str:
    return chosen_toolchain(boot.settings).name()


def build_images(boots: list[Boot]) -> dict[str, Path]:
    """Copies, so that the tree may be edited and built during a long run."""
    images = {}
    for name, boot in {kernel_name(boot): boot for boot in boots}.items():
        check_emulated(boot.settings)
        images[name] = scratch_folder() / "Image"
        images[name].write_bytes(build(boot.settings).image.read_bytes())
    return images


def describe(boot: Boot) -> str:
    settings = boot.settings
    return (f"{settings.board.name} CPUS={settings.cpus} MEM={settings.memory_mib}M "
            f"ICOUNT={settings.icount:d} {settings.args.partition(' -- ')[0]}")


def report_failure(boot: Boot, outcome: Outcome) -> None:
    log = BUILD / f"torture-{boot.seed}.log"
    log.write_text(outcome.output, encoding="utf-8")
    print(*outcome.last_round().splitlines()[:MOST_LINES_SHOWN], sep="\n")
    print(f"\nseed {boot.seed} FAILED: {outcome.fault}\nIts whole output is in {log}")
    print("To repeat it:" if boot.settings.icount else
          "To repeat it (the host interleaves its harts, so it may take many tries):")
    print(f"  {boot.torture_command()}\nThe same boot, for make debug too:\n  {boot.run_command()}")


def report_totals(machines: dict[tuple[str, int], Counter[str]], seconds: float) -> None:
    print(f"\n{'board':<17} harts  boots     operations")
    for (board, cpus), counts in sorted(machines.items()):
        print(f"{board:<17} {cpus:5} {counts['boots']:6,} {counts['operations']:14,}")
    total: Counter[str] = sum(machines.values(), Counter())
    operations, boots = total.pop("operations"), total.pop("boots")
    print(", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in total.items()))
    print(f"{operations:,} operations in {boots:,} boot{'s' * (boots != 1)}, with no failure")
    say(f"that took {seconds:,.1f} seconds of CPU: {operations / seconds:,.0f} operations a second")


def cpu_seconds() -> float:
    return sum(os.times()[:4])


def main() -> int:
    workers = parse_value("WORKERS", variable("WORKERS", "1"), lambda text: parse_count(text, 256))
    boots = plan_boots()
    images = build_images(boots)
    machines: dict[tuple[str, int], Counter[str]] = defaultdict(Counter)
    began = cpu_seconds()

    def run(boot: Boot) -> tuple[Boot, Outcome, float]:
        start = time.monotonic()
        return boot, run_boot(boot, images[kernel_name(boot)]), time.monotonic() - start

    with ThreadPool(workers) as pool:
        for boot, outcome, seconds in pool.imap_unordered(run, boots):
            print(f"seed {boot.seed}: {outcome.counts['operations']:,} operations in "
                  f"{seconds:.1f} s: {describe(boot)}", flush=True)
            if outcome.fault:
                report_failure(boot, outcome)
                return 1
            machines[boot.settings.board.name, boot.settings.cpus].update(outcome.counts, boots=1)
    report_totals(machines, cpu_seconds() - began)
    return 0


run_main(main)
