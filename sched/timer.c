/*
 * A timer always has a home: the wheel whose lock guards it. It moves to the wheel of the P that
 * starts it, under the locks of both. So there is no moment at which a stop could miss it.
 */
#include "sched/timer.h"
#include "sched/woken.h"

/* After a visit that fires several timers, so that timers that lie thick share interrupts. */
#define FIRING_INTERVAL (8 * MICROSECOND)
/* Back to back, visits and portions of packing would starve the Gs that could free memory. */
#define PACKING_INTERVAL (12 * MICROSECOND)
#define RETRY_WITHOUT_MEMORY MILLISECOND
#define STARTING_COSTS_MORE 3 /* of a visit's room: to make a G is dearer than to wake one */

struct g *(*timer_create_g)(void (*fn)(void *), void *arg);

/* The wheel needs its next visit sooner than planned. Its lock is free. */
void timers_bring_forward(wheel_t *wheel)
{
	struct p *p = container_of(wheel, struct p, wheel);

	if (likely(p == this_m()->p)) {
		int64_t visit = word_load(&wheel->next_visit);

		if (visit < this_hart()->alarm)
			alarm_set(visit);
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

/* The lock of t's home is held. */
ALWAYS_INLINE bool take_out(struct timer *t, wheel_t *home)
{
	if (t->home == (uintptr_t)home)
		return false;
	list_remove(&t->link);
	word_store(&t->home, (uintptr_t)home);
	return true;
}

bool timer_cancel(struct timer *t)
{
	wheel_t *home = lock_home(t);
	bool was_pending = take_out(t, home);

	spin_unlock(&home->door.lock);
	return was_pending;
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
	timer_put_in_and_unlock(t, home, deadline);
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

/* The wheel's lock is held, and t is in none of its lists. */
static void start_g_for(struct timer *t)
{
	struct g *g = timer_create_g(t->fn, t->arg);

	if (!g) {
		t->deadline = time_now() + RETRY_WITHOUT_MEMORY;
		wheel_file_at(home_of(t), t, firing_tick(t->deadline));
		return;
	}
	/* world_visit() may be looking. word_store_release() cannot store a byte. */
	__atomic_store_n(&g->status, G_ACTIVE, __ATOMIC_RELEASE);
	word_store(&t->home, t->home - HARTGO_TIMER_PENDING);
	wake(g);
}

int64_t timers_fire(wheel_t *wheel, int64_t now)
{
	size_t woken_before = woken_count(this_m());
	int64_t rest_until = 0;

	spin_lock(&wheel->door.lock);
	wheel_advance(wheel, now);

	link_t *next = wheel->expired.next;

	for (long room = WHEEL_VISIT_LIMIT; next != &wheel->expired && room > 0; room--) {
		struct timer *t = container_of(next, struct timer, link);
		struct g *g = timer_owner(t);

		next = next->next;
		if (likely(g)) {
			word_store(&t->home, (uintptr_t)wheel);
			if (word_cas(&g->winner, NULL, TIMED_OUT))
				wake(g);
			continue;
		}
		rare_call(start_g_for, t);
		room -= STARTING_COSTS_MORE;
		if (shortage_portion_is_due()) {
			rest_until = time_now() + PACKING_INTERVAL;
			break;
		}
	}
	list_drop_up_to(&wheel->expired, next);

	size_t woken = woken_count(this_m()) - woken_before;
	int64_t next_visit = wheel_plan_visit(wheel, rest_until
							     ?: woken > 1 ? now + FIRING_INTERVAL
									  : 0);

	spin_unlock(&wheel->door.lock);
	count_up(&this_m()->stats.timer_wakes, woken);
	return next_visit;
}
