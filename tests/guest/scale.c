/* Very many Gs. */
#include "check.h"

#define SLACK (64 * KIB) /* a byte lost for each G would exceed it */

static struct waitgroup group;

static void park(void *gate)
{
	waitgroup_done(&group);
	chan_recv(gate, NULL);
}

CASE(hundred_thousand_park)
{
	size_t before = memory_stats().used;
	struct chan *gate = chan_make(0, 0);

	waitgroup_add(&group, 100000);
	for (int i = 0; i < 100000; i++)
		CHECK_EQUAL(go(park, gate), 0);
	waitgroup_wait(&group);
	CHECK_EQUAL(g_count(), 100001);
	chan_close(gate);
	join_all();
	/* The tables that cover 100,000 stacks' addresses stay: two pages for each GiB. */
	CHECK_RANGE(memory_stats().used, 0, before + 256 * KIB);
}

static void finish(UNUSED void *arg)
{
	waitgroup_done(&group);
}

static void format_float(UNUSED void *arg)
{
	char text[16];

	CHECK_EQUAL(snprintf(text, sizeof(text), "%f", 0.1), 8);
	waitgroup_done(&group);
}

static void check_no_leak(long count, struct g_options options, void (*fn)(void *))
{
	size_t before = memory_stats().used;

	for (long started = 0; started < count; started += 1000) {
		waitgroup_add(&group, 1000);
		for (int i = 0; i < 1000; i++)
			CHECK_EQUAL(options.name ? go_with(options, fn, NULL) : go(fn, NULL), 0);
		waitgroup_wait(&group);
	}
	join_all();
	CHECK_RANGE(memory_stats().used, 0, before + SLACK);
}

CASE(million_leak_nothing)
{
	check_no_leak(1000000, (struct g_options){0}, finish);
}

CASE(million_names_and_floats_leak_nothing)
{
	check_no_leak(1000000, (struct g_options){.name = "worker"}, format_float);
}

CASE(own_stacks_leak_nothing)
{
	check_no_leak(10000, (struct g_options){.name = "deep", .stack_limit = 100 * KIB}, finish);
}

static OPAQUE void descend(long kib)
{
	volatile char frame[KIB];

	frame[0] = 1;
	if (kib)
		descend(kib - 1);
	CHECK(frame[0]);
}

static void go_deep(void *kib)
{
	descend((long)kib);
}

/* A page, and a page table. */
CASE(large_stacks_take_what_they_use)
{
	struct g_options large = {.stack_limit = 8 * MIB};
	size_t before = memory_stats().used;
	struct chan *gate = chan_make(0, 0);

	waitgroup_add(&group, 1000);
	for (int i = 0; i < 1000; i++)
		CHECK_EQUAL(go_with(large, park, gate), 0);
	waitgroup_wait(&group);
	CHECK_RANGE(memory_stats().used - before, 1000 * 8 * KIB, 1000 * 9 * KIB);
	chan_close(gate);
	for (long kib = 50; kib < 7500; kib += kib / 2)
		CHECK_EQUAL(go_with(large, go_deep, (void *)kib), 0);
	join_all();
	CHECK_RANGE(memory_stats().used, 0, before + 256 * KIB);
	chan_free(gate);
}
