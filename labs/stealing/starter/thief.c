/*
 * A timid thief, and the starter of labs/stealing. It is correct, so Gs do spread over the Ps. But
 * it takes one G at a time, and all thieves try P0 first.
 */
#include "sched/thief.h"
#include "sched/runq.h"

struct victim_order choose_victim_order(struct m *m, uint32_t p_count)
{
	(void)m;
	(void)p_count;
	return (struct victim_order){.first = 0, .step = 1}; /* TODO: a random order */
}

size_t runq_steal_half(struct runq *q, struct runq *victim)
{
	/* TODO: take half */
	for (;;) {
		uint64_t oldest = word_load_acquire(&victim->head);
		struct g *g;

		if (oldest == word_load_acquire(&victim->tail))
			return 0;
		if (runq_take_at(victim, oldest, &g)) {
			runq_push(q, g);
			return 1;
		}
	}
}
