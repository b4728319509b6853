#include "kernel/clock.h"

#define TICK_SCALE_BITS 60 /* leaves room for a clock of up to 16 GHz */

uint64_t hartgo_clock_scale;
static uint64_t ticks_per_nanosecond; /* times 2^TICK_SCALE_BITS */
static int64_t resolution;

/* Both factors round up, so that an alarm never rings before its time. */
void clock_init(uint64_t ticks_per_second)
{
	unsigned shift = 0;

	/* Enough to keep the scale well within a word. Shifted ticks still fit for 140 years. */
	while (ticks_per_second << shift < 2 * SECOND)
		shift++;

	uint64_t scale = ((unsigned __int128)SECOND << (64 - shift)) / ticks_per_second;

	hartgo_clock_scale = round_up(scale + 1, 64) + shift;
	resolution = (int64_t)((SECOND + ticks_per_second - 1) / ticks_per_second);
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
