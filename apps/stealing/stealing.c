/*
 * Stealing: docs/lessons/3-stealing.md. There is only one P while the Gs are started, so that the
 * thieves find the whole queue.
 */
#include <hartgo.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#define GS 200
#define MOST_HARTS 64
#define WORK_TIME (100 * MICROSECOND)

const char hartgo_boot_options[] = "gomaxprocs=1 slice=3600s"; /* so that only steals move Gs */

static struct waitgroup finished;
static atomic_int gs_run_by[MOST_HARTS], ps_at_work;

static void print_queues(void)
{
	char line[2048];

	sched_line(line, sizeof(line));
	puts(line);
}

/*
 * A P holds its first G until every P has one, which keeps the queues as the steals left them. The
 * last to arrive shows them.
 */
static void work(void *unused)
{
	static atomic_bool shown;

	(void)unused;
	if (gs_run_by[p_id()]++ == 0 && ++ps_at_work == num_cpu()) {
		print_queues();
		shown = true;
	}
	while (!shown)
		m_nap();
	for (int64_t end = time_now() + WORK_TIME; time_now() < end;)
		m_nap(); /* it stands for work, and lets counted harts keep pace with each other */
	waitgroup_done(&finished);
}

int main(void)
{
	waitgroup_add(&finished, GS);
	for (int i = 0; i < GS; i++)
		if (go(work, NULL) != 0)
			abort();
	print_queues();
	gomaxprocs(num_cpu());
	waitgroup_wait(&finished);

	struct sched_stats stats = sched_stats();

	for (int id = 0; id < num_cpu(); id++)
		printf("P%d ran %d Gs\n", id, gs_run_by[id]);
	printf("steals: %lu, Gs moved: %lu\n", stats.steals, stats.stolen_gs);
	return 0;
}
