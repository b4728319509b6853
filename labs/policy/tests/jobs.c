#include "labs/policy/tests/jobs.h"

#include <stdio.h>
#include <string.h>

static int64_t origin;
static struct waitgroup finished;
static const struct job *running;
static char order[64];
static int64_t began[sizeof(order)];

static void take_turn(const struct job *job)
{
	size_t place = strlen(order);

	EXPECT(!running, "%c took the hart from %c, which had not finished", job->name,
	       running->name);
	running = job;
	order[place] = job->name;
	began[place] = (time_now() - origin) / MICROSECOND;
	compute((job->work ?: job->burst) * MICROSECOND);
	running = NULL;
}

static void run_job(void *arg)
{
	const struct job *job = arg;

	take_turn(job);
	if (job->return_at) {
		g_sleep_until(origin + job->return_at * MICROSECOND);
		take_turn(job);
	}
	waitgroup_done(&finished);
}

static void start_job(const struct job *job)
{
	struct g_options options = {.name = (char[]){job->name, '\0'},
				    .burst = job->burst * MICROSECOND,
				    .start = origin + job->arrival * MICROSECOND};

	printf("%c arrives at %ld us with a burst of %ld us", job->name, job->arrival, job->burst);
	printf(job->return_at ? ", and again at %ld us\n" : "\n", job->return_at);
	waitgroup_add(&finished, 1);
	EXPECT(go_with(options, run_job, (void *)job) == 0, "memory ran out");
}

void expect_order(const char *expected, const struct job *jobs)
{
	memset(order, 0, sizeof(order));
	origin = time_now() + 5 * MILLISECOND;
	for (const struct job *job = jobs; job->name; job++)
		start_job(job);
	waitgroup_wait(&finished);
	for (size_t place = 0; order[place]; place++)
		printf("%c ran at %ld us\n", order[place], began[place]);
	EXPECT(strcmp(order, expected) == 0, "wrong order: the jobs ran as %s, and should as %s",
	       order, expected);
}
