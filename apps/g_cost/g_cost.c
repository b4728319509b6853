/*
 * A G against a thread: docs/lessons/5-g-and-thread.md. The figures for threads were recorded on
 * Debian 13's Linux, on one counted riscv64 hart of QEMU 7.2.
 */
#include <hartgo.h>
#include <stdio.h>
#include <stdlib.h>

#define ROUNDS 20000
#define PARKED_GS 5000

#define THREAD_YIELD 2904
#define THREAD_FUTEX_ROUND_TRIP 10040
#define THREAD_CREATE_AND_JOIN 47000

const char hartgo_boot_options[] = "gomaxprocs=1"; /* so that each switch is a real one */

static struct waitgroup finished;
static struct chan *channel;

static void start(void (*fn)(void *))
{
	waitgroup_add(&finished, 1);
	if (go(fn, NULL) != 0) {
		fprintf(stderr, "g_cost: there is no memory for another G\n");
		exit(1);
	}
}

static void yield_often(void *unused)
{
	(void)unused;
	for (int i = 0; i < ROUNDS / 2; i++)
		g_yield();
	waitgroup_done(&finished);
}

static void switches(void)
{
	start(yield_often);
	start(yield_often);
}

static void answer(void *unused)
{
	(void)unused;
	for (int i = 0, ball; i < ROUNDS; i++) {
		chan_recv(channel, &ball);
		chan_send(channel, &ball);
	}
	waitgroup_done(&finished);
}

static void round_trips(void)
{
	start(answer);
	for (int ball = 0; ball < ROUNDS; ball++) {
		chan_send(channel, &ball);
		chan_recv(channel, &ball);
	}
}

static void finish(void *unused)
{
	(void)unused;
	waitgroup_done(&finished);
}

static void starts_and_joins(void)
{
	for (int i = 0; i < ROUNDS; i++) {
		start(finish);
		waitgroup_wait(&finished);
	}
}

static void compare(const char *name, void (*rounds)(void), int thread_cost)
{
	int64_t begun = time_now();

	rounds();
	waitgroup_wait(&finished);
	printf("%-16s %8.0f %14d\n", name, (double)(time_now() - begun) / ROUNDS, thread_cost);
}

static void park(void *unused)
{
	(void)unused;
	waitgroup_done(&finished);
	chan_recv(channel, NULL);
}

static size_t bytes_of_a_parked_g(void)
{
	size_t before = memory_stats().used;

	for (int i = 0; i < PARKED_GS; i++)
		start(park);
	waitgroup_wait(&finished);
	return (memory_stats().used - before) / PARKED_GS;
}

int main(void)
{
	channel = chan_make(sizeof(int), 0);
	if (!channel)
		abort();
	printf("%-16s %8s %14s\n", "nanoseconds", "G", "Linux thread");
	compare("switch", switches, THREAD_YIELD);
	compare("round trip", round_trips, THREAD_FUTEX_ROUND_TRIP);
	compare("start and join", starts_and_joins, THREAD_CREATE_AND_JOIN);
	printf("a parked G takes %zu bytes, with its stack and page tables\n",
	       bytes_of_a_parked_g());
	return 0;
}
