/*
 * Real-time Gs wait in one queue for all Ps, and pinned Gs in a queue of their M's. Both queues are
 * in order of rank. A real-time G gives way only to a better one, or after a slice to an equal one.
 */
#pragma once

#include "sched/gqueue.h"

/* Queues a G that is real-time, pinned or both, and gets a hart for it. */
void ranked_add(struct g *g, bool ahead_of_equals);

/* The M that holds a P and runs the G with the worst rank, if that is worse than `rank`. */
struct m *find_outranked_m(int rank);
/* Interrupts that M, if there is one. */
void find_p_for_hungry_m(int rank);

ALWAYS_INLINE bool realtime_g_may_wait(const struct m *m)
{
	return unlikely(g_queue_length(&sched.realtime) | g_queue_length(&m->pinned));
}

/* Whoever queues a real-time G sees the new rank, or m's next look at the queue sees that G. */
ALWAYS_INLINE void set_running_rank(struct m *m, int rank)
{
	if (unlikely(m->running_rank != rank)) {
		word_store(&m->running_rank, rank);
		word_fence();
	}
}

/* This M will not run the first real-time G, though it may have been asked to. Finds another. */
void pass_realtime_g_on(void);

/* The best rank among the Gs that wait for m alone. */
int pinned_rank(struct m *m);
/* The best rank that waits and may run on m. */
int waiting_rank(struct m *m);
/* That G, if it is real-time. */
struct g *realtime_take(struct m *m);
