/*
 * Arrivals. Each job's G is made beforehand, and a timer makes it runnable.
 *
 * One interrupt fires only so many timers, and a policy must not choose before it has seen all the
 * jobs that arrive together. So a crowd comes in batches, a little early, while a doorkeeper holds
 * the world still.
 */
#include "job.h"

#include <stdio.h>

#define LEAD_TIME (2 * MILLISECOND) /* to make all Gs before the first may run */
#define LEAD_TIME_A_JOB (20 * MICROSECOND)
#define TIMERS_AN_INTERRUPT 64
#define BATCH_TIME (80 * MICROSECOND)

static int64_t origin;

int64_t now(void)
{
	return time_now() - origin;
}

static void keep_door(void *first_of_crowd)
{
	const struct job *job = first_of_crowd;

	world_stop();
	while (now() < job->arrival)
		;
	world_start();
}

static void start(struct g_options options, void (*fn)(void *), struct job *job)
{
	options.start += origin;
	if (go_with(options, fn, job) != 0)
		fail("out of memory");
}

/* Of the jobs from `first` up to `end`, those that arrive with `job`. */
static int arriving_with(const struct job *job, const struct job *first, const struct job *end)
{
	int count = 0;

	for (; first < end; first++)
		count += first->arrival == job->arrival;
	return count;
}

static int64_t time_to_let_in(const struct job_list *list, struct job *job)
{
	int ahead = arriving_with(job, list->jobs, job);
	int behind = arriving_with(job, job + 1, list->jobs + list->count);

	if (ahead + behind < TIMERS_AN_INTERRUPT)
		return job->arrival;

	int64_t time = job->arrival - (behind / TIMERS_AN_INTERRUPT + 1) * BATCH_TIME;

	if (!ahead)
		start((struct g_options){.name = "doorkeeper",
					 .realtime = true,
					 .start = time - BATCH_TIME / 4},
		      keep_door, job);
	return time;
}

void start_jobs(struct job_list *list, void (*run_job)(void *job))
{
	origin = time_now() + LEAD_TIME + list->count * LEAD_TIME_A_JOB;
	for (struct job *job = list->jobs; job < list->jobs + list->count; job++) {
		char name[16];

		snprintf(name, sizeof(name), "job %d", job->number);
		start((struct g_options){.name = name,
					 .nice = job->nice,
					 .burst = job->run,
					 .start = time_to_let_in(list, job)},
		      run_job, job);
	}
}
