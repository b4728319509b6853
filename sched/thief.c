#include "sched/thief.h"
#include "sched/runq.h"

static bool have_common_factor(uint32_t a, uint32_t b)
{
	while (b) {
		uint32_t rest = a % b;

		a = b;
		b = rest;
	}
	return a != 1;
}

struct victim_order choose_victim_order(struct m *m, uint32_t p_count)
{
	uint32_t first = m_random(m, p_count), step = m_random(m, p_count) + 1;

	while (have_common_factor(step, p_count))
		step++;
	return (struct victim_order){first, step};
}

size_t runq_steal_half(struct runq *q, struct runq *victim)
{
	for (;;) {
		uint64_t head = word_load_acquire(&victim->head);
		uint64_t length = word_load_acquire(&victim->tail) - head;
		uint64_t count = length - length / 2;

		if (!count)
			return 0;
		if (length > RUNQ_SIZE) /* head was read long before tail */
			continue;
		for (uint64_t i = 0; i < count; i++)
			word_store(runq_slot(q, q->tail + i),
				   word_load(runq_slot(victim, head + i)));
		if (word_cas_release(&victim->head, head, head + count)) {
			word_store_release(&q->tail, q->tail + count);
			return count;
		}
	}
}
