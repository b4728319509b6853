/*
 * The express lane from an interrupt to the G that it has woken. Usually nothing speaks against
 * running that G at once, and then it need not join a queue to be picked from it a moment later.
 * Each choice here is the one that sched/preempt.c and sched/pick.c would make; any doubt goes
 * there.
 */
#include "sched/express.h"
#include "sched/favour.h"
#include "sched/park.h"
#include "sched/preempt.h"
#include "sched/realtime.h"
#include "sched/turns.h"
#include "sched/woken.h"

/* The woken G, if it is the only one and being real-time is its only trait. */
ALWAYS_INLINE struct g *lone_realtime_g(const struct m *m)
{
	struct g *g = m->woken_with_traits.first;

	return m->woken_with_traits.length == 1 && !m->woken.length &&
			       word_load(&g->traits) == G_REALTIME
		       ? g
		       : NULL;
}

ALWAYS_INLINE void take_realtime_g(struct m *m, struct g *g)
{
	word_store(&m->woken_with_traits.length, 0);
	word_store(&g->status, G_ACTIVE);
	word_store(&m->running_rank, word_load(&g->rank));
	m->p->woken_picked_at = 0;
}

/* On a hart that runs an ordinary G */

static NOINLINE void run_in_its_place(struct g *g)
{
	struct m *m = this_m();

	m->path = THOROUGH_PATH;
	count_up(&m->stats.preemptions, 1);
	word_store_release(&m->p->interrupted, this_g());
	announce_work();
	switch_to(assume_not_null(g));
}

/* It books the favour if so. An idle P would be better than a preemption. */
ALWAYS_INLINE bool may_favour(struct m *m, struct p *p)
{
	if (m->woken.length != 1 || idle_p_count() || g_queue_length(&p->woken))
		return false;

	int64_t now = time_now(), credit = sched.options.slice - MAX(p->favour_clock - now, 0);

	if (now < p->woken_picked_at + WOKEN_TURN || credit < WOKEN_TURN)
		return false;
	p->woken_picked_at = p->favouring_since = now;
	m->ready_queue = NULL;
	word_store(&m->woken.length, 0);
	alarm_no_later_than(now + credit);
	return true;
}

/* On a hart that rests */

ALWAYS_INLINE struct g *first_to_run(struct m *m)
{
	struct g *realtime = NULL;

	if (m->woken_with_traits.length ? !(realtime = lone_realtime_g(m)) : !m->woken.length)
		return NULL;
	if (m->p ? m->p->slice_over || must_leave(m, m->p) : !leave_idleness(m))
		return NULL;
	if (realtime_g_may_wait(m)) /* only now: an M without a P is not asked to run it */
		return NULL;

	struct p *p = m->p;

	p_begin_slice(p);
	if (realtime) {
		take_realtime_g(m, realtime);
		return realtime;
	}

	struct g *g = g_list_pop(&m->woken);

	p->woken_picked_at = time_now();
	m->path = WOKEN_PATH;
	if (m->woken.length) {
		g_queue_join(&p->woken, m->woken);
		word_store(&m->woken.length, 0);
	}
	if (g_queue_length(&p->woken)) {
		alarm_no_later_than(p->woken_picked_at + WOKEN_TURN);
		announce_work();
	}
	return g;
}

struct g *rest(struct m *m)
{
	m->path = RESTING_PATH;
	hart_sleep();
	m->path = THOROUGH_PATH;

	struct g *g = first_to_run(m);

	if (!g)
		finish_thoroughly();
	return g;
}

void finish_interrupt(bool was_asked)
{
	struct m *m = this_m();

	if (m->path == RESTING_PATH)
		return;
	/* On these paths nothing is special about the running G, and nothing urgent waits. */
	if ((m->path == QUICK_PATH || m->path == WOKEN_PATH) && !was_asked &&
	    m->current != &m->g0 && sched.options.preempt == PREEMPT_ASYNC) {
		struct g *g;

		if (likely(!m->woken_with_traits.length)) {
			if (may_favour(m, m->p))
				return run_in_its_place(m->woken.first);
		} else if ((g = lone_realtime_g(m)) && !realtime_g_may_wait(m)) {
			take_realtime_g(m, g);
			return run_in_its_place(g);
		}
	}
	finish_thoroughly();
}
