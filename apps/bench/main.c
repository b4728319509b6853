/* Runs the workloads named in the arguments, or all of them, and prints a line for each. */
#include "bench.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct workload *const tables[] = {switching_workloads,
						channel_workloads,
						lock_workloads,
						timer_workloads,
						primitive_workloads,
						model_workloads,
						pthread_workloads,
						interrupt_workloads,
						lateness_workloads,
						apart_workloads,
						NULL};
static bool wants_marks, wants_events;
static bool is_brief; /* the argument "brief": a tenth of the operations */
static struct sched_stats stats_before;

void expected(const char *what)
{
	fprintf(stderr, "bench: expected %s\n", what);
	exit(1);
}

struct chan *make_chan(size_t capacity)
{
	struct chan *c = chan_make(sizeof(long), capacity);

	require(c, "memory for a channel");
	return c;
}

static void report_event(const char *name, const char *event, uint64_t count, long operations)
{
	printf("%s_%s %.2f\n", name, event, 1000 * (double)count / (double)operations);
}

void report(const char *name, int64_t total, long operations)
{
	struct sched_stats stats = sched_stats();

	printf("%s %.1f\n", name, (double)total / (double)operations);
	if (wants_events) {
		report_event(name, "lock_waits", stats.lock_waits - stats_before.lock_waits,
			     operations);
		report_event(name, "steals", stats.steals - stats_before.steals, operations);
		report_event(name, "ipis", stats.ipis - stats_before.ipis, operations);
	}
}

void report_timed(const char *name, void (*repeat)(long), long operations)
{
	operations /= is_brief ? 10 : 1;
	repeat(operations / 10);
	stats_before = sched_stats();

	int64_t start = time_now();

	repeat(operations);
	report(name, time_now() - start, operations);
}

void mark(void)
{
	if (wants_marks) {
		puts("mark");
		getchar();
	}
}

struct team {
	void (*fn)(long);
	long operations;
	struct waitgroup done;
};

static void play(void *arg)
{
	struct team *team = arg;

	team->fn(team->operations);
	waitgroup_done(&team->done);
}

void in_parallel(int count, void (*fn)(long), long operations)
{
	struct team team = {.fn = fn, .operations = operations};

	waitgroup_add(&team.done, count);
	for (int i = 0; i < count; i++)
		spawn(play, &team);
	waitgroup_wait(&team.done);
}

/* With NULL, runs them all. */
static bool run_named(const char *name)
{
	bool found = false;

	for (const struct workload *const *table = tables; *table; table++) {
		for (const struct workload *w = *table; w->name; w++) {
			if (name && strcmp(name, w->name) != 0)
				continue;
			found = true;
			stats_before = sched_stats();
			if (w->run)
				w->run(w->name);
			else
				report_timed(w->name, w->repeat, w->operations);
		}
	}
	return found;
}

int main(int argc, char **argv)
{
	if (argc == 1)
		run_named(NULL);
	for (int i = 1; i < argc; i++) {
		if (!strcmp(argv[i], "marks")) {
			wants_marks = true;
		} else if (!strcmp(argv[i], "events")) {
			wants_events = true;
		} else if (!strcmp(argv[i], "brief")) {
			is_brief = true;
		} else if (!run_named(argv[i])) {
			fprintf(stderr, "bench: there is no workload \"%s\"\n", argv[i]);
			return 1;
		}
	}
	return 0;
}
