#include "sched/realtime.h"
#include "sched/idle.h"
#include "sched/trace.h"
#include "sched/turns.h"

/* Ranks that are not real-time only order a mutex's waiters. */
static int queue_rank(const struct g *g)
{
	return is_realtime(g) ? word_load(&g->rank) : NO_RANK;
}

static void insert_by_rank(struct g_queue *queue, struct g *g, bool ahead_of_equals)
{
	struct g_list *list = &queue->list;
	int goes_behind = queue_rank(g) - ahead_of_equals;

	spin_lock(&queue->lock);
	TRACE(trace_queued(g, queue, 2 * queue_rank(g) + ahead_of_equals));
	if (!list->length || queue_rank(list->last) <= goes_behind) {
		g_list_push(list, g);
	} else {
		struct g **place = &list->first;

		while (*place != list->last && queue_rank(*place) <= goes_behind)
			place = &(*place)->next;
		g->next = *place;
		*place = g;
		count_up(&list->length, 1);
	}
	spin_unlock(&queue->lock);
}

static int first_rank(struct g_queue *queue)
{
	if (!g_queue_length(queue))
		return NO_RANK;
	spin_lock(&queue->lock);

	int rank = queue->list.length ? queue_rank(queue->list.first) : NO_RANK;

	spin_unlock(&queue->lock);
	return rank;
}

int pinned_rank(struct m *m)
{
	return first_rank(&m->pinned);
}

int waiting_rank(struct m *m)
{
	return MIN(first_rank(&sched.realtime), pinned_rank(m));
}

struct m *find_outranked_m(int rank)
{
	struct m *weakest = NULL;

	for (int i = 0; i < hart_count && rank < NO_RANK; i++) {
		struct m *m = m_by_id((this_hart()->id + i) % hart_count);
		struct p *p = word_load_acquire(&m->p);

		if (p && p->id < ps_in_use() && word_load(&m->running_rank) > rank) {
			weakest = m;
			rank = word_load(&m->running_rank);
		}
	}
	return weakest;
}

/* Whether this M will pick a real-time G as soon as it can be asked to. */
static bool gives_way_at_once(const struct m *m)
{
	return m->p && m->running_rank == NO_RANK && !must_leave(m, m->p) &&
	       (sched.options.preempt == PREEMPT_ASYNC || m->current == &m->g0);
}

/* This hart if it can be: waking another takes longer than preempting a G. */
static void find_hart(int rank)
{
	struct m *m = this_m();

	word_fence();
	if (!gives_way_at_once(m)) {
		if (start_idle_p_with(&(struct g_list){0}))
			return;
		m = find_outranked_m(rank);
	}
	if (m && !(m == this_m() && m->in_finish_interrupt))
		hart_request(&m->hart, HART_RESCHEDULE);
	if (m != this_m() || sched.options.preempt != PREEMPT_ASYNC)
		wake_p_if_needed();
}

void pass_realtime_g_on(void)
{
	if (g_queue_length(&sched.realtime))
		find_hart(first_rank(&sched.realtime));
}

void find_p_for_hungry_m(int rank)
{
	struct m *holder = find_outranked_m(rank);

	if (holder)
		hart_request(&holder->hart, HART_RESCHEDULE);
}

void ranked_add(struct g *g, bool ahead_of_equals)
{
	struct m *home = word_load(&g->traits) & (G_PINNED | G_BLOCKING) ? g->home : NULL;
	int rank = queue_rank(g);

	insert_by_rank(home ? &home->pinned : &sched.realtime, g, ahead_of_equals);
	this_m()->path = THOROUGH_PATH;
	if (!home)
		find_hart(rank);
	else if ((home != this_m() || !home->p || home->current != g) && m_needs_p(home))
		find_p_for_hungry_m(rank);
}

struct g *realtime_take(struct m *m)
{
	int pinned = pinned_rank(m), shared = first_rank(&sched.realtime);
	struct g *g = shared < pinned || pinned == NO_RANK ? g_queue_pop(&sched.realtime) : NULL;

	if (!g && pinned < NO_RANK)
		g = g_queue_pop(&m->pinned);
	if (!g)
		return NULL;
	word_store(&m->running_rank, queue_rank(g));
	pass_realtime_g_on();
	return g;
}
