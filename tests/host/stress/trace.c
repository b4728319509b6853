/* Looks at the scheduler from the side, and has scheddetail do so, while Gs come and go. */
#include "stress.h"

#include <hartgo/inspect.h>
#include <string.h>

static void end_soon(void *unused)
{
	(void)unused;
	dawdle();
}

static void count_self(const struct g_info *g, void *count)
{
	*(int *)count += g->id == g_id();
}

static void observe(const bool *finished)
{
	char line[200];
	uint64_t interrupts = 0;

	while (!word_load(finished)) {
		int length = sched_line(line, sizeof(line));

		check(!strncmp(line, "SCHED ", 6) && line[length - 1] == ']');
		check(g_count() >= 2 && g_count() < 100000);
		check(sched_stats().interrupts >= interrupts);
		interrupts = sched_stats().interrupts;

		int selves = 0;

		check(inspect_gs(count_self, &selves) == 0 && selves == 1);
		check(inspect_report(g_id(), line, sizeof(line)) > 0 && strstr(line, "[running]"));
		check(go_with((struct g_options){.name = "passer-by"}, end_soon, NULL) == 0);
		g_sleep(200 * MICROSECOND);
	}
}

static void observe_or_work(int index, void *finished)
{
	if (index == 0) {
		observe(finished);
		return;
	}
	stress_lifetimes();
	stress_locks();
	word_store((bool *)finished, true);
}

void stress_trace(void)
{
	bool finished = false;

	in_parallel(2, observe_or_work, &finished);
}
