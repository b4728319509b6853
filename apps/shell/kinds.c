/* The kinds of workload. To add one, write its function and give it a line in the table. */
#include "workload.h"

#include <string.h>

#define NAP (100 * MILLISECOND)
#define TURN_WITHOUT_PREEMPTION (50 * MILLISECOND)
#define APART __attribute__((noinline)) /* so that backtraces show it */

static bool goes_on(const struct unit *unit)
{
	return !unit->workload->is_over;
}

static APART void compute(int64_t duration)
{
	for (int64_t end = time_now() + duration; time_now() < end;)
		for (volatile int step = 0; step < 100; step++)
			;
}

static void spin(struct unit *unit)
{
	/* Otherwise nothing could take the P back for the shell. */
	bool must_yield = !strcmp(inspect_sched().preempt, "off");

	for (int64_t turn = 0; goes_on(unit); turn += MILLISECOND) {
		compute(MILLISECOND);
		if (must_yield && turn % TURN_WITHOUT_PREEMPTION == 0)
			g_yield();
	}
}

static void loop_without_calls(struct unit *unit)
{
	while (!atomic_load_explicit(&unit->workload->is_over, memory_order_relaxed))
		;
}

static void yield_often(struct unit *unit)
{
	while (goes_on(unit))
		g_yield();
}

static void sleep_and_work(struct unit *unit)
{
	while (goes_on(unit)) {
		compute(100 * MICROSECOND);
		g_sleep(NAP);
	}
}

static void stay_parked(struct unit *unit)
{
	while (goes_on(unit))
		chan_recv(unit->workload->over, NULL);
}

static void contend(struct unit *unit)
{
	while (goes_on(unit)) {
		mutex_lock(&unit->workload->shared);
		if (goes_on(unit))
			compute(MILLISECOND);
		mutex_unlock(&unit->workload->shared);
	}
}

static void pong(struct unit *unit)
{
	while (chan_recv(unit->chan, NULL))
		chan_send(unit->chan, "");
}

static void ping(struct unit *unit)
{
	while (goes_on(unit)) {
		chan_send(unit->chan, "");
		chan_recv(unit->chan, NULL);
	}
	chan_close(unit->chan);
}

static APART void lock_both(struct unit *unit, struct mutex *first, struct mutex *second)
{
	mutex_lock(first);
	unit->holders++;
	while (unit->holders < 2 && goes_on(unit))
		g_sleep(MILLISECOND);
	if (!goes_on(unit))
		return;
	mutex_lock(second);
	mutex_unlock(second);
}

static void lock_a_then_b(struct unit *unit)
{
	lock_both(unit, &unit->mutexes[0], &unit->mutexes[1]);
}

static void lock_b_then_a(struct unit *unit)
{
	lock_both(unit, &unit->mutexes[1], &unit->mutexes[0]);
}

/* As in Go, any G may unlock a mutex. */
static void break_deadlock(struct unit *unit)
{
	if (unit->holders < 2) /* then they will see the end before they get stuck */
		return;
	mutex_unlock(&unit->mutexes[0]);
	mutex_unlock(&unit->mutexes[1]);
}

const struct kind kinds[] = {
	{"spin", spin, .help = "Gs that compute and never wait"},
	{"sleep", sleep_and_work, .help = "Gs that compute for 100us, then sleep for 100ms"},
	{"yield", yield_often, .help = "Gs that only yield"},
	{"pingpong", pong, ping, .help = "pairs that pass a value to and fro on a channel"},
	{"mutex", contend, .help = "Gs that each hold one mutex for 1ms at a time"},
	{"park", stay_parked, .stays_parked = true, .help = "Gs that wait on a channel"},
	{"deadlock", lock_a_then_b, lock_b_then_a, break_deadlock, .stays_parked = true,
	 .help = "pairs that lock two mutexes in opposite orders"},
	{"stuck", loop_without_calls,
	 .help = "loops without calls, which only preempt=async stops"},
	{0},
};
