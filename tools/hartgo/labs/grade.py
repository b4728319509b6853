"""`make grade`, for one submission or for a class."""

from __future__ import annotations

import hashlib
import os
import shlex
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ..build import Program, write_image
from ..host import BUILD, JOBS, Failure, say, scratch_folder
from ..kernel import build_kernel
from ..qemu import check_emulated, check_image_fits
from ..settings import DEFAULT_BOARD, expand_path, parse_folder, parse_value, read_settings
from .lab import Lab, chosen_lab, chosen_private_tests, chosen_submission, shown, variable
from .program import Test, compile_suite, link_tests, tool_messages
from .scores import Scores, TestScore, printable, report, shortened, write_json, write_table
from .submission import Refusal, read_submission
from .tree import enter_clean_tree
from .verdict import Verdict, run_test

DEFAULT_SECONDS = 10
HEEDED = ["BOARD", "TIMEOUT", "NEWLIB_SRC", "LWIP_SRC"]  # no other variable may change a score


class Grader:
    """Builds the kernel and the tests once, for any number of submissions."""

    def __init__(self, lab: Lab, tree: str) -> None:
        self.lab, self.tree = lab, tree
        self.variables = {name: variable(name) for name in HEEDED}
        self.settings = read_settings(self.variables)
        check_emulated(self.settings)
        private = chosen_private_tests(lab)
        self.kernel = build_kernel(self.settings)
        self.suite = compile_suite(self.kernel, lab, private, scratch_folder())

    def grade(self, place: Path) -> Scores:
        scores = Scores(self.lab.name, self.settings.board.name, self.tree, shown(place))
        with tempfile.TemporaryDirectory(prefix="hartgo-") as folder:
            try:
                verdicts = self.run_tests(self.build(place, Path(folder), scores))
            except Refusal as refusal:
                scores.status, scores.reason = refusal.kind, str(refusal)
                scores.compiler_output = shortened(refusal.output)
                verdicts = [Verdict("not run")] * len(self.suite.tests)
        scores.tests = [self.score(test, verdict, place)
                        for test, verdict in zip(self.suite.tests, verdicts)]
        scores.score = sum(test.score for test in scores.tests)
        scores.max_score = sum(test.max_score for test in scores.tests)
        return scores

    def build(self, place: Path, folder: Path, scores: Scores) -> Path:
        """Returns the Image, and notes in `scores` what went into it."""
        if place.is_symlink():
            raise Refusal("bad submission", f"{place.name} is a symbolic link")
        submission = read_submission(self.lab, place)
        scores.file, scores.sha256 = (shown(submission.file),
                                      hashlib.sha256(submission.text).hexdigest())
        scores.ignored, scores.notes = submission.ignored, submission.notes
        with tool_messages() as warnings:
            program = Program(link_tests(self.kernel, self.lab, submission, self.suite, folder),
                              folder / "Image")
            write_image(self.kernel.toolchain, program, b"")
            check_image_fits(program.image, self.settings.memory_mib)
        scores.compiler_output = shortened("\n".join(warnings))
        return program.image

    def run_tests(self, image: Path) -> list[Verdict]:
        seconds = self.settings.timeout or DEFAULT_SECONDS
        with ThreadPoolExecutor(JOBS) as pool:
            return list(pool.map(lambda test: run_test(test, image, self.variables, seconds),
                                 self.suite.tests))

    def score(self, test: Test, verdict: Verdict, place: Path) -> TestScore:
        board = self.settings.board.name
        variables = {"LAB": self.lab.name, "TEST": test.name, "SUBMISSION": shown(place),
                     "PRIVATE": variable("PRIVATE") if test.is_private else "",
                     "BOARD": board if board != DEFAULT_BOARD else "",
                     "TIMEOUT": str(DEFAULT_SECONDS) if verdict.status == "hang" else ""}
        words = [f"{name}={shlex.quote(value)}" for name, value in variables.items() if value]
        return TestScore(test.name, test.rule, test.is_private, verdict.status,
                         test.points if verdict.status == "passed" else 0, test.points,
                         verdict.reason, shortened(verdict.output), f"make run {' '.join(words)}")


def grade_one(grader: Grader, place: Path, out: Path) -> int:
    scores = grader.grade(place)
    print(report(scores, shows_private=True), end="", flush=True)
    write_json(scores, out)
    say(f"wrote {shown(out)}")
    return int(scores.score < scores.max_score)


def students_in(folder: Path) -> list[Path]:
    entries = sorted(entry for entry in folder.glob("[!.]*") if entry.name != "__MACOSX")
    if not entries:
        raise Failure(f"{shown(folder)} is empty, and should have a folder for each student")
    return entries


def grade_class(grader: Grader, students: list[Path], out: Path) -> int:
    results = {}
    for place in students:
        scores = results[place.name] = grader.grade(place)
        write_json(scores, out / f"{place.name}.json")
        (out / f"{place.name}.txt").write_text(report(scores, shows_private=False), "utf-8")
        problem = f"  {scores.status}: {scores.reason}" if scores.reason else ""
        print(printable(f"{scores.score:3}/{scores.max_score}  {place.name}{problem}"), flush=True)
    write_table(results, out / "scores.csv")
    say(f"wrote scores.csv, and a .json and a .txt for each student, in {shown(out)}")
    return 0


def grade() -> int:
    lab = chosen_lab()
    out = expand_path(variable("OUT") or f"{BUILD}/grades/")
    if variable("CLASS") and variable("SUBMISSION"):
        raise Failure("give SUBMISSION for one student or CLASS for all, and not both")
    if variable("CLASS"):
        folder = parse_value("CLASS", variable("CLASS"), parse_folder)
        out = out if variable("OUT") else out / lab.name
        if out.is_relative_to(folder):
            raise Failure("OUT lies inside CLASS, where it would be taken for a student's work")
        students = students_in(folder)
        out.mkdir(parents=True, exist_ok=True)
        os.environ["OUT"] = str(out)
        return grade_class(Grader(lab, enter_clean_tree()), students, out)

    place = chosen_submission(lab)
    if out.is_dir() or not variable("OUT") or variable("OUT").endswith("/"):
        out /= f"{lab.name}.json"
    out.parent.mkdir(parents=True, exist_ok=True)
    os.environ.update(SUBMISSION=str(place), OUT=str(out))  # their defaults are in this tree
    return grade_one(Grader(lab, enter_clean_tree()), place, out)
