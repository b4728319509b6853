"""The scheduling policies. APP=jobs gives the figures, and tests/guest/policies.c has the rest."""

import re

import pytest

from cases import GUEST, check_cases, run_case
from job_model import Job, random_jobs, random_jobs_with_io, simulate

EXACT = ["fifo", "sjf", "stcf", "rr", "mlfq", "priority"]
POLICIES = [*EXACT, "cfs", "stride", "lottery"]
NOT_PREEMPTIVE = ["fifo", "sjf"]
COLUMNS = ["response", "turnaround", "wait"]
FIGURES = r" response (\d+\.\d\d) turnaround (\d+\.\d\d) wait (\d+\.\d\d)"


def run_jobs(run, options, jobs, cpus=1):
    """Returns each column's figures, and under "mean COLUMN" their average."""
    result = run("jobs", icount=True, cpus=cpus, args=f"{options} -- {jobs}")
    assert result.status == 0
    *lines, last = result.stdout.splitlines()
    rows = [re.fullmatch(f"job {number}{FIGURES}", line) for number, line in enumerate(lines)]
    means = re.fullmatch(f"average{FIGURES}", last)
    return {**{name: [float(row[i]) for row in rows] for i, name in enumerate(COLUMNS, 1)},
            **{f"mean {name}": float(means[i]) for i, name in enumerate(COLUMNS, 1)}}


@pytest.mark.parametrize("options, jobs, expected", [
    ("policy=fifo", "10 10 10", {"mean turnaround": 20}),
    ("policy=fifo", "100 10 10", {"mean turnaround": 110}),
    ("policy=fifo", "1 4 7", {"mean response": 2, "mean turnaround": 6, "mean wait": 2}),
    ("policy=sjf", "100 10 10", {"mean turnaround": 50}),
    ("policy=sjf", "100 10@10 10@10", {"mean turnaround": 103.33}),
    ("policy=stcf", "100 10@10 10@10", {"mean turnaround": 50, "mean response": 3.33}),
    ("policy=rr slice=1ms", "5 5 5", {"mean response": 1, "mean turnaround": 14}),
    ("policy=rr slice=1ms", "100 200 300", {"turnaround": [298, 499, 600]}),
    ("policy=mlfq", "180 20@100", {"turnaround": [200, 20]}),
])
def test_experiment_7_gives_the_textbook_table(run, options, jobs, expected):
    figures = run_jobs(run, options, jobs)
    for name, value in expected.items():
        assert figures[name] == pytest.approx(value, abs=0.2)


def check_against_model(run, policy, jobs, slice_):
    figures = run_jobs(run, f"policy={policy} slice={slice_}us", " ".join(map(str, jobs)))
    for name, times in zip(COLUMNS, zip(*simulate(policy, jobs, slice_))):
        assert figures[name] == pytest.approx([time / 1000 for time in times], abs=0.1)


@pytest.mark.parametrize("seed, count", [(1, 12), (2, 64)])
@pytest.mark.parametrize("policy", EXACT)
def test_jobs_agree_with_the_model(run, policy, seed, count):
    check_against_model(run, policy, *random_jobs(seed * 100 + EXACT.index(policy), count))


@pytest.mark.parametrize("policy", EXACT)
def test_jobs_with_io_agree_with_the_model(run, policy):
    check_against_model(run, policy, *random_jobs_with_io(EXACT.index(policy), 6, policy))


