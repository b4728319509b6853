/*
 * The stuck G: docs/lessons/1-stuck-g.md. main starts an endless loop every second.
 *
 * Arguments: "sleep" puts a sleep in the loops, and a number gives the milliseconds between two.
 */
#include <hartgo.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LOOPS 6

const char hartgo_boot_options[] = "gomaxprocs=4 schedtrace=1000";

static bool loops_sleep;
static atomic_int loops_running;

static void loop_for_ever(void *number)
{
	printf("loop %ld runs on P%d\n", (long)number, p_id());
	loops_running++;
	for (;;)
		if (loops_sleep)
			g_sleep(MILLISECOND);
}

int main(int argc, char **argv)
{
	int64_t period = SECOND;

	for (int i = 1; i < argc; i++) {
		char *end;
		long milliseconds = strtol(argv[i], &end, 10);

		if (strcmp(argv[i], "sleep") == 0) {
			loops_sleep = true;
		} else if (!*end && milliseconds >= 1 && milliseconds <= 60000) {
			period = milliseconds * MILLISECOND;
		} else {
			fprintf(stderr, "stuck_g: \"%s\" is neither \"sleep\" nor 1 to 60000 ms\n",
				argv[i]);
			return 1;
		}
	}
	for (long number = 1; number <= LOOPS; number++) {
		if (go(loop_for_ever, (void *)number) != 0)
			abort();
		do
			g_sleep(period);
		while (loops_running < number);
	}
	printf("all %d loops run\n", LOOPS);
	return 0;
}
