/*
 * A timer on this P's wheel that is not due soon. Most timeouts are stopped long before then, so it
 * only joins a list, which the wheel sorts later. The rest is sched/timer.c. Part of <hartgo.h>.
 */
#pragma once

#define HARTGO_TIMER_PENDING 1 /* in t->home */
#define HARTGO_HART_WHEEL 120  /* the offset of hart->wheel */

/* The start of a wheel. */
struct hartgo_wheel_door {
	struct hartgo_spinlock lock;
	struct hartgo_link unsorted;
	int64_t file_before; /* later deadlines can wait in `unsorted` for the next visit */
};

/* Called masked, with what the swap on the lock of this P's wheel returned. They unmask. */
void hartgo_timer_start(struct timer *t, int64_t deadline, uintptr_t was_locked);
bool hartgo_timer_stop(struct timer *t, uintptr_t was_locked);

HARTGO_INLINE struct hartgo_wheel_door *hartgo_this_wheel(void)
{
	return *(struct hartgo_wheel_door **)((char *)hart_pointer + HARTGO_HART_WHEEL);
}

HARTGO_INLINE void timer_start(struct timer *t, int64_t deadline)
{
	hart_mask();

	struct hartgo_wheel_door *wheel = hartgo_this_wheel();
	uintptr_t was_locked = word_swap_acquire(&wheel->lock.held, (uintptr_t)wheel);

	if (__builtin_expect(was_locked || word_load(&t->home) != (uintptr_t)wheel ||
				     deadline <= wheel->file_before,
			     0)) {
		hartgo_timer_start(t, deadline, was_locked);
		return;
	}
	word_store(&t->home, (uintptr_t)wheel + HARTGO_TIMER_PENDING);
	t->deadline = deadline;
	hartgo_link_insert(&wheel->unsorted, &t->link, &t->link);
	word_store_release(&wheel->lock.held, 0);
	hart_unmask();
}

HARTGO_INLINE bool timer_stop(struct timer *t)
{
	hart_mask();

	struct hartgo_wheel_door *wheel = hartgo_this_wheel();
	uintptr_t was_locked = word_swap_acquire(&wheel->lock.held, (uintptr_t)wheel);

	if (__builtin_expect(was_locked ||
				     word_load(&t->home) != (uintptr_t)wheel + HARTGO_TIMER_PENDING,
			     0))
		return hartgo_timer_stop(t, was_locked);
	word_store(&t->home, (uintptr_t)wheel);
	hartgo_link_remove(&t->link);
	word_store_release(&wheel->lock.held, 0);
	hart_unmask();
	return true;
}
