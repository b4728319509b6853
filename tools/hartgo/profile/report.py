"""A profile as text."""

from __future__ import annotations

import linecache
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from ..backtrace import Function
from ..host import ROOT
from .recording import Profile

FUNCTIONS_SHOWN = 30
STRETCHES_SHOWN = 5
TRANSFERS_SHOWN = 12
FUNCTION_COLUMNS = "{:>15} {:>6} {:>13} {:>11} {:>11}  {}"


def show(profile: Profile, count: int) -> str:
    """With spans, a count is for one of them, on average."""
    if not count:
        return ""
    return f"{count / profile.spans:,.1f}" if profile.spans else f"{count:,}"


def summary(profile: Profile) -> Iterator[str]:
    totals = (f"{show(profile, profile.total())} instructions, with "
              f"{show(profile, profile.total('atomic')) or 0} atomics and "
              f"{show(profile, profile.total('fence')) or 0} fences")
    if profile.spans:
        yield (f"{profile.spans:,} spans of {profile.shortest_span:,} to {profile.longest_span:,} "
               f"instructions. The average one has {totals}")
    else:
        yield totals


def by_function(profile: Profile) -> Iterator[str]:
    def totals(addresses: Iterable[int]) -> Counter[Function]:
        result: Counter[Function] = Counter()
        for address in addresses:
            result[profile.code.function_at(address)] += profile.counts[address]
        return result

    executed, total = totals(profile.counts), profile.total()
    atomics, fences = totals(profile.code.kinds["atomic"]), totals(profile.code.kinds["fence"])
    yield FUNCTION_COLUMNS.format("instructions", "share", "entries", "atomics", "fences",
                                  "function")
    for function, count in executed.most_common(FUNCTIONS_SHOWN):
        entries = profile.counts[function.start] if function.start < profile.code.end else 0
        yield FUNCTION_COLUMNS.format(
            show(profile, count), f"{count / total:.1%}", show(profile, entries),
            show(profile, atomics[function]), show(profile, fences[function]), function.name)
    if rest := [count for _function, count in executed.most_common()[FUNCTIONS_SHOWN:]]:
        yield FUNCTION_COLUMNS.format(show(profile, sum(rest)), f"{sum(rest) / total:.1%}", "", "",
                                      "", f"({len(rest)} more)")


def stretches(profile: Profile) -> Iterator[str]:
    yield "The longest stretches in which a hart could take no interrupt, in instructions:"
    for length, *places in profile.stretches[:STRETCHES_SHOWN]:
        start, via, end = (profile.code.function_at(address).name for address in places)
        yield f"{length:>15,}  from {start}, through {via}, to {end}"


def sharing(profile: Profile) -> Iterator[str]:
    yield f"{sum(profile.transfers.values()):,} cache lines moved between harts, most of them at:"
    for address, count in profile.transfers.most_common(TRANSFERS_SHOWN):
        _, file, line = next(profile.code.with_source(range(address, address + 4)), (0, "", 0))
        function = profile.code.function_at(address).name
        yield f"{count:>15,}  {function}  {source_line(file, line) if file else ''}".rstrip()


def source_line(file: str, line: int) -> str:
    shown = os.path.normpath(file).removeprefix(f"{ROOT}/")
    return f"{shown}:{line}: {linecache.getline(file, line).strip()}".rstrip()


def by_instruction(profile: Profile, name: str) -> Iterator[str]:
    """Those that were executed, each under its line of source."""
    yield f"{name}:"
    last_place = None
    for extent in profile.code.extents(name):
        for address, file, line in profile.code.with_source(extent):
            if not profile.counts[address]:
                continue
            if file and (file, line) != last_place:
                last_place = file, line
                yield source_line(file, line)
            text = re.sub(r"\s+(//|# ).*", "", profile.code.text.get(address, ""))
            yield f"{show(profile, profile.counts[address]):>15}  {address:6x}  {text}"
    if not any(profile.counts[address] for part in profile.code.extents(name) for address in part):
        yield "  (never executed)"


def report(profile: Profile, functions: list[str]) -> str:
    parts = [summary(profile), by_function(profile), stretches(profile),
             *([sharing(profile)] if profile.transfers else []),
             *(by_instruction(profile, name) for name in functions)]
    return "".join("\n" + "\n".join(part) + "\n" for part in parts)
