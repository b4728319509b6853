/* What actors do between their steps, to disturb the scheduler and each other. */
#include "torture.h"

#include <hartgo/inspect.h>

#define AUDIT_PERIOD 3000	      /* in steps, on average */
#define LONG_CALL (700 * MICROSECOND) /* enough to lose the P */

_Thread_local int steps_to_fidget;
atomic_bool world_is_stopped;
atomic_long audits;
int64_t slice_at_boot;

static void yield(void)
{
	OP(g_yield());
}

static void sleep_briefly(void)
{
	int64_t duration = short_time(), deadline = time_now() + duration;

	OP(one_in(2) ? g_sleep(duration) : g_sleep_until(deadline));
	in_time(false, deadline);
}

static void yield_pinned(void)
{
	OP(g_pin());

	int m = m_id();

	one_in(4) ? sleep_briefly() : yield();
	CHECK(m_id() == m, "a pinned G stays on its M");
	OP(g_unpin());
}

static void hold_hart(int64_t duration)
{
	OP(blocking_begin());

	int m = m_id();

	for (int64_t end = time_now() + duration; time_now() < end;)
		m_nap();
	CHECK(m_id() == m, "a blocking call keeps its M");
	OP(blocking_end());
}

static void make_short_call(void)
{
	hold_hart(0);
}

static void make_long_call(void)
{
	hold_hart(below(LONG_CALL));
}

static void change_p_count(void)
{
	OP(gomaxprocs(ONE_OF(num_cpu(), between(1, num_cpu()), between(1, MOST_PS))));
}

static void change_slice(void)
{
	OP(sched_set_slice(slice_at_boot + below(slice_at_boot)));
}

static void count_caller(const struct g_snapshot *g, void *count)
{
	*(int *)count += g->id == g_id();
}

static void stop_world(void)
{
	int seen = 0;

	OP(world_stop());
	CHECK(!atomic_exchange(&world_is_stopped, true), "one G at a time stops the world");
	OP(world_visit(count_caller, &seen));
	CHECK(seen == 1, "a stopped world shows each G once");
	if (one_in(4))
		m_nap(); /* counted harts get a turn */
	world_is_stopped = false;
	OP(world_start());
}

static void count_running_caller(const struct g_info *g, void *count)
{
	*(int *)count += g->id == g_id() && g->state == G_STATE_RUNNING;
}

static void look_inside(void)
{
	char text[256];
	int seen = 0;

	if (OP(inspect_gs(count_running_caller, &seen)) == 0)
		CHECK(seen == 1, "a listing shows each G once");
	OP(sched_line(text, sizeof(text)));
	OP(inspect_report(g_id() + between(-4, 4), text, sizeof(text)));
}

static void empty_caches(void)
{
	OP(memory_stats());
}

static const struct {
	void (*run)(void);
	int rarity; /* the slow ones are mostly passed over */
} fidgets[] = {
	{yield, 1},	     {sleep_briefly, 1},  {yield_pinned, 1},  {make_short_call, 1},
	{compute, 1},	     {use_deep_stack, 2}, {pass_block, 1},    {format_number, 2},
	{make_long_call, 8}, {change_p_count, 4}, {change_slice, 16}, {stop_world, 4},
	{look_inside, 32},   {empty_caches, 32},
};

void fidget(void)
{
	int index = below(COUNT_OF(fidgets));

	steps_to_fidget = below(mood.calm);
	if (mood.fidgets >> index & 1 && one_in(fidgets[index].rarity))
		fidgets[index].run();
	if (below(2 * AUDIT_PERIOD) < mood.calm + 30) {
		inspect_audit();
		audits++;
	}
	check_own_state();
}

/* A scene of fidgets alone. Gs that are tied to their Ms share fewer Ps than there are of those. */

static void stay_pinned(void *turns, int index)
{
	OP(g_pin());
	for (int i = 0; i < *(int *)turns; i++, step()) {
		if (index == 0 && one_in(4))
			change_p_count();
		else if (one_in(64))
			make_long_call();
		else
			one_in(2) ? sleep_briefly() : yield();
		if (one_in(8)) {
			OP(g_unpin());
			sleep_briefly(); /* it may wake on another M */
			OP(g_pin());
		}
	}
	OP(g_unpin());
}

void play_pins(int size)
{
	int turns = size / 1000 + 10;

	run_actors(between(2, 8), stay_pinned, &turns);
}
