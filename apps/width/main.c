/*
 * Runs the jobs whose names begin with an argument, or all of them, and prints a line for each.
 * "most=N" leaves out the sizes above N. The status is 1 if a figure grows faster than it should.
 * Run it with CPUS=1 ICOUNT=1, so that the figures are instructions.
 */
#include "width.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LEAST_TIME (100 * MICROSECOND) /* a thousand ticks of the slowest clock in QEMU */
#define LEAST_OPERATIONS 4000
#define LEAST_ROUNDS 4
#define TOLERANCE 1.5 /* leaves room for a logarithm */

static const struct job *const tables[] = {g_jobs,    channel_jobs, thread_jobs, memory_jobs,
					   file_jobs, socket_jobs,  NULL};
static long most = LONG_MAX;
volatile long result;

void failed(const char *what)
{
	fprintf(stderr, "width: failed: %s (errno: %s)\n", what, strerror(errno));
	exit(3);
}

/* The shorter rounds warm the caches up. */
double per_call(const struct job *job, long size)
{
	for (long calls = 1;; calls *= 4) {
		int64_t start = time_now();

		for (long i = 0; i < calls; i++)
			job->operation(size);

		int64_t time = time_now() - start;

		if (time > (calls > 1 ? LEAST_TIME : 100 * LEAST_TIME))
			return (double)time / (double)calls;
	}
}

double per_item(const struct job *job, long size)
{
	return per_call(job, size) / (double)size;
}

static struct {
	const struct job *job;
	long size, rounds;
	struct waitgroup gathered, working, gone;
	int64_t start, end;
} crowd;

static void be_in_crowd(void *unused)
{
	(void)unused;
	waitgroup_done(&crowd.gathered);
	waitgroup_wait(&crowd.gathered);
	crowd.start = crowd.start ?: time_now();
	for (long round = 0; round < crowd.rounds; round++)
		crowd.job->operation(crowd.size);
	crowd.end = time_now();
	waitgroup_done(&crowd.working);
	waitgroup_wait(&crowd.working); /* so that no G's end is timed */
	waitgroup_done(&crowd.gone);
}

double in_crowd(const struct job *job, long size)
{
	crowd.job = job;
	crowd.size = size;
	crowd.rounds = LEAST_ROUNDS + LEAST_OPERATIONS / size;
	crowd.start = 0;
	waitgroup_add(&crowd.gathered, (int)size);
	waitgroup_add(&crowd.working, (int)size);
	waitgroup_add(&crowd.gone, (int)size);
	for (long i = 0; i < size; i++)
		MUST(!go(be_in_crowd, NULL));
	waitgroup_wait(&crowd.gone);
	return (double)(crowd.end - crowd.start) / (double)(size * crowd.rounds);
}

/* Only the last step is judged: the first ones outgrow caches, which costs a bounded amount. */
static bool run_and_judge(const struct job *job)
{
	double figure = 0, allowed = 0;
	int i = 0;

	printf("%-24s %-12s", job->name, job->size_counts);
	for (; i < SIZES && job->sizes[i] <= most; i++) {
		long size = job->sizes[i];

		allowed = figure * TOLERANCE;
		if (job->growth != CONSTANT && i > 0)
			allowed *= (double)size / (double)(job->sizes[i - 1] ?: 1);
		if (job->prepare)
			job->prepare(size);
		figure = job->measure(job, size);
		printf(" %7ld: %-9.0f", size, figure);
	}
	if (job->prepare)
		job->prepare(NOTHING);

	bool grows = i > 2 && figure > allowed;

	puts(grows ? " grows" : job->growth == SEARCHES ? " searches" : "");
	return !grows;
}

static bool is_named(const struct job *job, char **words)
{
	bool has_names = false;

	for (; *words; words++) {
		if (!strncmp(job->name, *words, strlen(*words)))
			return true;
		has_names |= !strchr(*words, '=');
	}
	return !has_names;
}

int main(int argc, char **argv)
{
	int ran = 0, passed = 0;

	for (int i = 1; i < argc; i++) {
		char *end = argv[i];

		if (!strncmp(argv[i], "most=", strlen("most=")))
			most = strtol(argv[i] + strlen("most="), &end, 10);
		if (strchr(argv[i], '=') && (*end || most < 1)) {
			fprintf(stderr, "width: bad argument %s: expected most=NUMBER\n", argv[i]);
			return 3;
		}
	}
	for (const struct job *const *table = tables; *table; table++) {
		for (const struct job *job = *table; job->name; job++) {
			if (is_named(job, argv + 1)) {
				passed += run_and_judge(job);
				ran++;
			}
		}
	}
	if (!ran) {
		fprintf(stderr, "width: no job's name begins with an argument\n");
		return 3;
	}
	return passed < ran;
}
