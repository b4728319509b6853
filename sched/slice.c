#include "sched/slice.h"
#include "sched/favour.h"
#include "sched/idle.h"
#include "sched/realtime.h"
#include "sched/turns.h"

#define CHECKS_PER_SLICE 8

static int64_t check_interval(void)
{
	return MAX(sched.options.slice / CHECKS_PER_SLICE, WOKEN_TURN);
}

static void time_slice_from(struct p *p, uint64_t schedtick, int64_t now)
{
	p->checked_tick = schedtick;
	p->slice_end = now + sched.options.slice;
}

static void plan_check(struct m *m, int64_t now)
{
	m->slice_check = MIN(now + check_interval(), m->p->slice_end);
}

void start_slice_checks(struct m *m)
{
	int64_t now = time_now();

	time_slice_from(m->p, m->p->schedtick, now);
	if (!m->turn_end)
		m->turn_end = m->p->slice_end;
	plan_check(m, now);
	if (m->slice_check < m->hart.alarm)
		alarm_set(m->slice_check);
}

static bool another_g_waits(struct m *m, struct p *p)
{
	return p_has_work(p) || g_queue_length(&sched.global) || realtime_g_may_wait(m);
}

void check_slice(struct m *m, int64_t now)
{
	struct p *p = m->p;

	if (others_want_a_turn() && now >= m->turn_end && !is_realtime(m->current)) {
		m->turn_is_over = true;
		p->slice_over =
			another_g_waits(m, p); /* or the G would have every turn of this P's */
	}
	if (p->schedtick != p->checked_tick) {
		time_slice_from(p, p->schedtick, now);
	} else if (now >= p->slice_end && another_g_waits(m, p)) {
		p->slice_over = true;
		time_slice_from(p, p->schedtick + 1, now); /* the next one begins now */
	} else if (now >= p->slice_end) {
		/* A G that has the P to itself goes on undisturbed, and so stays on its hart. */
		p->slice_end = now + check_interval();
	}
	plan_check(m, now);
}
