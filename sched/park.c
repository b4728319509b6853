#include "sched/park.h"
#include "sched/place.h"
#include "sched/trace.h"

void (*g_entry)(void);

struct stack *stack_for_new_g(void)
{
	struct stack *stack = pool_get(POOL_STACKS, NEED_STACK);

	if (!stack)
		panic("out of memory: there is no stack for a new G");
	return stack;
}

void ready_slowly(struct g *g)
{
	TRACE(trace_readied(g));
	place(g, word_load(&g->status) == G_DEAD ? TASK_NEW : TASK_READIED);
}
