/* A P's pending timers. Starting and stopping one take constant time. */
#pragma once

#include "sched/types.h"

void wheel_init(wheel_t *wheel);

/* The wheel's lock is held for these. */

/* Adds t, whose `wheel` is set. Afterwards next_visit may be earlier. */
void wheel_file(wheel_t *wheel, struct timer *t);
/* Moves the timers that are due to wheel->expired. Empty that, then call wheel_plan_visit(). */
void wheel_advance(wheel_t *wheel, int64_t now);
void wheel_plan_visit(wheel_t *wheel);
void wheel_put_off_visit(wheel_t *wheel, int64_t earliest);
/* Counts the timers for which `counts` is true, up to `most`. */
size_t wheel_count(wheel_t *wheel, bool (*counts)(const struct timer *t), size_t most);

/* Work for one visit, so that a great many timers do not hold off interrupts for long. */
#define WHEEL_VISIT_LIMIT 64

/* Instead of wheel_file(), if the next visit can do that. Most timeouts are stopped before then. */
ALWAYS_INLINE bool wheel_try_file_later(wheel_t *wheel, struct timer *t, int64_t deadline)
{
	if (deadline <= wheel->door.file_before)
		return false;
	list_append(&wheel->door.unsorted, &t->link);
	return true;
}
