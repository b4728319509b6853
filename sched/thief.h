/* A thief's two decisions: whom to rob, and of how much. labs/stealing has students write them. */
#pragma once

#include "sched/types.h"

/* A round visits the Ps first, first + step, first + 2 * step and so on, modulo their number. */
struct victim_order {
	uint32_t first, step;
};

/* Reaches each P once. It is random, so that thieves do not all fall on one victim. */
struct victim_order choose_victim_order(struct m *m, uint32_t p_count);

/* Moves the older half of the victim's ring, rounded up, to q's empty one. Returns how many. */
size_t runq_steal_half(struct runq *q, struct runq *victim);
