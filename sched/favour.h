/*
 * A G that a timer or a device wakes is favoured: it runs at once, ahead of the Gs that were
 * waiting and in place of the one that was running. The Gs that it starts or readies follow it, so
 * that a reply passes through a chain of Gs as promptly. So that a flood of wake-ups starves
 * nobody, favour is rationed. A P starts with a slice of credit, spends it while it favours, and
 * earns it back at the same rate while it does not. Under a flood each side gets half of the time.
 */
#pragma once

#include "sched/trace.h"

/* A woken G runs this long before another wake-up may preempt it. */
#define WOKEN_TURN (100 * MICROSECOND)

/* System Gs and pinned Gs are always favoured, as they cannot wait in the ordinary queues. */
static inline bool favoured_g_waits(const struct m *m, const struct p *p)
{
	return g_queue_length(&p->woken) | g_queue_length(&m->pinned) |
	       g_queue_length(&p->followers);
}

/* Makes them ordinary Gs. True if there were any, which the caller must announce. */
static inline bool dismiss_followers(struct p *p)
{
	return send_all_gs(&sched.global, &p->followers, WHY_DISMISSED);
}

/* Books the favour given so far, and returns the credit that is left. */
static inline int64_t favour_credit(struct p *p, int64_t now)
{
	/* favour_clock is the time at which the credit will be full again. */
	if (p->favouring_since) {
		p->favour_clock =
			MAX(p->favour_clock, p->favouring_since) + 2 * (now - p->favouring_since);
		p->favouring_since = now;
	}
	return sched.options.slice - MAX(p->favour_clock - now, 0);
}

/* Finds a P for the Gs, and empties the list. `always` favours them in every preemption mode. */
void deliver_favoured(struct g_list *gs, bool always);
