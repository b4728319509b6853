/*
 * A timer always has a home: the wheel whose lock guards it. It moves to the wheel of the P that
 * starts it, under the locks of both. So there is no moment at which a stop could miss it.
 */
#include "sched/timer.h"
#include "sched/wheel.h"
#include "sched/woken.h"

/* After a visit that fires several timers, so that timers that lie thick share interrupts. */
#define FIRING_INTERVAL (8 * MICROSECOND)
/* Back to back, visits and portions of packing would starve the Gs that could free memory. */
#define PACKING_INTERVAL (12 * MICROSECOND)
#define RETRY_WITHOUT_MEMORY MILLISECOND

struct g *(*timer_create_g)(void (*fn)(void *), void *arg);

/* Ends the start of a timer that may be the next to fire. */
ALWAYS_INLINE void file_and_unlock(wheel_t *wheel, struct timer *t)
{
	struct p *p = container_of(wheel, struct p, wheel);
	int64_t planned = wheel->next_visit;

	wheel_file(wheel, t);

	int64_t visit = wheel->next_visit;

	spin_unlock(&wheel->door.lock);
	if (visit == planned)
		return;
	if (likely(p == this_m()->p)) {
		alarm_no_later_than(visit);
	} else { /* either this sees the M that watches it, or that M sees the timer */
		word_fence();
		hart_request(&word_load(&p->m)->hart, HART_RING_ALARM);
	}
}

ALWAYS_INLINE wheel_t *home_of(const struct timer *t)
{
	return (wheel_t *)(word_load(&t->home) & ~(uintptr_t)HARTGO_TIMER_PENDING);
}

ALWAYS_INLINE wheel_t *lock_home(const struct timer *t)
{
	for (;;) {
		wheel_t *wheel = home_of(t);

		spin_lock(&wheel->door.lock);
		if (likely(home_of(t) == wheel))
			return wheel;
		spin_unlock(&wheel->door.lock);
	}
}

/* The lock of t's home is held for these two. */

ALWAYS_INLINE bool take_out(struct timer *t, wheel_t *home)
{
	if (t->home == (uintptr_t)home)
		return false;
	list_remove(&t->link);
	word_store(&t->home, (uintptr_t)home);
	return true;
}

ALWAYS_INLINE void put_in_and_unlock(struct timer *t, wheel_t *home, int64_t deadline)
{
	word_store(&t->home, (uintptr_t)home + HARTGO_TIMER_PENDING);
	word_store(&t->deadline, deadline);
	if (wheel_try_file_later(home, t, deadline))
		spin_unlock(&home->door.lock);
	else
		file_and_unlock(home, t);
}

bool timer_cancel(struct timer *t)
{
	wheel_t *home = lock_home(t);
	bool was_pending = take_out(t, home);

	spin_unlock(&home->door.lock);
	return was_pending;
}

void timer_wake_at(struct g *g, int64_t deadline)
{
	wheel_t *wheel = this_hart()->wheel;

	spin_lock(&wheel->door.lock);
	put_in_and_unlock(&g->timer, wheel, deadline);
}

void timer_init(struct timer *t, void (*fn)(void *), void *arg)
{
	hart_mask();
	*t = (struct timer){.home = fn ? (uintptr_t)this_hart()->wheel : 0, .fn = fn, .arg = arg};
	hart_unmask();
}

/* Ends the inline part's try for the lock. NULL, with no lock held, if t was never set up. */
ALWAYS_INLINE wheel_t *lock_home_instead(const struct timer *t, uintptr_t was_locked)
{
	wheel_t *here = this_hart()->wheel;

	if (!was_locked) {
		if (likely(home_of(t) == here))
			return here;
		spin_unlock(&here->door.lock);
	}
	return home_of(t) ? lock_home(t) : NULL;
}

void hartgo_timer_start(struct timer *t, int64_t deadline, uintptr_t was_locked)
{
	wheel_t *here = this_hart()->wheel, *home = lock_home_instead(t, was_locked);

	if (unlikely(!home))
		panic("timer_start of a timer without a function: call timer_init first");
	take_out(t, home);
	/* Only a try, since another M may hold the two locks the other way round. */
	if (home != here && spin_try_lock(&here->door.lock)) {
		word_store(&t->home, (uintptr_t)here);
		spin_unlock(&home->door.lock);
		home = here;
	}
	put_in_and_unlock(t, home, deadline);
	hart_unmask();
}

bool hartgo_timer_stop(struct timer *t, uintptr_t was_locked)
{
	wheel_t *home = lock_home_instead(t, was_locked);
	bool was_pending = home && take_out(t, home);

	if (home)
		spin_unlock(&home->door.lock);
	hart_unmask();
	return was_pending;
}

/* The wheel's lock is held, and t is in none of its lists. Returns the G to wake, if any. */
ALWAYS_INLINE struct g *fire(wheel_t *wheel, struct timer *t, int64_t now)
{
	struct g *g = timer_owner(t);

	if (likely(g)) {
		if (!word_cas(&g->winner, NULL, TIMED_OUT))
			g = NULL;
	} else if ((g = timer_create_g(t->fn, t->arg))) {
		/* world_visit() may be looking. word_store_release() cannot store a byte. */
		__atomic_store_n(&g->status, G_ACTIVE, __ATOMIC_RELEASE);
	} else {
		t->deadline = now + RETRY_WITHOUT_MEMORY;
		wheel_file(wheel, t);
		return NULL;
	}
	word_store(&t->home, (uintptr_t)wheel);
	return g;
}

ALWAYS_INLINE void end_visit(wheel_t *wheel, link_t *next, size_t woken, bool rests, int64_t until)
{
	list_drop_up_to(&wheel->expired, next);
	wheel_plan_visit(wheel);
	if (rests)
		wheel_put_off_visit(wheel, until);
	spin_unlock(&wheel->door.lock);
	count_up(&this_m()->stats.timer_wakes, woken);
}

void timers_fire(struct p *p, int64_t now)
{
	wheel_t *wheel = &p->wheel;
	size_t woken = 0;

	spin_lock(&wheel->door.lock);
	wheel_advance(wheel, now);

	link_t *next = wheel->expired.next;

	for (int i = 0; i < WHEEL_VISIT_LIMIT && next != &wheel->expired; i++) {
		struct timer *t = container_of(next, struct timer, link);
		bool starts_g = !timer_owner(t);

		next = next->next;

		struct g *g = fire(wheel, t, now);

		if (g) {
			wake(g);
			woken++;
		}
		if (unlikely(starts_g) && shortage_portion_is_due())
			return end_visit(wheel, next, woken, true, clock_now() + PACKING_INTERVAL);
	}
	end_visit(wheel, next, woken, woken > 1, now + FIRING_INTERVAL);
}
