/*
 * Each G's run and wait times, kept under accounting=1, a trace, and every policy but `go`. That
 * takes the clock at each switch, so all Gs then have the trait G_TIMED and leave the short paths.
 */
#pragma once

#include "sched/trace.h"

ALWAYS_INLINE bool gs_are_timed(void)
{
	return unlikely(sched.common_traits & G_TIMED);
}

/* Whether g, though timed, is to be queued just as on the short paths. */
ALWAYS_INLINE bool is_only_timed(const struct g *g)
{
	return word_load(&g->traits) == G_TIMED && !sched.options.policy;
}

/* It lies behind the descriptor and the thread-local variables, while Gs are timed. */
static inline size_t task_offset(void)
{
	return round_up(thread_local_layout.size, _Alignof(struct task));
}

static inline struct task *task_of(const struct g *g)
{
	return (struct task *)((char *)g + task_offset());
}

/* Charges the G that p is running, up to the `now` of p's task queue, which is locked. */
ALWAYS_INLINE void account_charge(struct p *p)
{
	struct task *task = p->running;
	const struct policy *policy = sched.options.policy;

	if (!task || task->since == p->tasks->now)
		return;

	int64_t time = p->tasks->now - task->since;

	word_store(&task->since, p->tasks->now);
	count_up(&task->run_time, time);
	if (!p->runs_by_policy)
		return;
	task->slice_left -= time;
	if (policy->charge)
		policy->charge(p->tasks, task, time);
}

/* Locks p's task queue, and charges its G up to this moment. */
ALWAYS_INLINE struct task_queue *account_lock(struct p *p)
{
	struct task_queue *queue = p->tasks;

	spin_lock(&queue->lock);
	queue->now = MAX(time_now(), queue->now);
	account_charge(p);
	return queue;
}

/* p stops running its G, or starts running g. account_lock(p) is held. */

ALWAYS_INLINE void account_stop(struct p *p)
{
	if (p->running) {
		TRACE(trace_block(p->running->g));
		word_store_release(&p->running->running_on, NULL);
	}
	p->running = NULL;
	p->runs_by_policy = false;
	word_store(&p->running_weight, 0);
}

ALWAYS_INLINE void account_start(struct p *p, struct g *g)
{
	struct task *task = task_of(g);

	count_up(&task->wait_time, MAX(p->tasks->now - task->since, 0));
	count_up(&task->switches, 1);
	word_store(&task->since, p->tasks->now);
	word_store(&task->running_on, p);
	p->running = task;
	TRACE(trace_run(g, p));
}

/* Both, with the locking. g may be NULL. */
void account_switch(struct p *p, struct g *g);

/* g is new, or has just become runnable. */
void account_runnable(struct g *g);

/* Its times up to this moment. */
struct g_stats account_read(const struct g *g);
