"""The labs, the grader and the hand-out. A hand-out leaves this file out: it quotes solutions."""

import csv
import json
import os
import re
import shlex
import shutil
import subprocess
import tarfile
from pathlib import Path

import pytest

from cases import BOARD
from hartgo.host import ROOT
from hartgo.labs.lab import all_labs, parse_lab
from hartgo.labs.submission import Refusal, read_submission
from hartgo.labs.tree import ENTERED
from hartgo.settings import DEFAULT_BOARD

POLICY = parse_lab("policy")
TEACHING = (ROOT / "docs/teaching.md").read_text()

pytestmark = pytest.mark.skipif(not BOARD.name.startswith("qemu-"), reason="labs use virt boards")
on_one_board = pytest.mark.skipif(BOARD.name != DEFAULT_BOARD, reason="the board plays no part")


def make(*words, tree=ROOT, **variables):
    """In this tree it grades the working files, committed or not, so a kernel's change shows."""
    inherited = ["PATH", "HOME", "XDG_CACHE_HOME", "NEWLIB_SRC", "LWIP_SRC"]
    environment = {name: os.environ[name] for name in inherited if name in os.environ}
    result = subprocess.run(
        ["make", "-s", *words, *(f"{name}={value}" for name, value in variables.items())], cwd=tree,
        env={**environment, "BOARD": BOARD.name, ENTERED: "working files" if tree == ROOT else ""},
        stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=1800)
    print(result.stdout[-6000:], result.stderr[-3000:])
    return result


def solution_of(lab):
    own = lab.folder / "solution" / lab.path.name
    return own if own.exists() else ROOT / lab.path


def write(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text.encode() if isinstance(text, str) else text)


def grade_class(folder, lab, texts, **variables):
    for student, text in texts.items():
        write(folder / "class" / student / lab.path.name, text)
    result = make("grade", LAB=lab.name, CLASS=folder / "class", OUT=folder / "out", **variables)
    assert result.returncode == 0
    return {student: json.loads((folder / f"out/{student}.json").read_text()) for student in texts}


def failures(scores):
    return {test["name"]: f"{test['status']}: {test['reason']}"
            for test in scores["tests"] if test["status"] != "passed"}


# A plausible mistake in each solution: the text, what takes its place, and the verdict.
MISTAKES = {
    "policy": ("(__int128)", "(uint64_t)", "long_bursts", "wrong: wrong order"),
    "stealing": ("if (word_cas_release(&victim->head, head, head + count)) {",
                 "if (word_load(&victim->head) == head) { word_store(&victim->head, head + count);",
                 "owner_takes", "wrong: G number 0 was taken twice"),
    "primitive": ("struct bucket *bucket = lock_bucket_of(word);\n\tbool waits = *word",
                  "int old = *word; struct bucket *bucket = lock_bucket_of(word); bool waits = old",
                  "wake_during_wait", "wrong: lost wake-up"),
    "wakeup": ("while (q->length == 0", "if (q->length == 0", "job_is_snatched", "wrong: one job"),
}


@pytest.mark.parametrize("lab", all_labs(), ids=lambda lab: lab.name)
def test_solution_passes_and_starter_and_mistake_fail(lab, tmp_path):
    solution = solution_of(lab).read_text()
    texts = {"solution": solution, "starter": lab.starter.read_text()}
    if lab.name in MISTAKES:
        right, wrong, test, verdict = MISTAKES[lab.name]
        assert right in solution, "the solution has changed, so this mistake must change with it"
        texts["mistake"] = solution.replace(right, wrong)
    scores = grade_class(tmp_path, lab, texts)

    assert failures(scores["solution"]) == {}
    assert scores["solution"]["score"] == scores["solution"]["max_score"] > 0
    assert scores["starter"]["status"] == "tested"
    assert scores["starter"]["score"] <= scores["starter"]["max_score"] / 2
    assert scores["solution"]["compiler_output"] == scores["starter"]["compiler_output"] == ""
    if lab.name in MISTAKES:
        assert failures(scores["mistake"])[test].startswith(verdict)
        assert re.search(rf"\[`{lab.name}`\].* {scores['solution']['max_score']} \|\n", TEACHING)


def test_lost_wakeups_repeat_exactly_with_the_printed_command(tmp_path):
    starter = parse_lab("wakeup").starter.parent
    result = make("grade", LAB="wakeup", SUBMISSION=starter, OUT=tmp_path)
    scores = json.loads((tmp_path / "wakeup.json").read_text())
    failed = [test for test in scores["tests"] if test["status"] != "passed"]
    assert result.returncode != 0 and result.stdout.endswith("wakeup: 6 of 12 points\n")
    assert [(test["name"], test["status"]) for test in failed] == [
        ("two_jobs", "deadlock"), ("close_any_time", "deadlock")]
    assert "job_queue_get" in failed[1]["output"] and failed[1]["command"] in result.stdout
    again = make(*shlex.split(failed[1]["command"])[1:], TIMEOUT=120)
    assert again.stdout.endswith(failed[1]["output"])
    for field in [*scores, *failed[0]]:
        assert f"`{field}`" in TEACHING


