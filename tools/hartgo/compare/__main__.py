"""Boots APP=jobs once under each policy, and reports."""

from __future__ import annotations

import os
import re
import shlex
from dataclasses import replace
from pathlib import Path

from ..host import BUILD, Failure, run_main, say
from ..machine import Machine
from ..qemu import check_emulated, qemu_command
from ..runner import TimedOut, time_limit
from ..settings import Settings, parse_value, read_settings
from .outcome import Outcome, read_outcome
from .page import page
from .policies import build_with_policies, parse_policy_file
from .text import report

DEFAULT_JOBS = "60 20@5:5 10@10 30@20:-5"
DEFAULTS = {"CPUS": "1", "ICOUNT": "1", "TIMEOUT": "120", "OUT": str(BUILD / "compare")}


class PolicyFailed(Exception):
    """The others can still be compared."""


def variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def options_and_jobs() -> tuple[str, str]:
    """The jobs may also follow the -- in ARGS, as they do for `make run`."""
    options, *after = re.split(r"(?:^|[\s,])--(?:[\s,]|$)", variable("ARGS"), maxsplit=1)
    jobs = "".join(after).strip()
    if jobs and variable("JOBS"):
        raise Failure("there are jobs both in JOBS and in ARGS; give them once")
    if re.search(r"(?:^|[\s,])policy=", options, re.IGNORECASE):
        raise Failure("compare sets policy= itself; choose among them with ONLY='fifo rr'")
    if stray := re.search(r"(?:^|[\s,])(\d\S*|random=\S*)", options, re.IGNORECASE):
        raise Failure(f"{stray[1]} in ARGS is no boot option; jobs go in JOBS")
    return options.strip(), jobs or variable("JOBS") or DEFAULT_JOBS


def chosen(known: list[str], own: list[str]) -> list[str]:
    names = re.findall(r"[^\s,;]+", variable("ONLY").lower()) or known
    for name in names:
        if name not in known:
            raise Failure(f"bad ONLY={name!r}: expected some of: {', '.join(known)}")
    return list(dict.fromkeys([*names, *own]))


def run_policy(settings: Settings, image: Path, policy: str) -> tuple[Outcome, list[str]]:
    """Returns the kernel's remarks too, such as on an unknown boot option."""
    command = qemu_command(replace(settings, args=f"policy={policy} {settings.args}"), image)
    try:
        with time_limit(settings.timeout), Machine(command, lambda _firmware: None) as machine:
            output = b"".join(machine.output()).decode(errors="replace")
            status = machine.status()
    except TimedOut:
        raise PolicyFailed(f"it had not finished after TIMEOUT={settings.timeout:g} seconds")
    if refusal := re.search(r"^(?:jobs: (.*)|.*(bad boot option .*))", output, re.MULTILINE):
        raise Failure(refusal[1] or refusal[2])
    if status != 0:
        raise PolicyFailed(f"exit status {status}\n{output.rstrip()}")
    return read_outcome(policy, output), re.findall(r"^hartgo: (.*)", output, re.MULTILINE)


def command_to_repeat(settings: Settings, options: str, jobs: list[str]) -> str:
    variables = {"JOBS": " ".join(jobs), "CPUS": str(settings.cpus), "ARGS": options,
                 **{name: variable(name) for name in ("POLICY", "ONLY", "BOARD", "ICOUNT")}}
    return " ".join(["make compare", *(f"{name}={shlex.quote(value)}"
                                       for name, value in variables.items() if value)])


def main() -> int:
    options, jobs = options_and_jobs()
    settings = read_settings({**os.environ, "APP": "jobs", "ARGS": f"{options} -- timeline {jobs}",
                              **{name: variable(name) or text for name, text in DEFAULTS.items()}})
    file = parse_value("POLICY", variable("POLICY"), parse_policy_file)
    check_emulated(settings)
    assert settings.out
    settings.out.mkdir(parents=True, exist_ok=True)
    program, known, own = build_with_policies(settings, file)
    policies = chosen(known, own)
    outcomes: list[Outcome] = []

    for policy in policies:
        try:
            outcome, remarks = run_policy(settings, program.image, policy)
        except PolicyFailed as failure:
            say(f"the policy {policy} is left out: {failure}")
            continue
        for remark in remarks if not outcomes else []:
            say(remark)
        outcomes.append(outcome)
    if outcomes:
        print(report(outcomes), flush=True)
        charts = settings.out / "compare.html"
        charts.write_text(page(outcomes, command_to_repeat(settings, options, outcomes[0].jobs)),
                          encoding="utf-8")
        say(f"the charts are in {charts}")
    return 0 if len(outcomes) == len(policies) else 1


run_main(main)
