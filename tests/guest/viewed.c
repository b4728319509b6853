/*
 * For the trace's viewer: Gs that compute, yield and sleep, and the kernel's account of each. Then
 * the rarer events: an overflow, a hand-off, a stop of the world, a change of gomaxprocs, a panic.
 */
#include <hartgo.h>
#include <stdio.h>
#include <stdlib.h>

#define WORKERS 6
#define CROWD 300

static uint64_t worker_ids[WORKERS];
static struct waitgroup finished;

static void compute(int64_t duration)
{
	for (int64_t end = time_now() + duration; time_now() < end;)
		for (volatile int i = 0; i < 200; i++)
			;
}

static void work(void *argument)
{
	uint64_t *id = argument;

	*id = g_id();
	compute((id - worker_ids + 1) * 700 * MICROSECOND);
	g_yield();
	compute(500 * MICROSECOND);
	g_sleep(MILLISECOND);
	compute(300 * MICROSECOND);
	waitgroup_done(&finished);
	g_sleep(3600 * SECOND); /* its account is final, and can still be read */
}

static void finish(void *unused)
{
	(void)unused;
	waitgroup_done(&finished);
}

static void start(void (*fn)(void *), void *argument, const char *name)
{
	waitgroup_add(&finished, 1);
	if (go_with((struct g_options){.name = name}, fn, argument) != 0)
		abort();
}

int main(void)
{
	for (int i = 0; i < WORKERS; i++)
		start(work, &worker_ids[i], "</script>\xff");
	waitgroup_wait(&finished);
	g_sleep(MILLISECOND); /* the last of them may have been preempted on its way to sleep */
	for (int i = 0; i < WORKERS; i++) {
		struct g_stats stats;

		if (g_stats(worker_ids[i], &stats) == 0)
			printf("G%lu run=%ld wait=%ld runs=%lu\n", worker_ids[i], stats.run_time,
			       stats.wait_time, stats.switches);
	}

	gomaxprocs(1);
	for (int i = 0; i < CROWD; i++)
		start(finish, NULL, NULL);
	world_stop();
	world_start();
	blocking_begin();
	compute(5 * MILLISECOND);
	blocking_end();
	waitgroup_wait(&finished);
	abort();
}
