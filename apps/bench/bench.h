/* The workloads of `make bench`. docs/performance.md says what each one does. */
#pragma once

#include <hartgo.h>

struct workload {
	const char *name;
	/* Most do so many operations, and are timed from outside. */
	void (*repeat)(long operations);
	long operations;
	/* The others measure and report for themselves. */
	void (*run)(const char *name);
};

/* Each table ends with an empty entry. */
extern const struct workload switching_workloads[], channel_workloads[], lock_workloads[],
	timer_workloads[], primitive_workloads[], model_workloads[], pthread_workloads[],
	interrupt_workloads[], lateness_workloads[], apart_workloads[];

/* Prints "name figure". Given the argument "events", it also says how often the harts met. */
void report(const char *name, int64_t total, long operations);
/* Warms up with a tenth of the operations, then reports nanoseconds for each. */
void report_timed(const char *name, void (*repeat)(long), long operations);
/*
 * For work with idle time in it, which the clock would count. Given the argument "marks", it lets
 * the host read the emulator's count of instructions here.
 */
void mark(void);

/* Runs fn(operations) in so many Gs at once, and waits for them. */
void in_parallel(int count, void (*fn)(long), long operations);

void spawn_in_batches(long operations, int batch);
void chan_pingpong(long operations);

/* These end the program on failure. */
_Noreturn void expected(const char *what);
struct chan *make_chan(size_t capacity); /* of longs */

static inline void require(bool condition, const char *what)
{
	if (!condition)
		expected(what);
}

static inline void spawn(void (*fn)(void *), void *arg)
{
	if (go(fn, arg))
		expected("memory for a G");
}
