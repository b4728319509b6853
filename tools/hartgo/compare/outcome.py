"""What APP=jobs reports with `timeline`. Times are in milliseconds."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import NamedTuple

SHORTEST_GAP = 0.01


class Times(NamedTuple):
    response: float
    turnaround: float
    wait: float


class Stretch(NamedTuple):
    job: int
    start: float
    end: float


@dataclass
class Outcome:
    policy: str
    jobs: list[str] = field(default_factory=list)  # as they could be typed
    arrivals: list[float] = field(default_factory=list)
    times: list[Times] = field(default_factory=list)
    average: Times = Times(0, 0, 0)
    ps: list[list[Stretch]] = field(default_factory=list)  # what each P ran, in order
    io: list[Stretch] = field(default_factory=list)

    def finish(self, job: int) -> float:
        return self.arrivals[job] + self.times[job].turnaround

    def end(self) -> float:
        return max(map(self.finish, range(len(self.jobs))))

    def switches(self) -> int:
        """How often a P went from one job to another."""
        return sum(before.job != after.job
                   for ran in self.ps for before, after in zip(ran, ran[1:]))

    def figures(self) -> list[float]:
        """In the order of COLUMNS. Less is better in each."""
        return [*self.average, max(times.wait for times in self.times), self.end(), self.switches()]


COLUMNS = ["response", "turnaround", "wait", "longest wait", "all done", "switches"]
COLUMNS_NOTE = "Times are in ms. Response, turnaround and wait are averages over the jobs."


def extend(stretches: list[Stretch], new: Stretch) -> None:
    """A job that is picked again at once has one stretch."""
    if stretches and stretches[-1].job == new.job and new.start - stretches[-1].end < SHORTEST_GAP:
        new = new._replace(start=stretches.pop().start)
    stretches.append(new)


def read_outcome(policy: str, output: str) -> Outcome:
    outcome = Outcome(policy)
    for kind, *words in map(str.split, filter(str.strip, output.splitlines())):
        if kind == "jobs":
            outcome.jobs = words
        elif kind == "ps":
            outcome.ps = [[] for _ in range(int(words[0]))]
        elif kind == "arrived":
            outcome.arrivals.append(float(words[2]))
        elif kind in ("ran", "io"):
            stretches = outcome.io if kind == "io" else outcome.ps[int(words[6].removeprefix("P"))]
            extend(stretches, Stretch(int(words[0]), float(words[2]), float(words[4])))
        elif kind == "job":
            outcome.times.append(Times(*map(float, words[2::2])))
        elif kind == "average":
            outcome.average = Times(*map(float, words[1::2]))
    return outcome


def table(outcomes: list[Outcome]) -> list[list[str]]:
    """The figures as they are shown. A tenth of a ms hides what the switches cost."""
    places = 1 if max(outcome.end() for outcome in outcomes) >= 10 else 2
    return [[*(f"{time:.{places}f}" for time in times), str(switches)]
            for *times, switches in map(Outcome.figures, outcomes)]


def round_step(span: float, most_steps: int) -> float:
    """The least of ... 0.5, 1, 2, 2.5, 5, 10 ... that covers `span` in so many steps."""
    least = span / most_steps * 0.999  # a few microseconds over do not call for the next
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * factor for factor in (1, 2, 2.5, 5, 10) if power * factor >= least)
