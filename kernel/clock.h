/* The time, in nanoseconds, and each hart's one alarm. */
#pragma once

#include "kernel/hart.h"

void clock_init(uint64_t ticks_per_second);

/* The length of a tick, rounded up. */
int64_t clock_resolution(void);

/* The first tick at which time_now() has reached `deadline`. */
uint64_t clock_tick_at(int64_t deadline);

/* Sets this hart's alarm. FOREVER turns it off. Called masked. */
HIDDEN void alarm_set(int64_t deadline);

ALWAYS_INLINE void alarm_no_later_than(int64_t deadline)
{
	if (unlikely(deadline < this_hart()->alarm))
		rare_call(alarm_set, deadline);
}
