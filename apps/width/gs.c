/* Gs, timers, locks, and the calls that look at all Gs. */
#include "width.h"

#include <stdlib.h>

#define MILLION_GS                                                                                 \
	"Gs",                                                                                      \
	{                                                                                          \
		10, 10000, 100000, 1000000                                                         \
	}
#define MANY_GS                                                                                    \
	"Gs",                                                                                      \
	{                                                                                          \
		10, 1000, 10000, 100000                                                            \
	}
#define STACK_BYTES                                                                                \
	"bytes",                                                                                   \
	{                                                                                          \
		1024, 16384, 262144, 4194304                                                       \
	}
#define HOUR (3600 * SECOND)

static struct waitgroup done;

static void finish(void *unused)
{
	(void)unused;
	waitgroup_done(&done);
}

static void start_with(struct g_options options, void (*fn)(void *), void *arg)
{
	waitgroup_add(&done, 1);
	MUST(!go_with(options, fn, arg));
	waitgroup_wait(&done);
}

static void start_many(long count)
{
	waitgroup_add(&done, (int)count);
	while (count-- > 0)
		MUST(!go(finish, NULL));
	waitgroup_wait(&done);
}

static void start_named(long unused)
{
	(void)unused;
	start_with((struct g_options){.name = "a G with a name", .nice = 1}, finish, NULL);
}

static void start_with_limit(long bytes)
{
	start_with((struct g_options){.stack_limit = bytes}, finish, NULL);
}

static void use_stack(void *bytes)
{
	volatile char frame[(long)bytes]; /* the compiler's probes touch each page */

	frame[0] = 1;
	result = frame[0];
	waitgroup_done(&done);
}

static void start_deep(long bytes)
{
	start_with((struct g_options){.stack_limit = bytes < 32768 ? 0 : 2 * bytes}, use_stack,
		   (void *)bytes);
}

/* Parked Gs, as the scene for other calls */

static struct waitgroup gate, arrived, left;
static uint64_t last_parked;

static void wait_at_gate(void *unused)
{
	(void)unused;
	last_parked = g_id();
	waitgroup_done(&arrived);
	waitgroup_wait(&gate);
	waitgroup_done(&left);
}

static void park_gs(long count)
{
	static long parked;

	if (!parked)
		waitgroup_add(&gate, 1);
	for (; parked < count; parked++) {
		waitgroup_add(&arrived, 1);
		waitgroup_add(&left, 1);
		MUST(!go(wait_at_gate, NULL));
	}
	waitgroup_wait(&arrived);
	if (count == NOTHING) {
		parked = 0;
		waitgroup_done(&gate);
		waitgroup_wait(&left);
	}
}

static void park_and_end(long count)
{
	park_gs(count);
	park_gs(NOTHING);
}

static void count_g(const struct g_snapshot *g, void *unused)
{
	(void)unused;
	result = (long)g->id;
}

static void visit(long unused)
{
	(void)unused;
	world_stop();
	world_visit(count_g, NULL);
	world_start();
}

static void stop_world(long unused)
{
	(void)unused;
	world_stop();
	world_start();
}

static void look_inside(long unused)
{
	char line[200];

	(void)unused;
	result = (long)(g_count() + sched_line(line, sizeof(line)) + sched_stats().steals +
			memory_stats().used);
}

static void stats_of_another(long unused)
{
	struct g_stats stats;

	(void)unused;
	result = g_stats(last_parked, &stats);
}

/* In a crowd */

static void yield(long unused)
{
	(void)unused;
	g_yield();
}

static void yield_with_floats(long size)
{
	static double a = 1, b = 2;
	double x = a * (double)size, y = b / (double)size;

	g_yield();
	a = x / y;
	b = x + y;
}

/* Too short for the hart to go idle, which the clock would count. */
static void sleep_briefly(long gs)
{
	g_sleep(gs * 100);
}

static void hold_mutex(long unused)
{
	static struct mutex mutex;

	(void)unused;
	MUST(mutex_lock_until(&mutex, time_now() + HOUR));
	g_yield();
	mutex_unlock(&mutex);
}

