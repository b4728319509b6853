/*
 * What the labs' tests are written with. They are compiled as files of the kernel, so they may use
 * sched/ as well as <hartgo.h>. Each test has a boot of its own, with ICOUNT=1.
 */
#pragma once

#include "kernel/base.h"

/* tools/hartgo/labs/program.py reads these out of the compiled tests. */
struct test {
	char name[48];
	char rule[256];
	char options[128]; /* boot options */
	int32_t points;	   /* 0: one */
	int32_t harts;	   /* 0: one */
	int32_t limit_ms;  /* of the guest's time. 0: 200 */
	void (*run)(void);
};

/* TEST(name, "The rule that it checks", .points = 2) { ... }. A test passes by returning. */
#define TEST(test_name, ...)                                                                       \
	static void test_name(void);                                                               \
	static const struct test test_##test_name                                                  \
		__attribute__((used, retain, section("lab_tests"), aligned(8))) = {                \
			.run = test_name, .name = #test_name, __VA_ARGS__};                        \
	static void test_name(void)

/* Ends the test with this reason, for the student to read. It works masked too. */
_Noreturn void fail(const char *format, ...) PRINTF_LIKE(1);

#define EXPECT(condition, ...) ((condition) ? (void)0 : fail(__VA_ARGS__))

/* Starts a G, which shows by that name in a deadlock's report and in a trace. */
void start(const char *name, void (*fn)(void *), void *arg);

/* Lets the other Gs run until they wait or end, if that takes them under 2 ms. */
void settle(void);

/* How often a live G has been given a hart. The test needs the option accounting=1. */
uint64_t switches_of(uint64_t id);

/* Keeps the hart busy for exactly that much longer than compute(0) does. */
void compute(int64_t nanoseconds);

/* For a test on one hart. */
struct race {
	void (*prepare)(void);
	void (*work)(void);
	void (*intrude)(void); /* in another G, which preempts `work` */
	void (*check)(void);   /* once both have returned */
};

/*
 * Runs the race once for each instruction of `work`, with the intruder arriving just there, up to
 * where `work` returns or first waits. No window is too short to be hit.
 */
void race_at_each_instruction(struct race race);
