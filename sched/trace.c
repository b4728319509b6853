#include "sched/trace.h"
#include "sched/account.h"
#include "sched/runq.h"
#include "sched/thief.h"
#include "sched/trace_buffer.h"
#include "sched/trace_print.h"

#include <string.h>

#define ADD(...) trace_buffer_add(&(struct trace_record){__VA_ARGS__})

static int64_t origin;
static struct interrupt_handlers untraced;

void trace_event(enum trace_kind kind, enum trace_cause cause, uint64_t other)
{
	const struct p *p = this_m()->p;

	ADD(.kind = kind, .cause = cause, .other = other, .place = p ? p->id + 1 : 0);
}

void trace_call(enum trace_kind begin_or_end)
{
	trace_event(begin_or_end, WHY_NONE, 0);
}

void trace_release_p(const struct m *heir)
{
	const struct m *m = this_m();

	if (heir)
		trace_event(TRACE_P_RELEASE, WHY_HAND_OFF, heir->hart.id);
	else if (m->p->id >= ps_in_use())
		trace_event(TRACE_P_RELEASE, WHY_RETIRED, 0);
	else
		trace_event(TRACE_P_RELEASE, m->turn_is_over ? WHY_TURN_ENDED : WHY_NO_WORK, 0);
}

void trace_wake_m(const struct m *m, const struct p *p)
{
	ADD(.kind = TRACE_M_WAKE, .other = m->hart.id, .place = p->id + 1);
}

/* Queues */

static uint32_t place_of(enum trace_queue kind, int owner)
{
	return kind + QUEUE_KINDS * (owner + 1);
}

/* 0 if the queue is not one of p's. */
static uint32_t place_in_p(const struct p *p, const void *queue)
{
	if (queue == &p->runq.runnext)
		return place_of(QUEUE_RUNNEXT, p->id);
	if (queue == p->runq.ring)
		return place_of(QUEUE_RING, p->id);
	if (queue == &p->woken)
		return place_of(QUEUE_WOKEN, p->id);
	if (queue == &p->interrupted)
		return place_of(QUEUE_INTERRUPTED, p->id);
	if (queue == &p->followers)
		return place_of(QUEUE_FOLLOWERS, p->id);
	if (queue == p->tasks)
		return place_of(QUEUE_POLICY, sched.options.policy->queue_per_p ? p->id : -1);
	return 0;
}

static uint32_t find_place(const void *queue)
{
	if (queue == &sched.global || queue == &sched.realtime)
		return place_of(queue == &sched.global ? QUEUE_GLOBAL : QUEUE_REALTIME, -1);

	uint32_t place = this_m()->p ? place_in_p(this_m()->p, queue) : 0;

	for (int id = 0; !place && id < word_load_acquire(&sched.ps_created); id++)
		place = place_in_p(sched.ps[id], queue);
	return place ?: place_of(QUEUE_PINNED, container_of(queue, struct m, pinned)->hart.id);
}

static void note(struct g *g, enum trace_cause cause, uint64_t other)
{
	task_of(g)->trace_cause = cause;
	task_of(g)->trace_other = other;
}

void trace_cause(struct g *g, enum trace_cause cause)
{
	note(g, cause, 1); /* it moves alone */
}

void trace_queued(struct g *g, const void *queue, int64_t key)
{
	struct task *task = task_of(g);

	ADD(.kind = TRACE_QUEUE, .g = g->id, .cause = task->trace_cause, .other = task->trace_other,
	    .place = find_place(queue), .value = key);
	task->trace_cause = WHY_NONE;
}

void trace_moved(struct g *g, const void *queue, enum trace_cause cause)
{
	trace_cause(g, cause);
	trace_queued(g, queue, 0);
}

void trace_all_moved(const struct g_list *gs, const void *queue, enum trace_cause cause)
{
	struct g *g = gs->first;

	trace_buffer_begin_batch(gs->length);
	for (size_t i = 0; i < gs->length; i++, g = g->next) {
		if (cause != WHY_NOTED)
			note(g, cause, gs->length);
		trace_queued(g, queue, 0);
	}
}

void trace_join(struct g_queue *queue, struct g_list gs, enum trace_cause cause)
{
	spin_lock(&queue->lock);
	trace_all_moved(&gs, queue, cause);
	g_list_join(&queue->list, gs);
	spin_unlock(&queue->lock);
}

size_t trace_steal_half(struct runq *q, struct runq *victim)
{
	struct runq *loot = &this_m()->trace->loot;
	struct g_list gs = {0};

	runq_steal_half(loot, victim);
	for (struct g *g; (g = runq_pop(loot));)
		g_list_push(&gs, g);
	trace_all_moved(&gs, q->ring, WHY_STOLEN);
	runq_append_list(q, gs);
	return gs.length;
}

/* Gs */

