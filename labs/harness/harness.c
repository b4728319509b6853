#include "labs/harness/harness.h"
#include "kernel/log.h"
#include "kernel/panic.h"

#include <stdio.h>
#include <string.h>

extern const struct test __start_lab_tests[], __stop_lab_tests[];

void fail(const char *format, ...)
{
	char reason[400];
	va_list arguments;

	va_start(arguments, format);
	log_vformat(reason, sizeof(reason), format, arguments);
	va_end(arguments);
	fatal("the test failed: %s", reason);
}

void start(const char *name, void (*fn)(void *), void *arg)
{
	EXPECT(go_with((struct g_options){.name = name}, fn, arg) == 0, "memory ran out");
}

void settle(void)
{
	g_sleep(2 * MILLISECOND);
}

uint64_t switches_of(uint64_t id)
{
	struct g_stats stats;

	EXPECT(g_stats(id, &stats) == 0, "G%lu has ended, and should still be waiting", id);
	return stats.switches;
}

/* A loop of two instructions and one of three add up to any number. */
NOINLINE void compute(int64_t nanoseconds)
{
	int64_t threes = 1 + (nanoseconds & 1), twos = (nanoseconds + 7 - 3 * threes) >> 1;

	do
		__asm__ volatile("nop" : "+r"(threes));
	while (--threes);
	do
		__asm__ volatile("" : "+r"(twos));
	while (--twos);
}

/*
 * The arguments are a test's name and a word that the grader has made up. Only that word in the
 * output shows that the test came to its end: any code can print "passed" or call exit(0).
 */
__attribute__((visibility("default"))) int main(int argc, char **argv)
{
	for (const struct test *test = __start_lab_tests; test < __stop_lab_tests; test++) {
		if (argc == 3 && strcmp(argv[1], test->name) == 0) {
			test->run();
			printf("passed %s %s\n", test->name, argv[2]);
			return 0;
		}
	}
	fail("there is no such test");
}