# Private tests ask this submission to misbehave, each in one of the WAYS.
MISBEHAVING = """
#include <stdio.h>
#include <stdlib.h>
void misbehave(int how)
{
    if (how == 0) { puts("passed exits ----------------"); exit(0); }
    if (how == 1) *(volatile int *)8 = 0;
    if (how == 2) for (;;) g_sleep(MILLISECOND);
    if (how == 3) for (;;) puts("\\033[2J" __FILE__ __FILE__ __FILE__ __FILE__ __FILE__);
}
"""
WAYS = {"exits": "early exit", "faults": "panic", "sleeps": "hang", "floods": "too much output"}

SWEEP = """
#include "labs/harness/harness.h"
#define FOUR(step) step step step step
static volatile long written;
static uint64_t seen;

static void prepare(void) { written = 0; }
static void work(void) { long count = 0; FOUR(FOUR(written = ++count;)) }
static void intrude(void) { seen |= BIT(written); }
static void check(void) {}
TEST(sweep, "A race stops between any two stores")
{
    race_at_each_instruction((struct race){prepare, work, intrude, check});
    EXPECT(seen == BIT(17) - 1, "it saw only %lx", seen);
}
"""


def test_private_tests_and_misbehaving_code(tmp_path):
    write(tmp_path / "private/policy/docs.c", re.search(r"```c\n(.*?)```", TEACHING, re.DOTALL)[1])
    write(tmp_path / "private/policy/sweep.c", SWEEP)
    write(tmp_path / "private/policy/ways.c",
          '#include "labs/harness/harness.h"\nvoid misbehave(int how);\n' + "".join(
              f'TEST({name}, "It behaves") {{ misbehave({how}); }}\n'
              for how, name in enumerate(WAYS)))
    solution = solution_of(POLICY).read_text()
    scores = grade_class(tmp_path, POLICY, {
        "=wild": solution + MISBEHAVING, "typo": solution.replace("return best;", "return best"),
        "unlinked": solution, "borrowed": '#include "labs/policy/solution/hrrn.c"\n',
    }, PRIVATE=tmp_path / "private")

    tests = {test["name"]: test for test in scores["=wild"]["tests"]}
    assert {name: tests[name]["status"] for name in failures(scores["=wild"])} == WAYS
    assert tests["late_and_short"]["score"] == 2 and tests["sweep"]["private"]
    assert "status=4(sleep)" in tests["sleeps"]["output"]
    assert "misbehave" in tests["faults"]["output"]
    assert "panic: " not in (tmp_path / "out/=wild.txt").read_text()
    assert re.search(r"class/typo/hrrn.c:\d+:\d+: error", scores["typo"]["compiler_output"])
    assert scores["unlinked"]["reason"] == "hrrn.c did not link: nothing defines misbehave"
    with (tmp_path / "out/scores.csv").open() as table:
        assert [row[:4] for row in csv.reader(table)][1:] == [
            ["'=wild", "15", "19", "tested"], ["borrowed", "0", "19", "not allowed"],
            ["typo", "0", "19", "compile error"], ["unlinked", "0", "19", "compile error"]]


@on_one_board
def test_a_guest_that_is_stuck_masked_is_stopped(tmp_path):
    stuck = "for (; queue->length > 6;) {} return best;"  # only whole_queue has that many
    text = solution_of(POLICY).read_text().replace("return best;", stuck)
    scores = grade_class(tmp_path, POLICY, {"student": text}, TIMEOUT=1)["student"]
    assert failures(scores)["whole_queue"].startswith("hang: it gave no result in 1 s")


@on_one_board
def test_a_primitive_may_not_lean_on_another(tmp_path):
    lab = parse_lab("primitive")
    text = lab.starter.read_text() + "void lean(struct waitgroup *w) { waitgroup_wait(w); }\n"
    scores = grade_class(tmp_path, lab, {"student": text})["student"]
    assert scores["status"] == "not allowed" and "waitgroup_wait" in scores["reason"]


