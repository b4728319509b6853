"""`make lab`, `make grade` and `make handout`."""

import sys

from ..host import run_main
from .grade import grade
from .handout import make_handout
from .practice import start_lab

run_main({"lab": start_lab, "grade": grade, "handout": make_handout}[sys.argv[1]])
