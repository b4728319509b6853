"""What each boot is given. All of it follows from its seed, unless a variable fixes it."""

from __future__ import annotations

import random
import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass

from ..host import ROOT, Failure
from ..settings import Settings, read_settings
from ..toolchain import TOOLCHAINS

APP = "tests/torture"
CHOICES = ["BOARD", "CPUS", "MEM", "ICOUNT", "ARGS"]
MOST_CPUS = 8
TRACE_KIB_PER_HART = 32  # the kernel takes at least 16 KiB for each, and for one more


@dataclass(frozen=True)
class Boot:
    seed: int
    operations: int
    fixed: Mapping[str, str]  # by the user
    variables: Mapping[str, str]  # as for `make run`
    settings: Settings
    presses_dump_key: bool

    def torture_command(self) -> str:
        return command("torture", {"SEED": str(self.seed), "BOOTS": "1",
                                   "OPERATIONS": str(self.operations), **self.fixed})

    def run_command(self) -> str:
        return command("run", {"APP": APP, **self.variables})


def command(target: str, variables: Mapping[str, str]) -> str:
    return " ".join(["make", target, *(f"{name}={shlex.quote(value)}"
                                       for name, value in variables.items())])


def policies() -> list[str]:
    return sorted(file.stem for file in ROOT.glob("sched/policy/*.c"))


def boot_options(chance: random.Random, trace_kib: int) -> list[str]:
    """The defaults come up most, as only they take the short paths."""
    options = [f"seed={chance.randrange(1000)}",
               f"slice={chance.choice([10, 30, 100, 100, 300, 1000, 10000])}us"]
    for likelihood, option in [(0.4, f"policy={chance.choice(policies())}"),
                               (0.3, f"preempt={chance.choice(['call', 'off', 'off'])}"),
                               (0.3, f"gomaxprocs={chance.randint(1, 12)}"),
                               (0.25, "packing=always"),
                               (0.08, "accounting=1"),
                               (0.08, f"trace={trace_kib}K"),
                               (0.05, "schedtrace=100 scheddetail=1")]:
        if chance.random() < likelihood:
            options.append(option)
    return options


def plan_boot(seed: int, operations: int, environment: Mapping[str, str]) -> Boot:
    """Any 16 seeds in a row cover both architectures with 1 to 8 harts."""
    fixed = {name: text for name in CHOICES if (text := environment.get(name, "").strip())}
    if re.search(r"(?:^|[\s,])(?:--(?:[\s,]|$)|trace=)", fixed.get("ARGS", ""), re.IGNORECASE):
        raise Failure("torture sets trace= and the app's arguments itself; leave them out of ARGS")
    chance = random.Random(seed)
    turn, architecture = divmod(seed, len(TOOLCHAINS))
    name = fixed.get("BOARD") or f"qemu-{list(TOOLCHAINS)[architecture]}"
    board = read_settings({"BOARD": name}).board
    memory_mib = max(chance.choice([8, 12, 32, 128]), board.min_memory_mib)
    variables = {"BOARD": name, "CPUS": str(turn % min(MOST_CPUS, board.max_cpus) + 1),
                 "MEM": f"{memory_mib}M", "ICOUNT": str(int(chance.random() < 0.5)), **fixed}
    trace_kib = TRACE_KIB_PER_HART * read_settings(variables).cpus
    options = boot_options(chance, trace_kib)
    kept = [str(trace_kib << 10)] if f"trace={trace_kib}K" in options else []
    variables["ARGS"] = " ".join([*options, *fixed.get("ARGS", "").split(),
                                  "--", str(seed), str(operations), *kept])
    settings = read_settings({**environment, **variables, "APP": str(ROOT / APP), "NET": "",
                              "PORT": "", "UART_PORT": "", "DISK": "", "FILES": ""})
    # A key comes at no fixed instruction, so a counted run would not repeat.
    return Boot(seed, operations, fixed, variables, settings,
                presses_dump_key=not settings.icount and chance.random() < 0.2)
