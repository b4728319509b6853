#include "sched/waitq.h"
#include "sched/gqueue.h"

#define READY_PORTION 16 /* under a policy, readying a G takes hundreds of instructions */

bool waitq_finish_contested_wait(waitq_t *q, spinlock_t *lock, int64_t deadline)
{
	waiter_t *w = &this_g()->waiter;
	bool timed_out = park_until(deadline) == TIMED_OUT;

	if (timed_out) {
		spin_lock(lock);
		waitq_remove(q, w);
		spin_unlock(lock);
	}
	w->contested = false;
	return !timed_out;
}

bool waitq_take_some(waitq_t *q, struct g_list *gs, bool closed)
{
	for (int i = 0; i < PORTION; i++) {
		waiter_t *w = waitq_take(q);

		if (!w)
			return false;
		w->closed = closed;
		g_list_push(gs, w->g);
		if (w->contested && shortage_portion_is_due())
			break;
	}
	return true;
}

void ready_all(struct g_list gs)
{
	for (struct g *g; (g = g_list_pop(&gs));) {
		ready(g);
		if (gs.length % READY_PORTION == READY_PORTION - 1) {
			hart_unmask();
			hart_mask();
		}
	}
}
