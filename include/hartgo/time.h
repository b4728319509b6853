/* The clock. Part of <hartgo.h>. */
#pragma once

/* A tick lasts scale / 2^(64 - shift) nanoseconds. The scale's last six bits are also the shift. */
extern __attribute__((visibility("protected"))) uint64_t hartgo_clock_scale;

HARTGO_INLINE int64_t time_now(void)
{
	uint64_t ticks = hart_ticks(), scale = hartgo_clock_scale;

	return (int64_t)(__extension__((unsigned __int128)(ticks << scale % 64) * scale >> 64));
}
