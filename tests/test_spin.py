"""Spin finds no fault in the models of tests/models, and finds one without any key step."""

import re
import shutil
from pathlib import Path

import pytest

from cases import BOARD
from hartgo.host import ROOT, execute
from hartgo.settings import DEFAULT_BOARD

pytestmark = pytest.mark.skipif(BOARD.name != DEFAULT_BOARD, reason="the models have no board")

MODELS = Path(__file__).resolve().parent / "models"
NAMES = ["ring", "idle", "park", "select"]


def steps_of(name):
    return sorted(set(re.findall(r"HAS\((\w+)\)", (MODELS / f"{name}.pml").read_text())))


def verify(name, folder, *flags):
    """Returns the verifier's report. Spin cannot take a path with a space, so it gets copies."""
    shutil.copytree(MODELS, folder, dirs_exist_ok=True)
    execute("spin", *flags, "-a", f"{name}.pml", cwd=folder)
    execute("gcc", "-DSAFETY", "-o", "pan", "pan.c", cwd=folder)
    return execute(folder / "pan", "-w18", cwd=folder)


@pytest.mark.parametrize("name", NAMES)
def test_the_model_holds(name, tmp_path):
    report = verify(name, tmp_path)
    assert "errors: 0" in report and not re.search("too small|not completed", report), report


@pytest.mark.parametrize("name, step", [(name, step) for name in NAMES for step in steps_of(name)])
def test_the_model_fails_without(name, step, tmp_path):
    assert "pan:1: assertion violated" in verify(name, tmp_path, f"-DWITHOUT={step}")


def test_the_models_name_functions_that_exist():
    code = "".join(path.read_text() for folder in ("sched", "kernel")
                   for path in (ROOT / folder).glob("*.[ch]"))
    for name in NAMES:
        functions = re.findall(r"/\* in (\w+):", (MODELS / f"{name}.pml").read_text())
        assert functions and [one for one in functions if f" {one}(" not in code] == []
