"""What a student does before grading: starting a lab, and running with their own file."""

from __future__ import annotations

import os
import shlex
import shutil
from pathlib import Path

from ..build import build
from ..host import BUILD, Failure, say, scratch_folder
from ..kernel import build_kernel
from ..settings import parse_value, read_settings
from .lab import (WORK, Lab, all_labs, chosen_lab, chosen_private_tests, chosen_submission, shown,
                  variable)
from .program import Suite, Test, compile_submission, compile_suite, kernel_with, link_tests
from .scores import printable
from .submission import Submission, read_submission
from .verdict import PROOF_LENGTH


def start_lab() -> int:
    if not variable("LAB"):
        for lab in all_labs():
            print(f"make lab LAB={lab.name:10} {lab.subject}")
        return 0
    lab = chosen_lab()
    file = WORK / lab.name / lab.path.name
    is_new = not os.path.lexists(file)
    if is_new:
        file.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(lab.starter, file)
    print(f"Read   {shown(lab.folder / 'README.md')}\n"
          f"Edit   {shown(file)}{'' if is_new else ' (it was there already, and is kept)'}\n"
          f"Check  make grade LAB={lab.name}")
    return 0


def use_lab(keeps_program: bool) -> None:
    """For `make run LAB=...` and its like: links the program, and sets the variables to run it."""
    lab = chosen_lab()
    if variable("APP") and variable("TEST"):
        raise Failure("give TEST or APP with LAB, and not both")
    submission = read_submission(lab, chosen_submission(lab))
    for note in submission.notes:
        say(printable(note))
    elf = link_app(lab, submission) if variable("APP") else link_test(lab, submission)
    if keeps_program:
        (BUILD / "labs").mkdir(exist_ok=True)
        elf = shutil.copy(elf, BUILD / "labs" / f"{lab.name}.elf")
    os.environ["APP"] = str(elf)


def link_app(lab: Lab, submission: Submission) -> Path:
    settings, folder = read_settings(), scratch_folder()
    if settings.is_linked:
        raise Failure(f"{settings.app.name} has a kernel already; with LAB, APP names sources")
    kernel = build_kernel(settings)
    compiled = compile_submission(kernel, lab, submission, [], folder)
    os.environ["APP_CFLAGS"] = f"{variable('APP_CFLAGS')} -iquote {shlex.quote(str(lab.folder))}"
    return build(read_settings(), kernel_with(kernel, lab, [compiled], folder)).elf


def link_test(lab: Lab, submission: Submission) -> Path:
    """It boots as it does under the grader, so the run is the same. ARGS adds boot options."""
    if "--" in variable("ARGS").split():
        raise Failure("a test takes no arguments, so ARGS may hold only boot options")
    private, folder = chosen_private_tests(lab), scratch_folder()
    kernel = build_kernel(read_settings())
    suite = compile_suite(kernel, lab, private, folder)
    test = parse_value("TEST", variable("TEST"), lambda name: parse_test(suite, name))
    os.environ.update(test.variables("-" * PROOF_LENGTH, variable("ARGS")))
    return link_tests(kernel, lab, submission, suite, folder)


def parse_test(suite: Suite, name: str) -> Test:
    tests = {test.name: test for test in suite.tests}
    if name not in tests:
        raise ValueError(f"one of: {', '.join(tests)}; or give APP")
    return tests[name]
