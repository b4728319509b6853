/*
 * A contended mutex. Unlocking frees it and readies the first waiter, and a running G may take it
 * before that one does: this saves a switch each time. Once the first waiter has waited 1 ms, the
 * mutex is handed to it directly instead.
 *
 * MUTEX_HAS_WAITERS sends the holder's unlock here. While a readied waiter is on its way the flag
 * is clear, and it is up to that waiter to set it again for those behind it.
 *
 * Waiters that have a rank queue by it, lend it to the holder (sched/inherit.h), and are not
 * overtaken by a lesser G.
 */
#include "sched/inherit.h"
#include "sched/waitq.h"

#define STARVATION_LIMIT MILLISECOND

/* m->lock is held for these three. */
static uintptr_t held_by(const struct g *g, const struct mutex *m)
{
	return (uintptr_t)g | (m->waiters.first ? MUTEX_HAS_WAITERS : 0);
}

/* Takes m if it is free. Otherwise makes sure that its holder will look at the queue. */
ALWAYS_INLINE bool take_or_flag(struct mutex *m)
{
	for (;;) {
		uintptr_t owner = word_load(&m->owner);

		if (word_cas_acquire(&m->owner, owner,
				     owner ? owner | MUTEX_HAS_WAITERS : held_by(this_g(), m)))
			return !owner;
	}
}

/* One that was overtaken keeps its place. Unlocks and parks; false at the deadline. */
ALWAYS_INLINE bool wait_for_unlock(struct mutex *m, int64_t deadline, bool was_overtaken,
				   struct donor *donor)
{
	struct g *g = this_g();

	waitq_insert_by_rank(&m->waiters, &g->waiter, was_overtaken);
	word_store(&g->awaited_mutex, m);
	waitq_begin_wait(G_MUTEX, deadline);
	spin_unlock(&m->lock);
	if (unlikely(word_load(&g->rank) != NO_RANK))
		inherit_begin_wait(donor);
	return waitq_finish_wait(&m->waiters, &m->lock, deadline);
}

ALWAYS_INLINE bool lock_until(struct mutex *m, int64_t deadline)
{
	struct g *g = this_g();
	struct donor donor;
	bool has_waited = false, locked;

	hart_mask();
	donor.g = NULL;
	g->waiter.since = time_now();
	do {
		spin_lock(&m->lock);
		locked = take_or_flag(m);
		if (locked || (deadline != FOREVER && deadline <= time_now())) {
			spin_unlock(&m->lock);
			break;
		}
		if (!wait_for_unlock(m, deadline, has_waited, &donor))
			break;
		has_waited = true;
	} while (!(locked = g->waiter.ok));

	word_swap(&g->awaited_mutex, NULL); /* with a fence: see lend_rank() */
	if (unlikely(donor.g || word_load(&g->traits) & G_HEIR))
		inherit_end_wait(&donor);
	hart_unmask();
	return locked;
}

/* A copy that knows nothing of deadlines. */
void hartgo_mutex_lock(struct mutex *m)
{
	lock_until(m, FOREVER);
}

bool mutex_lock_until(struct mutex *m, int64_t deadline)
{
	return lock_until(m, deadline);
}

static bool deserves_hand_over(const waiter_t *w)
{
	return word_load(&w->g->rank) < this_g()->own_rank ||
	       time_now() - w->since >= STARVATION_LIMIT;
}

void hartgo_mutex_unlock(struct mutex *m)
{
	hart_mask();
	spin_lock(&m->lock);
	if (unlikely(!word_load(&m->owner)))
		panic("unlock of unlocked mutex");

	waiter_t *w = waitq_take(&m->waiters);

	if (unlikely(!w)) {
		/* Nobody keeps m alive, so freeing it must be the last touch. A new waiter undoes
		 * this. */
		word_store(&m->owner, (uintptr_t)this_g());
		spin_unlock(&m->lock);
		hart_unmask();
		return mutex_unlock(m);
	}
	w->ok = deserves_hand_over(w);
	word_store_release(&m->owner, unlikely(w->ok) ? held_by(w->g, m) : 0);
	word_fence();	       /* before the look at donor_count: see sched/inherit.c */
	spin_unlock(&m->lock); /* m cannot be freed yet: w's G is still waiting for it */
	ready(w->g);
	if (unlikely(word_load(&sched.donor_count)))
		inherit_refresh();
	hart_unmask();
}
