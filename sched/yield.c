/*
 * g_yield. Its caller has given up the registers that a function normally keeps, and this file is
 * compiled to keep none (see include/hartgo/yield.h). So a yield saves only what is live.
 */
#include "sched/account.h"
#include "sched/park.h"
#include "sched/place.h"

/* Decides as the short ways below do. */
static void yield_timed(struct g *g, struct p *p)
{
	bool is_short = this_m()->path == TIMED_PATH && !g_queue_length(&sched.global);

	if (is_short && runq_is_empty(&p->runq))
		return;
	TRACE(trace_yield(g));
	place(g, TASK_YIELDED);

	bool ring_is_next =
		is_short && !word_load(&p->runq.runnext) && !g_queue_length(&sched.global);
	struct g *next = ring_is_next ? runq_pop(&p->runq) : NULL;

	if (next) {
		p_begin_slice(p);
		account_switch(p, next);
	}
	switch_to(next ?: pick());
}

static NOINLINE void yield_with_traits(struct g *g, struct p *p)
{
	if (is_only_timed(g))
		return yield_timed(g, p);
	TRACE(trace_yield(g));

	/* Its own queue could put it first again, so another is picked before it joins. */
	struct g *next = is_realtime(g) ? NULL : pick_thoroughly(p);

	place(g, TASK_YIELDED);
	switch_to(next ?: pick());
}

static NOINLINE void yield_thoroughly(void)
{
	struct g *g = this_g();
	struct p *p = this_m()->p;

	if (likely(this_m()->path == QUICK_PATH && !g_queue_length(&sched.global))) {
		if (runq_is_empty(&p->runq))
			return;
		runq_push(&p->runq, g);
		announce_work();
		switch_to(pick_locally(p) ?: pick_thoroughly(p));
		return;
	}
	if (word_load(&g->traits))
		return yield_with_traits(g, p);
	place(g, TASK_YIELDED);
	park();
}

static NOINLINE void switch_slowly(struct g *next)
{
	switch_to(next ?: pick());
}

__attribute__((visibility("default"))) void hartgo_yield(void)
{
	if (unlikely(this_m()->path < QUICK_PATH))
		return yield_thoroughly();

	struct p *p = quick_p();
	struct runq *q = &p->runq;
	uint64_t head = word_load_before_stores(&q->head), tail = q->tail;
	bool has_g_and_room = tail - head - 1 < RUNQ_SIZE - 1;

	/* With the global queue empty, it does not matter whether that has its turn. */
	if (unlikely(word_load(&q->runnext) || !has_g_and_room || g_queue_length(&sched.global)))
		return yield_thoroughly();

	p_begin_slice(p);
	/* In, then out: the ring never looks empty to an M that is about to sleep. */
	runq_append(q, tail, this_g());

	struct g *next;

	if (!runq_take_at(q, head, &next))
		return switch_slowly(NULL);

	uintptr_t sp = context_claim(context_of(next));

	if (unlikely(!sp))
		return switch_slowly(next);
	word_store(&this_m()->current, next);
	context_switch_saving_nothing(context_of(next), sp);
}
