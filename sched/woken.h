/* Readying Gs for a timer or a device: collect them under its lock, then deliver them together. */
#pragma once

#include "sched/trace.h"

ALWAYS_INLINE void wake(struct g *g)
{
	struct m *m = this_m();

	if (unlikely(word_load(&g->traits))) {
		TRACE((void)rare_call(trace_woken, g));
		g_list_push(&m->woken_with_traits, g);
		return;
	}
	word_store(&g->status, G_ACTIVE);
	g_list_push(&m->woken, g);
}

static inline size_t woken_count(const struct m *m)
{
	return word_load(&m->woken.length) + word_load(&m->woken_with_traits.length);
}

/* For another M. In this order, a G that passes from one list to the other is seen in one. */
static inline bool has_woken_gs(const struct m *m)
{
	return word_load_acquire(&m->woken_with_traits.length) || word_load(&m->woken.length);
}

/* No lock is held. */
void deliver_woken(struct m *m);
