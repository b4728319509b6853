"""What APP=jobs should print, worked out from the rules of docs/policies.md. Times are in µs."""

from __future__ import annotations

import random
from dataclasses import dataclass
from typing import Optional

MLFQ_LEVELS = 3
SLICES_PER_STEP_OF_NICE = 10
WOKEN_TURN = 100
SLICED = ("rr", "mlfq", "priority")


@dataclass
class Job:
    run: int
    arrival: int = 0
    nice: int = 0
    later: tuple[int, ...] = ()  # further phases: I/O, then computing, and so on

    def __str__(self):
        phases = "/".join(f"{time / 1000:g}" for time in (self.run, *self.later))
        return f"{phases}@{self.arrival / 1000:g}:{self.nice}"

    @property
    def burst(self):
        return self.run + sum(self.later[1::2])


@dataclass(eq=False)
class Progress:
    job: Job
    number: int
    left: int
    phases: list[int]  # what remains of them
    due: int  # its arrival, or the end of its I/O
    slice_left: int = 0
    level: int = 0
    left_at_drop: int = 0
    waits_since: int = 0
    was_woken: bool = False
    first_ran: Optional[int] = None
    finished: int = 0


class EitherOrder(Exception):
    """The rules do not say which of two jobs is first when one's I/O ends as the other comes."""


def standing(policy, entry, slice_):
    """The lowest runs. Among equals, the one nearest the front of the line."""
    return {
        "fifo": (), "rr": (not entry.was_woken,), "mlfq": (entry.level, not entry.was_woken),
        "sjf": (entry.job.burst, entry.number), "stcf": (entry.left, entry.number),
        "priority": (entry.waits_since + entry.job.nice * SLICES_PER_STEP_OF_NICE * slice_,),
    }[policy]


def outranks(policy, one, other, slice_):
    return {
        "stcf": one.left < other.left, "rr": one.was_woken,
        "mlfq": one.level < other.level + one.was_woken,
        "priority": one.job.nice <= other.job.nice and (
            standing(policy, one, slice_) < standing(policy, other, slice_)),
    }.get(policy, False)


class Machine:
    """One P. `ran` collects (job, start, end)."""

    def __init__(self, policy, jobs, slice_):
        self.policy, self.slice = policy, slice_
        self.entries = [Progress(job, number, job.burst, [job.run, *job.later], job.arrival,
                                 left_at_drop=job.burst) for number, job in enumerate(jobs)]
        self.to_come, self.line, self.ran = list(self.entries), [], []
        self.running, self.picked_at, self.now = None, 0, 0

    def best(self):
        return min(self.line, key=lambda entry: standing(self.policy, entry, self.slice))

    def admit(self):
        coming = [entry for entry in self.to_come if entry.due == self.now]
        for entry in coming:
            entry.waits_since, entry.was_woken = self.now, entry.first_ran is not None
            if entry.was_woken and len(coming) > 1:
                raise EitherOrder
            if entry.was_woken:
                entry.slice_left = max(entry.slice_left, WOKEN_TURN)
                entry.waits_since -= (SLICES_PER_STEP_OF_NICE - 1) * self.slice
            self.to_come.remove(entry)
            self.line.append(entry)

    def is_displaced(self):
        if not self.line or not outranks(self.policy, self.best(), self.running, self.slice):
            return False
        return (self.now >= self.picked_at + WOKEN_TURN
                or not outranks(self.policy, self.running, self.best(), self.slice))

    def stop_if_due(self):
        entry = self.running
        slice_is_over = self.policy in SLICED and not entry.slice_left
        if slice_is_over and entry.left_at_drop - entry.left >= self.slice / 2:
            entry.level, entry.left_at_drop = min(entry.level + 1, MLFQ_LEVELS - 1), entry.left
        if not entry.left:
            entry.finished = self.now
        elif not entry.phases[0]:
            _, io, *entry.phases = entry.phases
            entry.due = self.now + io
            self.to_come.append(entry)
        elif slice_is_over:
            entry.waits_since = self.now
            self.line.append(entry)
        elif self.is_displaced():
            self.line.insert(0, entry)
        else:
            return
        self.ran.append((entry.number, self.picked_at, self.now))
        entry.was_woken, self.running = False, None

    def pick(self):
        self.running, self.picked_at = self.best(), self.now
        self.line.remove(self.running)
        self.running.slice_left = self.running.slice_left or self.slice
        if self.running.first_ran is None:
            self.running.first_ran = self.now

    def advance(self):
        steps = [entry.due - self.now for entry in self.to_come]
        if entry := self.running:
            steps += [entry.phases[0], self.picked_at + WOKEN_TURN - self.now,
                      entry.slice_left if self.policy in SLICED else 0]
        step = min((step for step in steps if step > 0), default=0)
        if entry:
            entry.left -= step
            entry.phases[0] -= step
            entry.slice_left -= step
        self.now += step

    def run(self):
        """The list must end before mlfq's first lift."""
        while self.to_come or self.line or self.running:
            self.admit()
            if self.running:
                self.stop_if_due()
            if not self.running and self.line:
                self.pick()
            self.advance()
        return self


def simulate(policy, jobs, slice_):
    """Returns each job's response, turnaround and wait."""
    return [(entry.first_ran - entry.job.arrival, entry.finished - entry.job.arrival,
             entry.finished - entry.job.arrival - entry.job.run - sum(entry.job.later))
            for entry in Machine(policy, jobs, slice_).run().entries]


def random_jobs(seed, count):
    """Jobs and a slice on one coarse grid, so that events often fall together, in under 100 slices.

    Their arrivals spread over a time from none to twice their work, which leaves idle gaps.
    """
    chance = random.Random(seed)
    grid = chance.choice([250, 330, 500])
    slice_in_grids = chance.choice([1, 2, 3] if count < 10 else [3, 4])
    runs = [chance.choice([1, 1, 2, 2, 3, 4, 6] if count < 20 else [1, 1, 2, 4])
            for _ in range(count)]
    spread = min(int(sum(runs) * chance.choice([0, 0.5, 1, 1, 2])),
                 max(90 * slice_in_grids - sum(runs), 0))
    jobs = [Job(run * grid, chance.randint(0, spread) * grid, chance.choice([-1, 0, 0, 1, 5]))
            for run in runs]
    return jobs, slice_in_grids * grid


def random_jobs_with_io(seed, count, policy):
    """As random_jobs, but drawn again until the rules settle every order."""
    chance, grid = random.Random(seed), 500
    while True:
        slice_ = grid * chance.choice([2, 3, 4])
        jobs = [Job(grid * chance.randint(1, 4), grid * chance.randint(0, 4 * count),
                    chance.choice([-1, 0, 0, 1]),
                    tuple(grid * chance.randint(1, 4) for _ in range(chance.choice([0, 2, 4, 6]))))
                for _ in range(count)]
        try:
            simulate(policy, jobs, slice_)
            return jobs, slice_
        except EitherOrder:
            continue
