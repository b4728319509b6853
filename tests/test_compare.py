"""`make compare`. docs/lessons/ shows more of it, and test_lessons.py checks that."""

import re
import subprocess
from xml.etree import ElementTree

import pytest

from conftest import BUILD_TIME_LIMIT, environment
from hartgo.host import ROOT
from job_model import Machine, random_jobs_with_io

OWN_POLICIES = """
#include <hartgo/policy.h>
static int64_t longest(struct task_queue *queue, struct task *task) { return -task->burst; }
static int64_t crash(struct task_queue *queue, struct task *task) { return task->parent->key; }
POLICY(ljf, .key = longest);
POLICY(broken, .key = crash);
/* POLICY(absent, .key = longest); */
"""


@pytest.fixture
def compare(tmp_path):
    def make_compare(cpus=1, args="", **variables):
        return subprocess.run(
            ["make", "-s", "compare"], cwd=ROOT, text=True, capture_output=True,
            timeout=BUILD_TIME_LIMIT,
            env={**environment("jobs", cpus=cpus, args=args, icount=True), "OUT": str(tmp_path),
                 "JOBS": "", "POLICY": "", "ONLY": "", **variables})

    return make_compare


def rows(result, name):
    """The words of its row in the table, and of its rows in the charts."""
    return [line.split() for line in re.findall(rf"^{name} +(.*)", result.stdout, re.MULTILINE)]


def bars(folder, kind):
    """Of the page's first chart: (job, start, end), from where each bar is drawn."""
    chart = ElementTree.fromstring(re.search("<svg.*?</svg>", page(folder))[0])
    ticks = {float(tick.text): float(tick.get("x")) for tick in chart.findall("*[@class='tick']")}
    scale = max(ticks) / (ticks[max(ticks)] - ticks[0])
    return sorted({(int(re.match(r"job (\d+)", bar[0].text)[1]),
                    round((float(bar.get("x")) - ticks[0]) * scale, 1),
                    round((float(bar.get("x")) + float(bar.get("width")) - ticks[0]) * scale, 1))
                   for bar in chart.findall("rect") if bar.get("class").startswith(kind)})


def page(folder):
    return (folder / "compare.html").read_text()


def test_page_shows_what_the_model_runs(compare, tmp_path):
    jobs, slice_ = random_jobs_with_io(1, 4, "fifo")
    assert compare(JOBS=" ".join(map(str, jobs)), ONLY="fifo").returncode == 0
    assert bars(tmp_path, "ran") == sorted((job, start / 1000, end / 1000) for job, start, end
                                           in Machine("fifo", jobs, slice_).run().ran)
    assert [round(end - start, 1) for _, start, end in bars(tmp_path, "io")] == [
        io / 1000 for job in jobs for io in job.later[::2]] != []
    assert not re.search(r"<script|<link|src=|url\(|//\w", page(tmp_path))


def test_two_ps(compare, tmp_path):
    result = compare(cpus=2, args="-- 6 2 3 1@5.5", ONLY="FIFO,")
    figures, *charts = rows(result, "fifo")
    assert list(map(float, figures)) == pytest.approx([.5, 3.5, .5, 2, 6.5, 2], abs=0.04)
    assert sorted(re.sub(r"(.)\1*", r"\1", row) for _, row in charts) == ["0.", "12.3"]
    assert bars(tmp_path, "ran") == [(0, 0, 6), (1, 0, 2), (2, 2, 5), (3, 5.5, 6.5)]


def test_own_policies_join_in_and_a_broken_one_is_left_out(compare, tmp_path):
    file = tmp_path / "my <policies>.c"
    file.write_text(OWN_POLICIES)
    result = compare(JOBS="5 20 10", POLICY=str(file), ONLY="sjf")
    assert rows(result, "sjf")[1] == ["0" * 5 + "2" * 10 + "1" * 20]
    assert rows(result, "ljf")[1] == ["1" * 20 + "2" * 10 + "0" * 5]
    assert re.search(r"the policy broken is left out: .*\n.*null pointer", result.stderr)
    assert result.returncode != 0 and "absent" not in result.stdout + result.stderr
    assert "my &lt;policies&gt;.c" in page(tmp_path)


@pytest.mark.parametrize("variables, words", [
    ({"JOBS": "5 ten"}, 'bad job "ten"'), ({"ONLY": "edf"}, "some of: fifo, sjf"),
    ({"POLICY": "rr"}, "ONLY= chooses"), ({"args": "policy=rr"}, "ONLY='fifo rr'"),
    ({"args": "slice=5"}, "a duration with its unit"), ({"args": "10 20"}, "jobs go in JOBS"),
    ({"args": "-- 5", "JOBS": "6"}, "give them once"),
], ids=str)
def test_bad_input_is_refused_in_one_line(compare, variables, words):
    result = compare(**variables)
    [message] = re.findall("^hartgo: .*", result.stderr, re.MULTILINE)
    assert words in message and result.returncode != 0 and not result.stdout
