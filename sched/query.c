/* The public calls that only ask. */
#include "sched/types.h"

uint64_t g_id(void)
{
	return this_g()->id;
}

size_t g_count(void)
{
	uint64_t started = 0, finished = 0;

	/* In this order, a G that ends meanwhile is never subtracted without being added. */
	for (int id = 0; id < hart_count; id++)
		finished += word_load_acquire(&m_by_id(id)->gs_finished);
	for (int id = 0; id < hart_count; id++)
		started += word_load(&m_by_id(id)->gs_started);
	return started - finished;
}

int m_id(void)
{
	hart_mask();

	int id = this_hart()->id;

	hart_unmask();
	return id;
}

int p_id(void)
{
	hart_mask();

	int id = (this_m()->p ?: this_m()->last_p)->id;

	hart_unmask();
	return id;
}

int num_cpu(void)
{
	return hart_count;
}

struct sched_stats sched_stats(void)
{
	struct sched_stats total = {0};

	for (int id = 0; id < hart_count; id++) {
		const struct m *m = m_by_id(id);

		total.steals += word_load(&m->stats.steals);
		total.stolen_gs += word_load(&m->stats.stolen_gs);
		total.preemptions += word_load(&m->stats.preemptions);
		total.timer_wakes += word_load(&m->stats.timer_wakes);
		total.device_wakes += word_load(&m->stats.device_wakes);
		total.interrupts += word_load(&m->hart.interrupts);
		total.ipis += word_load(&m->hart.ipis);
		total.lock_waits += word_load(&m->hart.lock_waits);
	}
	return total;
}
