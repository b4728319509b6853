/* Which G a P runs next. */
#pragma once

#include "sched/gqueue.h"
#include "sched/runq.h"

/*
 * Looks at everything, in order of urgency. NULL if there is no G, if p is NULL, or if the caller
 * is a G and its M has to see to something on g0 first.
 */
struct g *pick_thoroughly(struct p *p);

/* g runs, and rightly so. Notes how much the next pick has to look at, unless something changes. */
void choose_path(struct m *m, const struct g *g);

/* Whether a G that is not favoured waits for p. */
ALWAYS_INLINE bool ordinary_g_waits(const struct p *p)
{
	return word_load(&p->interrupted) || !runq_is_empty(&p->runq) ||
	       g_queue_length(&sched.global) || word_load(&p->tasks->length);
}

/* NULL if there is no G, or if the global queue has its turn. */
ALWAYS_INLINE struct g *pick_locally(struct p *p)
{
	struct g *g = runq_take_next(&p->runq);

	if (!g && likely(p->schedtick < p->global_turn) && (g = runq_pop(&p->runq)))
		p_begin_slice(p);
	return g;
}

/* On the quick path, this M's P. From its queue, as an atomic instruction takes no offset. */
ALWAYS_INLINE struct p *quick_p(void)
{
	return container_of(this_m()->ready_queue, struct p, runq);
}

/*
 * Most picks need only the local queue. All that could come before it hides behind the one test of
 * m->path, which an interrupt resets. NULL if it takes more.
 */
ALWAYS_INLINE struct g *pick_quickly(void)
{
	if (unlikely(this_m()->path < QUICK_PATH))
		return NULL;
	return pick_locally(quick_p());
}

ALWAYS_INLINE struct g *pick(void)
{
	return pick_quickly() ?: pick_thoroughly(this_m()->p);
}
