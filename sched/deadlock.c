/*
 * Once every M is idle, only a timer or a device can ready a G. If none of the program's Gs waits
 * for one, and no timer will start one, nothing will ever happen.
 */
#include "sched/deadlock.h"
#include "sched/descriptor.h"
#include "sched/idle.h"
#include "sched/report.h"
#include "sched/timer.h"
#include "sched/woken.h"

#define MAX_BACKTRACES 20

static bool all_ms_are_idle(void)
{
	return word_load(&sched.idle_ms) == UINT64_MAX >> (64 - hart_count);
}

/* A G is counted until it runs again, so this covers one that an interrupt is waking just now. */
static bool some_g_waits_outside(void)
{
	intptr_t waits = 0;

	for (int id = 0; id < hart_count; id++)
		waits += word_load(&m_by_id(id)->outside_waits);
	return waits;
}

static bool will_start_g(const struct timer *t)
{
	const struct g *g = timer_owner(t);

	return t->deadline != FOREVER && !(g && word_load(&g->traits) & G_SYSTEM);
}

static bool some_timer_starts_g(void)
{
	for (int id = 0; id < word_load_acquire(&sched.ps_created); id++) {
		wheel_t *wheel = &sched.ps[id]->wheel;

		spin_lock(&wheel->door.lock);

		bool found = wheel->next_visit != FOREVER && wheel_count(wheel, will_start_g, 1);

		spin_unlock(&wheel->door.lock);
		if (found)
			return true;
	}
	return false;
}

/* A timer that has just fired left its G here, and cannot move it on without sched.lock. */
static bool some_g_is_being_woken(void)
{
	for (int id = 0; id < hart_count; id++)
		if (has_woken_gs(m_by_id(id)))
			return true;
	return false;
}

static void print_waiting_g(struct g *g, void *unused)
{
	static int printed;

	(void)unused;

	if (g->traits & G_SYSTEM)
		return;
	if (printed++ < MAX_BACKTRACES)
		write_g_report(TO_LOG, g);
	else
		write_g_heading(TO_LOG, g);
}

void check_for_deadlock(void)
{
	if (!all_ms_are_idle() || some_g_waits_outside() || some_timer_starts_g())
		return;
	spin_lock(&sched.lock);
	if (all_ms_are_idle() && !some_g_waits_outside() && !some_timer_starts_g() &&
	    !some_g_is_being_woken() && !work_is_queued()) {
		panic_begin("deadlock: all Gs are waiting, and none for a timer or a device");
		for_each_g(print_waiting_g, NULL, false);
		machine_stop(PANIC_STATUS);
	}
	spin_unlock(&sched.lock);
}
