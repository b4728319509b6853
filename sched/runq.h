/*
 * A P's local queue: a ring without a lock, and the runnext slot in front of it.
 *
 * Only the M that holds the P adds Gs. It and thieves both take them, by a compare-and-swap on
 * head. Two orders make that safe:
 *  - tail is stored with release, so whoever sees the new tail sees the slot and its G;
 *  - head is moved with release, so a slot has been read before the owner can fill it again.
 * A thief may read a slot that is being refilled, but then head has moved and its swap fails.
 */
#pragma once

#include "sched/types.h"

/* Moves the older half of a full ring to the global queue, unless thieves have made room. */
HIDDEN void runq_overflow(struct runq *q);
/* The caller knows that there is room. */
void runq_append_list(struct runq *q, struct g_list gs);

/* For any M. */
static inline size_t runq_ring_length(const struct runq *q)
{
	uint64_t head = word_load_acquire(&q->head); /* before tail, or it could be ahead of it */

	return MIN(word_load(&q->tail) - head, (uint64_t)RUNQ_SIZE);
}

/* The rest is for the owner. */

ALWAYS_INLINE bool runq_is_empty(const struct runq *q)
{
	return !word_load(&q->runnext) && word_load(&q->head) == q->tail;
}

ALWAYS_INLINE struct g **runq_slot(struct runq *q, uint64_t position)
{
	struct g **ring = q->ring; /* as a pointer, the compiler folds its offset into the access */

	return ring + position % RUNQ_SIZE;
}

/* The caller knows that there is room. */
ALWAYS_INLINE void runq_append(struct runq *q, uint64_t tail, struct g *g)
{
	word_store(runq_slot(q, tail), g);
	word_store_release(&q->tail, tail + 1);
}

/* Takes the G at `head`. False if a thief was first. */
ALWAYS_INLINE bool runq_take_at(struct runq *q, uint64_t head, struct g **g)
{
	*g = word_load(runq_slot(q, head));
	return word_cas_release(&q->head, head, head + 1);
}

ALWAYS_INLINE void runq_make_room(struct runq *q)
{
	if (unlikely(q->tail - word_load_before_stores(&q->head) == RUNQ_SIZE))
		rare_call(runq_overflow, q);
}

ALWAYS_INLINE void runq_push(struct runq *q, struct g *g)
{
	runq_make_room(q);
	runq_append(q, q->tail, g);
}

ALWAYS_INLINE struct g *runq_pop(struct runq *q)
{
	for (uint64_t head; (head = word_load(&q->head)) != q->tail;) {
		struct g *g;

		if (runq_take_at(q, head, &g))
			return assume_not_null(g);
	}
	return NULL;
}

/* Puts g in runnext, and the G that was there in the ring. It ends in a full fence. */
ALWAYS_INLINE void runq_push_next(struct runq *q, struct g *g)
{
	word_store(&q->runnext_seen, false);

	struct g *displaced = word_swap(&q->runnext, g);

	if (displaced) {
		runq_push(q, displaced);
		word_fence();
	}
}

ALWAYS_INLINE struct g *runq_take_next(struct runq *q)
{
	return word_take(&q->runnext);
}
