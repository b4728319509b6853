/*
 * Stopping and starting Gs. Every primitive is built from the same three steps:
 *
 *	the G that waits                    the G that wakes it
 *	1. set_waiting(reason), and join
 *	   a wait queue under its lock
 *	2. unlock, then park()              3. take it off the queue, unlock, then ready(g)
 *
 * Step 3 may come before step 2. That loses nothing: the G stays masked from step 1 until it has
 * switched away, and an M that picks it early waits until then.
 */
#pragma once

#include "sched/idle.h"
#include "sched/pick.h"

/* Where new Gs begin. sched/g.c sets it. */
extern HIDDEN void (*g_entry)(void);

HIDDEN struct stack *stack_for_new_g(void);

/* These give a new G its stack, and return the stack pointer to start it with. */

ALWAYS_INLINE uintptr_t start_on(struct g *g, struct stack *stack)
{
	g->stack = stack;
	context_prepare(context_of(g), g_entry);
	return (uintptr_t)stack;
}

ALWAYS_INLINE uintptr_t bind_stack(struct g *g)
{
	return start_on(g, pool_try_get(POOL_STACKS) ?: (void *)rare_call(stack_for_new_g, 0));
}

/* Leaves *next, which may be NULL, for g0 to run. Otherwise as make_current(). */
ALWAYS_INLINE uintptr_t divert_to_g0(struct g **next)
{
	struct m *m = this_m();

	m->successor = *next;
	*next = &m->g0;
	word_store(&m->current, &m->g0);
	return context_claim(context_of(&m->g0));
}

/*
 * Makes *next the M's current G, and returns its stack pointer. If it is NULL, or has not left its
 * last hart yet, g0 takes its place. To wait for that hart here could be to wait for ever, since it
 * may want the G that is running now.
 */
ALWAYS_INLINE uintptr_t make_current(struct g **next)
{
	struct g *g = *next;
	uintptr_t sp = likely(g) ? context_claim(context_of(g)) : 0;

	if (unlikely(!sp)) {
		if (!g || g->stack)
			return divert_to_g0(next);
		sp = bind_stack(g);
	}
	word_store(&this_m()->current, g);
	return sp;
}

/* Goes straight from G to G. With NULL, the M looks for work. Returns when this G runs again. */
ALWAYS_INLINE void switch_to(struct g *next)
{
	uintptr_t sp = make_current(&next);

	context_switch(context_of(next), sp);
}

ALWAYS_INLINE void set_waiting(enum g_status reason)
{
	word_store(&this_g()->status, reason);
}

/* Runs other Gs until this one has been readied and picked. */
ALWAYS_INLINE void park(void)
{
	switch_to(pick());
}

HIDDEN void ready_slowly(struct g *g);

/* Makes a new or waiting G the next to run here. No lock is held. */
ALWAYS_INLINE void ready(struct g *g)
{
	struct runq *q = this_m()->ready_queue;

	if (unlikely(word_load(&g->traits) || !q)) {
		rare_call(ready_slowly, g);
		return;
	}
	word_store(&g->status, G_ACTIVE);
	runq_push_next(q, g);
	wake_p_if_needed();
}
