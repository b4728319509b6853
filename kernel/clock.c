#include "kernel/clock.h"

#define TICK_SCALE_BITS 60 /* leaves room for a clock of up to 16 GHz */

struct hartgo_clock hartgo_clock;
static uint64_t ticks_per_nanosecond; /* times 2^TICK_SCALE_BITS */
static int64_t resolution;

/* Both factors round up, so that an alarm never rings before its time. */
void clock_init(uint64_t ticks_per_second)
{
	resolution = (int64_t)((SECOND + ticks_per_second - 1) / ticks_per_second);
	/* The least that keeps the scale in a word. Shifted ticks then fit for 292 years. */
	while (ticks_per_second << hartgo_clock.shift <= SECOND)
		hartgo_clock.shift++;
	hartgo_clock.scale =
		(((unsigned __int128)SECOND << (64 - hartgo_clock.shift)) + ticks_per_second - 1) /
		ticks_per_second;
	ticks_per_nanosecond =
		(((unsigned __int128)ticks_per_second << TICK_SCALE_BITS) + SECOND - 1) / SECOND;
}

int64_t clock_resolution(void)
{
	return resolution;
}

uint64_t clock_tick_at(int64_t deadline)
{
	if (deadline == FOREVER)
		return UINT64_MAX;
	return (((unsigned __int128)(uint64_t)deadline * ticks_per_nanosecond) >> TICK_SCALE_BITS) +
	       1;
}

void alarm_set(int64_t deadline)
{
	this_hart()->alarm = deadline;
	arch_set_timer(clock_tick_at(deadline));
}
