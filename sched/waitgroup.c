/* Wait groups. Only a wait that blocks, and the add that ends it, take the lock. */
#include "sched/waitq.h"

#define HAS_WAITERS 1
#define ONE 2 /* on the counter */

/* w->lock is held, and nobody waits any more. Another G may be adding to the counter already. */
ALWAYS_INLINE void clear_flag_and_unlock(struct waitgroup *w)
{
	word_and(&w->state, ~HAS_WAITERS);
	spin_unlock(&w->lock);
}

static NOINLINE void release_several(struct waitgroup *w)
{
	struct g_list waiting = {0};

	while (waitq_take_some(&w->waiters, &waiting, false))
		pause_between_portions(&w->lock);
	clear_flag_and_unlock(w);
	ready_all(waiting);
	hart_unmask();
}

/* The waiters keep w alive until they are readied, which comes last. */
static NOINLINE void release_waiters(struct waitgroup *w)
{
	hart_mask();
	spin_lock(&w->lock);

	waiter_t *only = w->waiters.first;

	if (!only || only->next)
		return release_several(w);
	w->waiters.first = NULL;
	clear_flag_and_unlock(w);
	ready(only->g);
	hart_unmask();
}

void waitgroup_add(struct waitgroup *w, int delta)
{
	intptr_t change = (intptr_t)delta * ONE;
	intptr_t state = word_add(&w->state, change) + change;

	if (unlikely(state < 0))
		panic("negative waitgroup counter");
	if (state == HAS_WAITERS && delta)
		release_waiters(w);
}

void waitgroup_done(struct waitgroup *w)
{
	waitgroup_add(w, -1);
}

/* w->lock is held. False if the counter is 0. */
static bool flag_unless_done(struct waitgroup *w)
{
	for (intptr_t state; (state = word_load_acquire(&w->state)) >= ONE;)
		if (word_cas(&w->state, state, state | HAS_WAITERS))
			return true;
	return false;
}

void waitgroup_wait(struct waitgroup *w)
{
	hart_mask();
	spin_lock(&w->lock);
	if (flag_unless_done(w))
		waitq_wait(&w->waiters, &w->lock, G_WAITGROUP, FOREVER);
	else
		spin_unlock(&w->lock);
	hart_unmask();
}