static void add_creation(const struct g *g, enum trace_cause cause)
{
	uint64_t traits = word_load(&g->traits);

	ADD(.kind = TRACE_CREATE, .g = g->id, .cause = cause,
	    .value = g->nice + 20 + (traits & G_SYSTEM ? TRACE_IS_SYSTEM : 0) +
		     (traits & G_REALTIME ? TRACE_IS_REALTIME : 0));
	task_of(g)->is_in_trace = true;
}

void trace_created(struct g *g)
{
	bool is_main = this_g() == &this_m()->g0;
	size_t length = g->name ? strlen(g->name) : 0;

	add_creation(g, is_main ? WHY_BOOT : WHY_BY_G);
	note(g, WHY_BOOT, 0); /* no other G is queued without being readied or woken */
	for (size_t done = 0; done < length; done += sizeof(int64_t)) {
		int64_t piece = 0;

		memcpy(&piece, g->name + done, MIN(length - done, sizeof(piece)));
		ADD(.kind = TRACE_NAME, .g = g->id, .value = piece);
	}
}

/* A G without a P has no account, whose end would report its wait if the waker came first. */
static void note_waker(struct g *g, enum trace_cause cause, uint64_t other)
{
	if (!task_of(g)->is_in_trace)
		add_creation(g, cause == WHY_NEW ? WHY_BY_G : cause);
	else if (word_load(&g->traits) & G_BLOCKING && word_load(&g->home->current) == g)
		trace_block(g);
	note(g, cause, other);
}

void trace_readied(struct g *g)
{
	note_waker(g, word_load(&g->status) == G_DEAD ? WHY_NEW : WHY_BY_G, this_g()->id);
}

void trace_woken(struct g *g)
{
	struct m *m = this_m();

	if (m->trace->interrupt)
		note_waker(g, m->trace->interrupt, m->trace->irq);
	else if (m->current == &m->g0) /* a thief fires its victim's timers */
		note_waker(g, WHY_TIMER, 0);
	else
		note_waker(g, WHY_BY_G, m->current->id);
}

void trace_run(struct g *g, const struct p *p)
{
	ADD(.kind = TRACE_RUN, .g = g->id, .cause = task_of(g)->trace_cause, .place = p->id + 1);
	task_of(g)->trace_cause = WHY_NONE;
}

void trace_block(struct g *g)
{
	static const uint8_t causes[] = {
		[G_CHAN_RECEIVE] = WHY_CHAN_RECEIVE,
		[G_CHAN_SEND] = WHY_CHAN_SEND,
		[G_NIL_CHAN_RECEIVE] = WHY_NIL_CHAN_RECEIVE,
		[G_NIL_CHAN_SEND] = WHY_NIL_CHAN_SEND,
		[G_SELECT] = WHY_SELECT,
		[G_SLEEP] = WHY_SLEEP,
		[G_IO_WAIT] = WHY_IO_WAIT,
		[G_MUTEX] = WHY_MUTEX,
		[G_WAITGROUP] = WHY_WAITGROUP,
		[G_RWMUTEX_READ] = WHY_RWMUTEX_READ,
		[G_RWMUTEX_WRITE] = WHY_RWMUTEX_WRITE,
		[G_COND] = WHY_COND,
		[G_SEMA] = WHY_SEMA,
	};
	enum trace_cause cause = causes[word_load(&g->status)];

	if (cause)
		ADD(.kind = TRACE_BLOCK, .g = g->id, .cause = cause);
}

void trace_yield(struct g *g)
{
	ADD(.kind = TRACE_YIELD, .g = g->id);
	trace_cause(g, WHY_YIELDED);
}

void trace_preempt(struct g *g, enum trace_cause cause)
{
	ADD(.kind = TRACE_PREEMPT, .g = g->id, .cause = cause);
	trace_cause(g, WHY_PREEMPTED);
}

void trace_end(struct g *g)
{
	ADD(.kind = TRACE_END, .g = g->id);
}

/* Interrupts. These stand in front of the usual handlers, which thus need no reports. */

static void begin_interrupt(enum trace_cause cause, unsigned irq)
{
	struct m_trace *trace = this_m()->trace;

	trace->interrupt = cause;
	trace->irq = irq;
	trace_event(TRACE_INTERRUPT, cause, irq);
}

void trace_device_interrupt(unsigned irq)
{
	begin_interrupt(WHY_DEVICE, irq);
}

static void traced_alarm(void)
{
	begin_interrupt(WHY_TIMER, 0);
	untraced.alarm();
}

static void traced_finish(bool was_asked)
{
	struct m_trace *trace = this_m()->trace;

	if (!trace->interrupt)
		begin_interrupt(WHY_IPI, 0);
	trace->interrupt = WHY_NONE;
	untraced.finish(was_asked);
}

static void print_trace(enum machine_ending ending, const char *panic)
{
	trace_print(origin, ending, panic);
}

void trace_start(size_t size)
{
	trace_buffer_start(size);
	origin = time_now();
	untraced = interrupt_handlers;
	word_fence();
	interrupt_handlers.alarm = traced_alarm;
	interrupt_handlers.finish = traced_finish;
	machine_last_words = print_trace;
}
