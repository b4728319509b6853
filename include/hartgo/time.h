/* The clock. Part of <hartgo.h>. */
#pragma once

/* A tick is scale / 2^(64 - shift) nanoseconds. */
extern __attribute__((visibility("protected"))) struct hartgo_clock {
	uint64_t shift, scale;
} hartgo_clock;

HARTGO_INLINE int64_t time_now(void)
{
	uint64_t ticks = hart_ticks() << hartgo_clock.shift;

	return (int64_t)(__extension__(unsigned __int128) ticks * hartgo_clock.scale >> 64);
}
