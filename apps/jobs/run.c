/*
 * A job is a G that computes until the scheduler says that it has had its run time. Its I/O is a
 * sleep.
 *
 * A switch takes about a microsecond, where the textbook's takes none. That must neither add up nor
 * decide what happens first when a job's end, the end of its slice and an arrival fall together.
 * So a job notes its end a moment early, does less by what the switches before it have cost, and
 * keeps the hart for an arrival that is due at that moment.
 */
#include "job.h"

#include <hartgo/inspect.h>
#include <stdatomic.h>

#define MOMENT (4 * MICROSECOND)
#define MAX_CATCH_UP (60 * MICROSECOND)

static struct job_list *list;
static struct waitgroup all_done;
static bool is_traced;

/* These describe one P. With more, nothing is made up for. */
static atomic_int in_progress;	     /* jobs that are running or runnable */
static _Atomic int64_t booked_until; /* when the finished phases would have ended, at no cost */
static _Atomic int64_t lag;	     /* how much longer they took */
static struct job *_Atomic last_finished; /* not yet counted in `lag` */

static int64_t min(int64_t a, int64_t b)
{
	return a < b ? a : b;
}

static struct g_stats stats_of(const struct job *job)
{
	struct g_stats stats = {0};

	g_stats(job->g, &stats);
	return stats;
}

static int64_t lag_now(void)
{
	const struct job *last = atomic_exchange(&last_finished, NULL);
	struct g_stats stats;

	if (last && g_stats(last->g, &stats) == 0)
		lag += stats.run_time - last->run - last->overrun;
	return gomaxprocs(0) > 1 ? 0 : lag;
}

/* How much less a job should do. One that has not waited has not been held up either. */
static int64_t catch_up(int64_t waited)
{
	int64_t behind = lag_now() - MOMENT;

	return behind < 0 ? 0 : min(behind, min(waited + MOMENT / 4, MAX_CATCH_UP));
}

/*
 * Computes until its run time is within `margin` of `goal`, and returns what is left. Between looks
 * at that, it reads only the clock.
 */
static int64_t compute(struct job *job, int64_t goal, int64_t margin, bool catches_up)
{
	for (;;) {
		struct g_stats stats = stats_of(job);
		int64_t left = goal - stats.run_time - (catches_up ? catch_up(stats.wait_time) : 0);

		timeline_note_running(job);
		if (left <= margin)
			return left;
		for (int64_t next_look = now() + (left - MAX_CATCH_UP) / 2; now() < next_look;) {
			for (volatile int work = 0; work < 200; work++)
				;
			if (num_cpu() >
			    1) /* or an emulator would run one hart at a time, for long */
				m_nap();
			timeline_note_running(job);
		}
	}
}

/* When to leave the hart so that a job due at about `end` is queued first; 0 if none is. */
static int64_t arrival_near(int64_t end)
{
	for (int i = 0; i < list->count; i++) {
		int64_t due = atomic_load_explicit(&list->jobs[i].due, memory_order_relaxed);

		if (due > end - 2 * MOMENT && due < end + 2 * MOMENT)
			return due + MOMENT * 3 / 4;
	}
	return 0;
}

static void join_in(const struct job *job)
{
	if (in_progress++)
		return;
	if (booked_until < job->due)
		booked_until = job->due;
	last_finished = NULL;
	lag = now() - booked_until;
}

/*
 * A phase that ends with its slice uses all of it, and goes straight on to its I/O. So the job
 * computes a little too long, pinned, because a pinned G that is preempted gets the hart back.
 */
static void compute_then_do_io(struct job *job, int64_t goal, int64_t run, int64_t io)
{
	compute(job, goal + job->overrun, min(MAX_CATCH_UP / 2, run), false);
	g_pin();

	int64_t left = compute(job, goal + job->overrun, 4 * MOMENT, false);
	int64_t end = now() + left, keep_until = arrival_near(end);
	int64_t io_start = end - min(lag_now(), MAX_CATCH_UP);

	timeline_note_io(job, io_start, io_start + io);
	compute(job, goal + job->overrun + MOMENT / 2, 0, false);
	while (now() < keep_until)
		;

	int64_t overrun = stats_of(job).run_time - goal;

	lag += overrun - job->overrun;
	job->overrun = overrun;
	job->due = io_start + io;
	booked_until += run;
	in_progress--;
	g_unpin();
	g_sleep(job->due - now());
	join_in(job);
}

static void compute_to_end(struct job *job)
{
	/* Its slice ends early by what it has overrun in it. */
	int64_t margin = 4 * MOMENT + min(job->overrun, MAX_CATCH_UP / 2);
	int64_t left = compute(job, job->run + job->overrun, margin, true);

	if (is_traced)
		g_pin(); /* so that its G ends in this turn, though the slice ends first */
	job->finished = now() + (left > 0 ? left : 0);
	booked_until += job->phases[job->phase_count - 1];

	int64_t keep_until = arrival_near(job->finished);

	compute(job, job->run + job->overrun, 0, true);
	while (now() < keep_until)
		;
	lag_now();
	last_finished = job;
	in_progress--;
}

static void run_job(void *arg)
{
	struct job *job = arg;
	int64_t goal = 0;

	job->first_ran = now();
	job->g = g_id();
	join_in(job);
	for (int i = 0; i + 1 < job->phase_count; i += 2) {
		goal += job->phases[i];
		compute_then_do_io(job, goal, job->phases[i], job->phases[i + 1]);
	}
	compute_to_end(job);
	waitgroup_done(&all_done);
	/*
	 * Its times can be read only while it lives. But a trace should show the job's end as its
	 * G's, and then the cost of the last switch is not made up for.
	 */
	if (is_traced)
		lag_now();
	else
		waitgroup_wait(&all_done);
}

void run_jobs(struct job_list *jobs)
{
	list = jobs;
	is_traced = inspect_sched().tracing;
	waitgroup_add(&all_done, list->count);
	start_jobs(list, run_job);
	waitgroup_wait(&all_done);
	if (is_traced)
		g_sleep(MAX_CATCH_UP); /* for the last G to end */
}
