/*
 * Queues of parked Gs. Each is guarded by the lock of the object that it is part of.
 *
 * To keep the common steps short, the first waiter's `prev` is stale, and so is `last` until there
 * are two.
 *
 * A wait with a deadline, or on several channels, is contested: it can end in more than one way.
 * The first to set g->winner ends it. The G removes the waiters that lost when it runs again.
 */
#pragma once

#include "sched/park.h"
#include "sched/timer.h"

#define PORTION 64 /* of Gs to handle between two chances for an interrupt */

/* Lets interrupts in between two portions. The caller makes sure that the lock is not freed. */
static inline void pause_between_portions(spinlock_t *lock)
{
	spin_unlock(lock);
	hart_unmask();
	hart_mask();
	spin_lock(lock);
}

ALWAYS_INLINE bool deadline_has_passed(int64_t deadline)
{
	return deadline != FOREVER && deadline <= time_now();
}

/* q is not empty. */
ALWAYS_INLINE waiter_t *waitq_last(const waitq_t *q)
{
	return q->first->next ? q->last : q->first;
}

ALWAYS_INLINE void waitq_append(waitq_t *q, waiter_t *w)
{
	w->next = NULL;
	if (likely(!q->first)) {
		word_store(&q->first, w);
	} else {
		w->prev = waitq_last(q);
		w->prev->next = w;
		q->last = w;
	}
}

/* Behind its betters, and behind or ahead of its equals. */
ALWAYS_INLINE void waitq_insert_by_rank(waitq_t *q, waiter_t *w, bool ahead_of_equals)
{
	int goes_behind = word_load(&w->g->rank) - ahead_of_equals;
	waiter_t *prev =
		q->first && word_load(&q->first->g->rank) <= goes_behind ? waitq_last(q) : NULL;

	while (prev && prev != q->first && word_load(&prev->g->rank) > goes_behind)
		prev = prev->prev;
	if (!prev && q->first)
		q->last = waitq_last(q);
	w->prev = prev;
	w->next = prev ? prev->next : q->first;
	*(w->next ? &w->next->prev : &q->last) = w;
	word_store(prev ? &prev->next : &q->first, w);
}

static inline bool waitq_contains(const waitq_t *q, const waiter_t *w)
{
	const waiter_t *other = q->first;

	while (other && other != w)
		other = other->next;
	return other;
}

/* w is on q, unless it is contested and a waker has taken it off already. */
ALWAYS_INLINE void waitq_remove(waitq_t *q, waiter_t *w)
{
	if (likely(q->first == w)) {
		word_store(&q->first, w->next);
	} else if (w->prev) {
		w->prev->next = w->next;
		*(w->next ? &w->next->prev : &q->last) = w->prev;
	}
}

/* Ends the wait of the first G that is still waiting. The caller must ready it. */
ALWAYS_INLINE waiter_t *waitq_take(waitq_t *q)
{
	for (waiter_t *w; (w = q->first);) {
		word_store(&q->first, w->next);
		if (likely(!w->contested))
			return w;
		w->prev = NULL;
		if (word_cas(&w->g->winner, NULL, w))
			return w;
	}
	return NULL;
}

/* Counts a wait that a device can end: see sched/deadlock.c. */
ALWAYS_INLINE void count_outside_wait(int change)
{
	if (likely(!(word_load(&this_g()->traits) & G_SYSTEM)))
		count_up(&this_m()->outside_waits, change);
}

/* Parks in a contested wait. Returns the winner, or TIMED_OUT. */
ALWAYS_INLINE waiter_t *park_until(int64_t deadline)
{
	if (deadline != FOREVER)
		timer_wake_at(this_g(), deadline);
	park();

	waiter_t *winner = word_load(&this_g()->winner);

	if (deadline != FOREVER && winner != TIMED_OUT)
		timer_cancel(&this_g()->timer);
	return winner;
}

/* The two halves of waitq_park(), with the lock held and then free. */
ALWAYS_INLINE void waitq_begin_wait(enum g_status reason, int64_t deadline)
{
	set_waiting(reason);
	if (deadline != FOREVER) {
		word_store(&this_g()->winner, NULL);
		this_g()->waiter.contested = true;
	}
}

bool waitq_finish_contested_wait(waitq_t *q, spinlock_t *lock, int64_t deadline);

ALWAYS_INLINE bool waitq_finish_wait(waitq_t *q, spinlock_t *lock, int64_t deadline)
{
	if (deadline != FOREVER)
		return waitq_finish_contested_wait(q, lock, deadline);
	park();
	return true;
}

/*
 * For a G that has put its own waiter on q: unlocks and parks. Returns false at the deadline.
 * Either way the G is off the queue and the lock is free.
 */
ALWAYS_INLINE bool waitq_park(waitq_t *q, spinlock_t *lock, enum g_status reason, int64_t deadline)
{
	word_store(&this_g()->awaited, q);
	waitq_begin_wait(reason, deadline);
	spin_unlock(lock);
	return waitq_finish_wait(q, lock, deadline);
}

/* The same, from the back of the queue. */
ALWAYS_INLINE bool waitq_wait(waitq_t *q, spinlock_t *lock, enum g_status reason, int64_t deadline)
{
	waitq_append(q, &this_g()->waiter);
	return waitq_park(q, lock, reason, deadline);
}

/* Ends a portion of the waits, and adds the Gs to `gs`. True if more may be left. */
bool waitq_take_some(waitq_t *q, struct g_list *gs, bool closed);

/* Readies Gs in order. It unmasks now and then, as there may be a million. */
void ready_all(struct g_list gs);
