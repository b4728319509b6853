#include "sched/runq.h"
#include "sched/trace.h"

void runq_overflow(struct runq *q)
{
	uint64_t head = q->tail - RUNQ_SIZE;

	if (!word_cas(&q->head, head, head + RUNQ_SIZE / 2))
		return;

	/* The slots are still good: only this M fills them. */
	struct g_list half = {.first = *runq_slot(q, head), .length = RUNQ_SIZE / 2};

	half.last = half.first;
	for (size_t i = 1; i < half.length; i++)
		half.last = half.last->next = *runq_slot(q, head + i);
	send_gs(&sched.global, half, WHY_OVERFLOW);
}

void runq_append_list(struct runq *q, struct g_list gs)
{
	uint64_t tail = q->tail, end = tail + gs.length;

	for (struct g *g = gs.first; tail < end; g = g->next, tail++)
		word_store(runq_slot(q, tail), g);
	word_store_release(&q->tail, end);
}
