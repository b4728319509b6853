#include "sched/woken.h"
#include "sched/account.h"
#include "sched/favour.h"
#include "sched/place.h"

static void deliver_with_traits(struct m *m, struct g *g)
{
	if (is_only_timed(g)) { /* it goes with the others, as if it had no traits */
		account_runnable(g);
		word_store(&g->status, G_ACTIVE);
		g_list_push(&m->woken, g);
	} else if (sched.options.policy && word_load(&g->status) == G_NOT_STARTED) {
		place(g, TASK_NEW);
	} else {
		place(g, TASK_WOKEN);
	}
}

void deliver_woken(struct m *m)
{
	if (unlikely(m->woken_with_traits.length)) {
		/* The list stays as it is meanwhile, for the sake of sched/deadlock.c. */
		struct g_list gs = m->woken_with_traits;

		for (struct g *g; (g = g_list_pop(&gs));)
			deliver_with_traits(m, g);
		word_store_release(&m->woken_with_traits.length, 0);
	}
	if (m->woken.length)
		deliver_favoured(&m->woken, false);
}