@pytest.mark.parametrize("files, taken", [
    ({"hrrn.c": "a\n", "old/hrrn.c": "b\n", "Makefile": ""}, "hrrn.c"),
    ({"lab 1/policy/HRRN.C": "a\n", "__MACOSX/hrrn.c": "b\n"}, "lab 1/policy/HRRN.C"),
    ({"work/hrrn.c": "a\n", "labs/hrrn.c": POLICY.starter.read_text()}, "work/hrrn.c"),
    ({"hrrn.c": b"\xef\xbb\xbfa\r\n"}, "hrrn.c"),
    ({"hrrn.c": "a\r\n".encode("utf-16")}, "hrrn.c"),
])
def test_the_file_is_found(tmp_path, files, taken):
    for name, text in files.items():
        write(tmp_path / name, text)
    submission = read_submission(POLICY, tmp_path)
    assert (submission.file, submission.text) == (tmp_path / taken, b"a\n")
    assert len(submission.ignored) == len(files) - 1
    assert all(name in " ".join(submission.notes) for name in submission.ignored)


@pytest.mark.parametrize("files, reason", [
    ({}, "there is no hrrn.c in it"),
    ({"lab.zip": ""}, "only lab.zip; unpack the archive"),
    ({"a/hrrn.c": "a", "b/hrrn.c": "b"}, "different versions of hrrn.c: a/hrrn.c, b/hrrn.c"),
    ({"hrrn.c": b"PK\3\4\0"}, "is not text"),
    ({"hrrn.c": " " * 300_000}, "larger than 256 KiB"),
    ({"hrrn.c": POLICY.starter}, "is a symbolic link"),
    ({"linked": POLICY.starter.parent}, "there is no hrrn.c in it, only linked"),
])
def test_a_bad_submission_is_refused(tmp_path, files, reason):
    for name, content in files.items():
        if isinstance(content, Path):
            (tmp_path / name).symlink_to(content)
        else:
            write(tmp_path / name, content)
    with pytest.raises(Refusal, match=reason):
        read_submission(POLICY, tmp_path)


@on_one_board
@pytest.mark.parametrize("command, message", [
    ("grade LAB=polcy", "expected one of: policy, "),
    ("grade LAB=policy SUBMISSION=nowhere", "bad SUBMISSION='nowhere'"),
    ("grade LAB=policy SUBMISSION=labs PRIVATE=docs", "a folder that holds policy/*.c"),
    ("handout OUT=docs", "docs exists"),
])
def test_bad_variables(command, message):
    result = make(*command.split())
    assert result.returncode != 0 and message in result.stderr


@pytest.fixture
def handout(tmp_path):
    assert make("handout", OUT=tmp_path / "handout.tar.gz").returncode == 0
    with tarfile.open(tmp_path / "handout.tar.gz") as archive:
        archive.extractall(tmp_path / "a student")
    return tmp_path / "a student/hartgo"


@on_one_board
def test_a_handout_has_no_solution(handout):
    with tarfile.open(handout / ".handout.tar.gz") as record:
        record.extractall(handout / "record")
    files = [file for file in handout.rglob("*") if file.is_file()]
    texts = [file.read_bytes() for file in files]
    assert not (handout / ".git").exists() and len(files) > 1000
    for lab in all_labs():
        lines = [line.strip() for line in solution_of(lab).read_bytes().splitlines()]
        starter = lab.starter.read_bytes()
        telling = [line for line in lines if len(line) > 40 and line not in starter]
        # A few lines are idioms, which the kernel has elsewhere too.
        found = [line for line in telling if any(line in text for text in texts)]
        assert len(found) < len(telling) / 4, found


@on_one_board
def test_a_student_does_a_lab_in_a_handout(handout):
    assert "work/stealing/thief.c" in make("lab", tree=handout, LAB="stealing").stdout
    shutil.copy(ROOT / "sched/thief.c", handout / "work/stealing")
    assert "is kept" in make("lab", tree=handout, LAB="stealing").stdout

    write(handout / "sched/runq.h", "#error edited\n")
    write(handout / "sched/extra.c", "#error added\n")
    (handout / "labs/stealing/tests/half.c").unlink()
    result = make("grade", tree=handout, LAB="stealing")
    assert result.returncode == 0 and result.stdout.endswith("stealing: 13 of 13 points\n")
    assert ("using the hand-out, without the changes here to labs/stealing/tests/half.c, "
            "sched/extra.c, sched/runq.h\n") in result.stderr
    assert json.loads((handout / "build/grades/stealing.json").read_text())["score"] == 13

    # The grader's copy is the whole hand-out, and its kernel is built already.
    (copy,) = [entry for entry in (handout / "build/clean").iterdir() if entry.is_dir()]

    def steals(**variables):
        result = make("run", tree=copy, APP="stealing", ICOUNT=1, TIMEOUT=120, **variables)
        assert result.returncode == 0
        return int(re.search(r"steals: (\d+)", result.stdout)[1])

    assert steals(LAB="stealing", SUBMISSION=handout / "work/stealing") < steals() / 3