static void hold_rwmutex(long unused)
{
	static struct rwmutex rw;

	(void)unused;
	rwmutex_lock(&rw);
	g_yield();
	rwmutex_unlock(&rw);
	rwmutex_read_lock(&rw);
	rwmutex_read_unlock(&rw);
}

static void hold_permit(long unused)
{
	static struct sync_sema sema;
	static bool has_permit;

	(void)unused;
	if (has_permit)
		sync_sema_acquire(&sema);
	has_permit = true;
	g_yield();
	sync_sema_release(&sema, 1);
}

static void meet_by_broadcast(long gs)
{
	static struct mutex mutex;
	static struct sync_cond all_here;
	static long here;

	mutex_lock(&mutex);
	here = (here + 1) % gs;
	if (here)
		sync_cond_wait(&all_here, &mutex);
	else
		sync_cond_broadcast(&all_here);
	mutex_unlock(&mutex);
}

/* Timers and scopes */

static void start_timers(long count, int64_t first, int64_t spread, bool stop)
{
	struct timer *timers = malloc(count * sizeof(*timers));

	MUST(timers);
	waitgroup_add(&done, stop ? 0 : (int)count);
	for (long i = 0; i < count; i++) {
		timer_init(&timers[i], finish, NULL);
		timer_start(&timers[i], first + i * 2654435761 % spread);
	}
	for (long i = 0; stop && i < count; i++)
		MUST(timer_stop(&timers[i]));
	waitgroup_wait(&done);
	free(timers);
}

static void start_and_stop_timers(long count)
{
	start_timers(count, time_now() + SECOND, HOUR, true);
}

static void fire_timers(long count)
{
	start_timers(count, time_now(), count * 100, false);
}

static void cancel_children(long count)
{
	struct cancel_scope **scopes = malloc(count * sizeof(struct cancel_scope *));

	MUST(scopes);
	for (long i = 0; i < count; i++)
		MUST(scopes[i] = cancel_scope_make(i ? scopes[i % 2 * (i - 1)] : NULL, FOREVER));
	for (long i = 0; i < count; i++)
		cancel_scope_free(scopes[i]);
	free((void *)scopes);
}

const struct job g_jobs[] = {
	{"go_batch", MILLION_GS, per_item, start_many, NULL, CONSTANT},
	{"go_park_end", MILLION_GS, per_item, park_and_end, NULL, CONSTANT},
	{"go_with_name", MANY_GS, per_call, start_named, park_gs, CONSTANT},
	{"go_with_stack_limit", STACK_BYTES, per_call, start_with_limit, NULL, CONSTANT},
	{"go_deep_stack", STACK_BYTES, per_call, start_deep, NULL, LINEAR},
	{"yield_crowd", MILLION_GS, in_crowd, yield, NULL, CONSTANT},
	{"yield_floats", MANY_GS, in_crowd, yield_with_floats, NULL, CONSTANT},
	{"sleep_crowd", MANY_GS, in_crowd, sleep_briefly, NULL, CONSTANT},
	{"mutex_until", MANY_GS, in_crowd, hold_mutex, NULL, CONSTANT},
	{"rwmutex", MANY_GS, in_crowd, hold_rwmutex, NULL, CONSTANT},
	{"sema", MANY_GS, in_crowd, hold_permit, NULL, CONSTANT},
	{"cond_broadcast", MANY_GS, in_crowd, meet_by_broadcast, NULL, CONSTANT},
	{"timer_start_stop",
	 "timers",
	 {10, 10000, 100000, 1000000},
	 per_item,
	 start_and_stop_timers,
	 NULL,
	 CONSTANT},
	{"timer_fire",
	 "timers",
	 {10, 10000, 100000, 1000000},
	 per_item,
	 fire_timers,
	 NULL,
	 CONSTANT},
	{"cancel_tree",
	 "scopes",
	 {10, 1000, 10000, 100000},
	 per_item,
	 cancel_children,
	 NULL,
	 CONSTANT},
	{"world_stop", MANY_GS, per_call, stop_world, park_gs, CONSTANT},
	{"world_visit", MANY_GS, per_item, visit, park_gs, CONSTANT},
	{"statistics", MANY_GS, per_call, look_inside, park_gs, CONSTANT},
	{"g_stats", MANY_GS, per_call, stats_of_another, park_gs, SEARCHES},
	{0},
};
