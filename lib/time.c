/* newlib's system calls on time. Without a real-time clock, time() counts from power-on. */
#include "drivers/calendar.h"
#include "kernel/clock.h"
#include "lib/libc.h"

#include <hartgo.h>
#include <reent.h>
#include <sys/time.h>
#include <sys/times.h>
#include <time.h>
#include <unistd.h>

/* A program may bring its own, as it may in place of a function from a library. */
#pragma weak clock_gettime
#pragma weak clock_getres
#pragma weak clock_nanosleep
#pragma weak timespec_get
#pragma weak nanosleep
#pragma weak usleep
#pragma weak sleep

static int64_t date_now(void)
{
	int64_t offset = calendar_offset(); /* first, as it may take a while */

	return time_now() + offset;
}

int _gettimeofday_r(struct _reent *reent, struct timeval *time, void *zone)
{
	int64_t now = date_now();

	(void)reent, (void)zone;
	if (time)
		*time = (struct timeval){now / SECOND, now % SECOND / MICROSECOND};
	return 0;
}

/* clock() is the time that has passed, and not the time that harts have been busy. */
clock_t _times_r(struct _reent *reent, struct tms *times)
{
	(void)reent;
	*times = (struct tms){.tms_utime = time_now() / (SECOND / CLOCKS_PER_SEC)};
	return times->tms_utime;
}

static bool is_clock(clockid_t clock)
{
	return clock == CLOCK_REALTIME || clock == CLOCK_MONOTONIC;
}

static int invalid(void)
{
	errno = EINVAL;
	return -1;
}

int clock_gettime(clockid_t clock, struct timespec *time)
{
	int64_t now = clock == CLOCK_REALTIME ? date_now() : time_now();

	if (!is_clock(clock))
		return invalid();
	*time = (struct timespec){now / SECOND, now % SECOND};
	return 0;
}

int clock_getres(clockid_t clock, struct timespec *resolution)
{
	if (!is_clock(clock))
		return invalid();
	if (resolution)
		*resolution = (struct timespec){0, clock_resolution()};
	return 0;
}

int timespec_get(struct timespec *time, int base)
{
	return base == TIME_UTC && !clock_gettime(CLOCK_REALTIME, time) ? base : 0;
}

int64_t deadline_on(clockid_t clock, const struct timespec *time)
{
	if (!is_clock(clock) || time->tv_nsec < 0 || time->tv_nsec >= SECOND)
		return BAD_DEADLINE;
	if (time->tv_sec < 0)
		return NO_WAIT;
	if (time->tv_sec >= FOREVER / SECOND)
		return FOREVER;

	int64_t shown = time->tv_sec * SECOND + time->tv_nsec;
	int64_t offset = clock == CLOCK_REALTIME ? calendar_offset() : 0;

	return MAX(time_after(shown, -offset), NO_WAIT);
}

/* No signal cuts a sleep short, so there is never any time left. */
int clock_nanosleep(clockid_t clock, int flags, const struct timespec *time, struct timespec *left)
{
	bool is_absolute = flags & TIMER_ABSTIME;
	/* The monotonic clock starts at 0, so a time on it is a duration too. */
	int64_t nanoseconds = deadline_on(is_absolute ? clock : CLOCK_MONOTONIC, time);

	(void)left;
	if (!is_clock(clock) || nanoseconds == BAD_DEADLINE || time->tv_sec < 0)
		return EINVAL;
	(is_absolute ? g_sleep_until : g_sleep)(nanoseconds);
	return 0;
}

int nanosleep(const struct timespec *duration, struct timespec *left)
{
	return clock_nanosleep(CLOCK_MONOTONIC, 0, duration, left) ? invalid() : 0;
}

int usleep(useconds_t microseconds)
{
	g_sleep(microseconds * MICROSECOND);
	return 0;
}

unsigned sleep(unsigned seconds)
{
	g_sleep(seconds * SECOND);
	return 0;
}