def test_policy_sees_all_of_a_thousand_jobs_before_it_chooses(run):
    check_against_model(run, "sjf", [Job(140 - 20 * (i // 250)) for i in range(1000)], 10000)


def test_mlfq_takes_no_woken_turn_for_a_slice(run):
    """Job 0 wakes at level 1. Dropped again for its 100 µs, it would take turns with job 1."""
    figures = run_jobs(run, "policy=mlfq slice=1ms", "1/3/0.9 9")
    assert figures["turnaround"][0] == pytest.approx(4.9, abs=0.05)


def test_drawn_jobs_are_printed_as_they_could_be_typed(run):
    def output(jobs):
        return run("jobs", icount=True, args=f"policy=fifo -- {jobs}").stdout.split("\n", 1)

    drawn, figures = output("Random = 2, IO, seed=4")
    assert drawn == "jobs 10/5/10 20:5"
    again = "\n".join(output(drawn.removeprefix("jobs ")))
    assert [round(float(time)) for time in re.findall(r"[\d.]+", again)] == [
        round(float(time)) for time in re.findall(r"[\d.]+", figures)]


def test_jobs_as_people_type_them(run):
    figures = run_jobs(run, "POLICY=SJF", "2ms, 1.02:+3,1.01@0MS   .5@10.:-20 , "
                       "300\u00a0us @ 0.011s : 1;1 / 2 / 0.5 X 2@12")
    assert figures["turnaround"] == pytest.approx([4.03, 2.03, 1.01, 0.5, 0.3, 6], abs=0.02)


def test_jobs_share_a_queue_on_two_harts(run):
    figures = run_jobs(run, "policy=fifo", "20 20 20 20", cpus=2)
    assert figures["turnaround"] == pytest.approx([20, 20, 40, 40], abs=0.2)


@pytest.mark.parametrize("args, words", [
    ("-- 5 ten", 'bad job "ten": RUN'), ("-- 5@-1", 'bad job "5@-1": ARRIVAL'),
    ("-- 5:20", 'bad job "5:20": NICE'), ("-- 5:1@2", 'bad job "5:1@2": a job is'),
    ("-- " + "1 " * 1001, "at most 1000 jobs"), ("", "no jobs"),
    ("-- 5/2", 'bad job "5/2": a job computes again'), ("-- 5/1/1x1000", "at most 999 times"),
    ("-- random=0", "from 1 to 1000 jobs"), ("-- 5 seed=3", "go with random=N"),
    ("-- 5 policy=rr", "boot options go before the --"),
    ("policy=edf -- 5", "policy=edf: it takes one of go, cfs, fifo"),
    ("policy=rr slice=10 -- 5", "slice=10: it takes a duration with its unit"),
], ids=lambda text: text[:20])
def test_bad_input_is_refused_by_name(run, args, words):
    result = run("jobs", args=args)
    assert words in result.stdout and result.status != 0


def check_counted(run, options, names, cpus=1):
    check_cases(run, "policies", names, options=f"slice=200us {options}", icount=True, cpus=cpus)


BY_WEIGHT = ["shares_follow_weights", "sleepers_and_newcomers_have_saved_nothing_up"]
OWN_PROMISES = {
    "cfs": BY_WEIGHT, "stride": BY_WEIGHT, "lottery": ["odds_follow_weights"],
    "priority": ["waiting_g_ages_a_step_in_ten_slices"], "rr": ["stats_add_up"],
    "mlfq": ["all_are_lifted_every_100_slices"], "stcf": ["g_that_outruns_its_burst_takes_turns"],
}


@pytest.mark.parametrize("policy", POLICIES)
def test_experiment_7_policy_keeps_its_promises(run, policy):
    prompt = [] if policy in NOT_PREEMPTIVE else ["timers_are_prompt_beside_spinners"]
    check_counted(run, f"policy={policy}",
                  [*OWN_PROMISES.get(policy, []), *prompt, "no_hog_starves_a_worker",
                   "many_gs_cost_little_more_than_few"])


@pytest.mark.parametrize("policy", ["cfs", "stride"])
def test_shares_hold_across_ps(run, policy):
    check_counted(run, f"policy={policy}", ["ps_are_balanced"], cpus=2)


def test_stats_under_the_go_policy(run):
    check_counted(run, "accounting=1", ["stats_add_up"])
    check_counted(run, "", ["stats_need_accounting"])


def test_own_policy(run):
    check_counted(run, "policy=youngest", ["own_policy_chooses"])
    result = run_case(run, "policies", "", "policy=keyless")
    assert "the policy keyless has no key function" in result.stdout and result.status != 0


def test_ordinary_names_stay_free(run, tmp_path):
    names = ["task", "policy", "task_queue", "nice_weight", "task_queue_next", "gc_alloc",
             "gc_collect", "gc_stats", "mark_range", "policy_whole_slice", "account_switch"]
    (tmp_path / "names.c").write_text("\n".join([
        "#include <hartgo.h>", *(f"struct {name} {{ int n; }} {name} = {{1}};" for name in names),
        f"int main(void) {{ return {' + '.join(f'{name}.n' for name in names)}; }}"]))
    assert run(tmp_path / "names.c", args="policy=stride").status == len(names)


# Harts and Ps. The topics rotate, so each policy meets each topic, and each topic each machine.
MACHINES = [(1, 1), (2, 2), (4, 4), (2, 5), (4, 2)]
TOPICS = ["gs", "channels", "locks"]


def cases_that_hold(topic, policy):
    """Only the go policy has to steal, and only a preemptive one can interrupt a loop."""
    left_out = ["gs_spread_over_every_hart",
                *(["call_free_loops_starve_nobody"] if policy in NOT_PREEMPTIVE else [])]
    names = re.findall(r"^CASE\((\w+)\)", (GUEST / f"{topic}.c").read_text(), re.MULTILINE)
    return [name for name in names if name not in left_out]


@pytest.mark.parametrize("cpus, ps", MACHINES)
@pytest.mark.parametrize("policy", POLICIES)
def test_semantics(run, policy, cpus, ps):
    topic = TOPICS[(POLICIES.index(policy) + MACHINES.index((cpus, ps))) % len(TOPICS)]
    check_cases(run, topic, cases_that_hold(topic, policy), cpus=cpus,
                options=f"policy={policy} gomaxprocs={ps} slice=1ms")
