/*
 * The scheduler's reports to the trace (docs/tracing.md). While there is a trace all Gs are timed
 * and so leave the short paths, which therefore need no reports at all.
 *
 * A G is reported before it joins a queue and after it has left one. So its events are in the right
 * order, whichever Ms report them.
 */
#pragma once

#include "sched/gqueue.h"
#include "sched/trace_record.h"

ALWAYS_INLINE bool is_tracing(void)
{
	return unlikely(word_load(&this_m()->trace));
}

/* Makes a report, as in TRACE(trace_end(g)). Without a trace it costs one branch. */
#define TRACE(report) (is_tracing() ? (report) : (void)0)

/* Keeps up to `size` bytes of events, and prints them as the machine stops. */
void trace_start(size_t size);

/* For events that are about no G's place. `other` is as docs/tracing.md says for the kind. */
void trace_event(enum trace_kind kind, enum trace_cause cause, uint64_t other);

/* Why g is about to join a queue, or to run. The report of that carries the cause. */
void trace_cause(struct g *g, enum trace_cause cause);
void trace_readied(struct g *g);      /* or created, by the running G */
HIDDEN void trace_woken(struct g *g); /* by the interrupt that is being handled */

/* g joins `queue`, which is the address of a slot, a ring, a g_queue or a task_queue. */
void trace_queued(struct g *g, const void *queue, int64_t key);
void trace_moved(struct g *g, const void *queue, enum trace_cause cause);
void trace_all_moved(const struct g_list *gs, const void *queue, enum trace_cause cause);

void trace_created(struct g *g); /* with options. Other Gs are reported as they are first queued */
void trace_run(struct g *g, const struct p *p);

/* The running G stops. */
void trace_block(struct g *g); /* nothing, unless it is about to wait */
void trace_yield(struct g *g);
void trace_preempt(struct g *g, enum trace_cause cause);
void trace_end(struct g *g);

void trace_call(enum trace_kind begin_or_end);
void trace_release_p(const struct m *heir); /* NULL unless the P is handed off */
void trace_wake_m(const struct m *m, const struct p *p);
void trace_device_interrupt(unsigned irq);

/* As runq_steal_half(), but no other thief can see the Gs before they have been reported. */
size_t trace_steal_half(struct runq *q, struct runq *victim);

void trace_join(struct g_queue *queue, struct g_list gs, enum trace_cause cause);

/* g_queue_join(), with a report under the queue's lock. WHY_NOTED leaves each G its own cause. */
ALWAYS_INLINE void send_gs(struct g_queue *queue, struct g_list gs, enum trace_cause cause)
{
	if (is_tracing())
		trace_join(queue, gs, cause);
	else
		g_queue_join(queue, gs);
}

ALWAYS_INLINE void send_g(struct g_queue *queue, struct g *g, enum trace_cause cause)
{
	send_gs(queue, g_list_of(g), cause);
}

/* Moves every G of `from` to the back of `to`. False if there were none. */
static inline bool send_all_gs(struct g_queue *to, struct g_queue *from, enum trace_cause cause)
{
	struct g_list all = g_queue_take_all(from);

	if (all.length)
		send_gs(to, all, cause);
	return all.length;
}
