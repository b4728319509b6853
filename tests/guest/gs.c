/* Starting Gs, and the rules that spread them over the harts. */
#include "check.h"

static atomic_long counter;

static void count(UNUSED void *arg)
{
	counter++;
}

CASE(main_is_g1)
{
	CHECK_EQUAL(g_id(), 1);
	CHECK_EQUAL(g_count(), 1);
	CHECK_RANGE(m_id(), 0, num_cpu() - 1);
	CHECK_RANGE(p_id(), 0, num_cpu() - 1);
}

static uint64_t ids[5000];

static void record_id(void *index)
{
	ids[(long)index] = g_id();
}

static int by_value(const void *a, const void *b)
{
	return (*(uint64_t *)a > *(uint64_t *)b) - (*(uint64_t *)a < *(uint64_t *)b);
}

CASE(ids_are_never_reused)
{
	for (size_t i = 0; i < COUNT_OF(ids); i++) {
		CHECK_EQUAL(go(record_id, (void *)i), 0);
		if (i % 500 == 0)
			join_all();
	}
	join_all();
	qsort(ids, COUNT_OF(ids), sizeof(*ids), by_value);
	for (size_t i = 0; i < COUNT_OF(ids); i++)
		CHECK(ids[i] > (i ? ids[i - 1] : 1));
}

static void wait_for_close(void *gate)
{
	chan_recv(gate, NULL);
}

CASE(g_count_counts_live_gs)
{
	struct chan *gate = chan_make(0, 0);

	for (int i = 0; i < 300; i++)
		go(wait_for_close, gate);
	CHECK_EQUAL(g_count(), 301);
	chan_close(gate);
}

CASE(bad_options_are_refused)
{
	const struct g_options bad[] = {{.nice = -21}, {.nice = 20},
					{.burst = -1}, {.stack_limit = G_STACK_MAX + 1},
					{.start = -1}, {.stack_limit = SIZE_MAX}};
	const struct g_options good[] = {{.nice = -20}, {.nice = 19},	    {.stack_limit = 1},
					 {.name = ""},	{.burst = FOREVER}, {.start = 1}};

	counter = 0;
	for (size_t i = 0; i < COUNT_OF(bad); i++)
		CHECK_EQUAL(go_with(bad[i], count, NULL), -EINVAL);
	CHECK_EQUAL(go_with(good[0], NULL, NULL), -EINVAL);
	CHECK_EQUAL(g_count(), 1);
	for (size_t i = 0; i < COUNT_OF(good); i++)
		CHECK_EQUAL(go_with(good[i], count, NULL), 0);
	join_all();
	CHECK_EQUAL(counter, COUNT_OF(good));
}

static void check_time_has_come(void *start)
{
	CHECK(time_now() >= (int64_t)start);
	counter++;
}

CASE(g_waits_for_its_start)
{
	int64_t start = time_now() + 20 * MILLISECOND;

	counter = 0;
	go_with((struct g_options){.start = start}, check_time_has_come, (void *)start);
	join_all();
	CHECK_EQUAL(counter, 1);
}

static void sleep_variously(void *index)
{
	for (int64_t duration = 1 + (long)index; duration < 20 * MILLISECOND; duration *= 7) {
		int64_t start = time_now();

		g_sleep(duration);
		CHECK(time_now() >= start + duration);
		g_sleep_until(start + 2 * duration);
		CHECK(time_now() >= start + 2 * duration);
	}
}

CASE(sleeps_are_never_short)
{
	g_sleep(0);
	g_sleep(INT64_MIN);
	g_sleep_until(NO_WAIT);
	g_sleep_until(INT64_MIN);
	run_gs(200, sleep_variously);
}

static void grow_tree(void *depth)
{
	counter++;
	for (int i = 0; depth && i < 4; i++)
		CHECK_EQUAL(go(grow_tree, (char *)depth - 1), 0);
}

CASE(every_g_runs_once_though_rings_overflow)
{
	counter = 0;
	start_gs(20000, count);
	go(grow_tree, (void *)7);
	join_all();
	CHECK_EQUAL(counter, 20000 + 21845);
}

static _Atomic uint64_t ms_seen, ps_seen;

static void be_seen(UNUSED void *arg)
{
	while (!stop) {
		ms_seen |= UINT64_C(1) << m_id();
		ps_seen |= UINT64_C(1) << p_id();
		if (num_cpu() > 4) /* the host has too few cores for so many spinning harts */
			g_sleep(MILLISECOND);
		for (int64_t end = time_now() + 5 * MILLISECOND; time_now() < end && !stop;)
			;
	}
}

CASE(gs_spread_over_every_hart)
{
	uint64_t all = UINT64_MAX >> (64 - num_cpu());
	struct sched_stats before = sched_stats();

	start_gs(3 * num_cpu(), be_seen);
	while (ms_seen != all || ps_seen != all)
		g_sleep(MILLISECOND);

	/* A hart that the host holds up for a slice finds Gs on the global queue, and need not
	 * steal. */
	struct sched_stats after = sched_stats();

	CHECK(num_cpu() == 1
		      ? after.steals == before.steals
		      : after.steals > before.steals || after.preemptions > before.preemptions);
}

static void spawn_successor(UNUSED void *arg)
{
	if (!stop)
		CHECK_EQUAL(go(spawn_successor, NULL), 0);
}

static void receive_until_closed(void *c)
{
	while (chan_recv(c, NULL))
		;
	chan_free(c);
}

static void ping_pong(UNUSED void *arg)
{
	struct chan *c = chan_make(0, 0);

	go(receive_until_closed, c);
	while (!stop)
		chan_send(c, NULL);
	chan_close(c);
}

static void keep_yielding(UNUSED void *arg)
{
	while (!stop)
		g_yield();
}

/* 600 Gs fill the ring and reach the global queue. They, and main's timer, must get their turn. */
static void run_queue_behind(void (*hog)(void *))
{
	counter = 0;
	start_gs(num_cpu(), hog);
	g_sleep(MILLISECOND);
	start_gs(600, count);
	start_gs(num_cpu(), hog);
	while (counter < 600)
		g_sleep(MILLISECOND);
}

CASE(call_free_loops_starve_nobody)
{
	run_queue_behind(spin);
}

CASE(spawn_chains_starve_nobody)
{
	run_queue_behind(spawn_successor);
}

CASE(ping_pong_pairs_starve_nobody)
{
	run_queue_behind(ping_pong);
}

CASE(yield_loops_starve_nobody)
{
	run_queue_behind(keep_yielding);
}

static void finish(void *group)
{
	waitgroup_done(group);
}

/* The pauses catch the other Ms at each step from searching to sleeping. A lost wake-up hangs. */
CASE(no_wake_up_is_lost)
{
	for (int round = 0; round < 2000; round++) {
		struct waitgroup group = {0};

		waitgroup_add(&group, 2);
		go(finish, &group);
		go(finish, &group);
		if (round % 2)
			g_sleep(round % 150 * MICROSECOND);
		waitgroup_wait(&group);
	}
}
