/* Timers: starting them on the M's P, and firing them. */
#pragma once

#include "sched/wheel.h"

HIDDEN void timers_bring_forward(wheel_t *wheel);

/* t is not pending, and the lock of its new home is held. */
ALWAYS_INLINE void timer_put_in_and_unlock(struct timer *t, wheel_t *home, int64_t deadline)
{
	word_store(&t->home, (uintptr_t)home + HARTGO_TIMER_PENDING);
	word_store(&t->deadline, deadline);

	bool is_first = wheel_file(home, t, deadline);

	spin_unlock(&home->door.lock);
	if (unlikely(is_first))
		rare_call(timers_bring_forward, home);
}

/* Wakes g at the deadline, unless something else has become g->winner by then. */
ALWAYS_INLINE void timer_wake_at(struct g *g, int64_t deadline)
{
	wheel_t *wheel = this_hart()->wheel;

	spin_lock(&wheel->door.lock);
	timer_put_in_and_unlock(&g->timer, wheel, deadline);
}

/* As timer_stop(). Once it returns, the timer is not being fired either. */
bool timer_cancel(struct timer *t);

/* Fires the due timers, and collects the Gs with wake(). Returns when to call it next. For any M.
 */
int64_t timers_fire(wheel_t *wheel, int64_t now);

/* What g->winner holds after the deadline. */
#define TIMED_OUT ((waiter_t *)1)

/* For a G's own timer, its G; else NULL. */
static inline struct g *timer_owner(const struct timer *t)
{
	return t->fn ? NULL : container_of(t, struct g, timer);
}

/* Makes the G for a timer's function. sched/g.c sets it. */
extern HIDDEN struct g *(*timer_create_g)(void (*fn)(void *), void *arg);
