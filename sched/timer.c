#include "sched/timer.h"
#include "sched/wheel.h"
#include "sched/woken.h"

/* After a visit that fires several timers, so that timers that lie thick share interrupts. */
#define FIRING_INTERVAL (8 * MICROSECOND)
#define RETRY_WITHOUT_MEMORY MILLISECOND

struct g *(*timer_create_g)(void (*fn)(void *), void *arg);

/* Ends the start of a timer that may be the next to fire. */
ALWAYS_INLINE void file_and_unlock(wheel_t *wheel, struct timer *t)
{
	struct p *p = container_of(wheel, struct p, wheel);
	int64_t planned = wheel->next_visit;

	wheel_file(wheel, t);

	int64_t visit = wheel->next_visit;

	spin_unlock(&wheel->lock);
	if (visit == planned)
		return;
	if (likely(p == this_m()->p)) {
		alarm_no_later_than(visit);
	} else { /* either this sees the M that watches it, or that M sees the timer */
		word_fence();
		hart_request(&word_load(&p->m)->hart, HART_RING_ALARM);
	}
}

/* Returns t's wheel, locked, with t taken out of its lists; NULL if t is not pending. */
ALWAYS_INLINE wheel_t *unlink_pending(struct timer *t)
{
	for (wheel_t *wheel; (wheel = word_load_acquire(&t->wheel));) {
		spin_lock(&wheel->lock);
		if (likely(word_load(&t->wheel) == wheel)) {
			list_remove(&t->link);
			return wheel;
		}
		spin_unlock(&wheel->lock);
	}
	return NULL;
}

ALWAYS_INLINE bool cancel(struct timer *t)
{
	wheel_t *wheel = unlink_pending(t);

	if (!wheel)
		return false;
	word_store_release(&t->wheel, NULL);
	spin_unlock(&wheel->lock);
	return true;
}

bool timer_cancel(struct timer *t)
{
	return cancel(t);
}

void timer_wake_at(struct g *g, int64_t deadline)
{
	wheel_t *wheel = this_m()->wheel;

	spin_lock(&wheel->lock);
	word_store(&g->timer.wheel, wheel);
	word_store(&g->timer.deadline, deadline);
	if (wheel_try_file_later(wheel, &g->timer, deadline))
		spin_unlock(&wheel->lock);
	else
		file_and_unlock(wheel, &g->timer);
}

void timer_init(struct timer *t, void (*fn)(void *), void *arg)
{
	*t = (struct timer){.fn = fn, .arg = arg};
}

static NOINLINE void start_soon(struct timer *t, wheel_t *wheel)
{
	file_and_unlock(wheel, t);
	hart_unmask();
}

ALWAYS_INLINE void finish_start(struct timer *t, int64_t deadline, wheel_t *wheel)
{
	t->deadline = deadline;
	if (!wheel_try_file_later(wheel, t, deadline))
		return start_soon(t, wheel);
	spin_unlock(&wheel->lock);
	hart_unmask();
}

/* A pending timer stays on its wheel, so there is no moment at which a stop could miss it. */
static NOINLINE void move(struct timer *t, int64_t deadline, wheel_t *locked)
{
	if (!t->fn)
		panic("timer_start of a timer without a function: call timer_init first");
	spin_unlock(&locked->lock);

	wheel_t *wheel = unlink_pending(t);

	if (wheel)
		return finish_start(t, deadline, wheel);
	hart_unmask();
	timer_start(t, deadline);
}

void timer_start(struct timer *t, int64_t deadline)
{
	hart_mask();

	wheel_t *wheel = this_m()->wheel;

	spin_lock(&wheel->lock);
	/* By compare-and-swap, as a G on another P may be starting t too. */
	if (unlikely(!t->fn) || !word_cas_acquire(&t->wheel, NULL, wheel))
		return move(t, deadline, wheel);
	finish_start(t, deadline, wheel);
}

bool timer_stop(struct timer *t)
{
	hart_mask();

	bool was_pending = cancel(t);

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
	/* The last touch: whoever sees this may free t, or begin another wait. */
	word_store_release(&t->wheel, NULL);
	return g;
}

void timers_fire(struct p *p, int64_t now)
{
	wheel_t *wheel = &p->wheel;
	size_t woken = 0;

	spin_lock(&wheel->lock);
	wheel_advance(wheel, now);

	link_t *next = wheel->expired.next;

	for (int i = 0; i < WHEEL_VISIT_LIMIT && next != &wheel->expired; i++) {
		struct timer *t = container_of(next, struct timer, link);

		next = next->next;

		struct g *g = fire(wheel, t, now);

		if (g) {
			wake(g);
			woken++;
		}
	}
	list_drop_up_to(&wheel->expired, next);
	wheel_plan_visit(wheel);
	if (woken > 1)
		wheel_put_off_visit(wheel, now + FIRING_INTERVAL);
	spin_unlock(&wheel->lock);
	count_up(&this_m()->stats.timer_wakes, woken);
}
