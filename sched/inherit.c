#include "sched/inherit.h"
#include "sched/account.h"
#include "sched/descriptor.h"
#include "sched/place.h"
#include "sched/waitq.h"

#define MAX_CHAIN 64	      /* also ends the walk around a cycle of deadlocked Gs */
#define NOBODY ((uintptr_t)2) /* in the owner word of a mutex whose holder has ended */

static spinlock_t lock;
static link_t donors = LIST_EMPTY(donors);
static struct g *heirs; /* the Gs whose rank is not their own */

/* A holder that has ended is struck out, or the next G to get its descriptor would inherit. */
static struct g *holder_of(struct mutex *m)
{
	uintptr_t owner = word_load(&m->owner), holder = owner & ~MUTEX_HAS_WAITERS;

	if (!holder || holder == NOBODY)
		return NULL;
	if (g_is_alive((struct g *)holder))
		return (struct g *)holder;
	word_cas(&m->owner, owner, NOBODY | (owner & MUTEX_HAS_WAITERS));
	return NULL;
}

/*
 * The mutex that g waits for cannot be freed while `lock` is held. g has a trait, which it reads
 * after it has cleared awaited_mutex, and that makes it take `lock` before its wait returns.
 */
static void lend_rank(const struct g *donor)
{
	int rank = donor->own_rank;
	struct mutex *m = word_load(&donor->awaited_mutex);

	for (int depth = 0; m && depth < MAX_CHAIN; depth++) {
		struct g *g = holder_of(m);

		if (!g || rank >= (g->is_heir ? g->due_rank : word_load(&g->own_rank)))
			return;
		if (!g->is_heir) {
			g->is_heir = true;
			word_store(&g->has_extras, true);
			g->next_heir = heirs;
			word_store(&heirs, g);
		}
		g->due_rank = rank;
		word_or(&g->traits, G_HEIR);
		m = word_load(&g->awaited_mutex);
	}
}

static void reorder_waiter(struct mutex *m, waiter_t *w)
{
	spin_lock(&m->lock);
	if (waitq_contains(&m->waiters, w)) {
		waitq_remove(&m->waiters, w);
		waitq_insert_by_rank(&m->waiters, w, false);
	}
	spin_unlock(&m->lock);
}

/* The policy reads it under the lock of the queue that the task runs from or waits in. */
static void set_nice(struct task *task, int nice)
{
	struct p *p = word_load_acquire(&task->running_on) ?: sched.ps[0];
	struct task_queue *queue = word_load(&task->queue) ?: p->tasks;

	spin_lock(&queue->lock);
	task->nice = nice;
	spin_unlock(&queue->lock);
}

static void change_rank(struct g *g, int rank)
{
	word_store(&g->rank, rank);
	if (rank < FIRST_ORDINARY_RANK)
		word_or(&g->traits, G_REALTIME);
	else
		word_and(&g->traits, ~(uint64_t)G_REALTIME);

	struct mutex *awaited = word_load(&g->awaited_mutex);
	struct m *m = m_running(g);
	bool was_queued = !m && word_load(&g->status) == G_ACTIVE && withdraw(g);

	if (sched.options.policy && sched.options.policy->inherits)
		set_nice(task_of(g), nice_of_rank(rank));
	if (awaited)
		reorder_waiter(awaited, &g->waiter);
	if (was_queued) {
		TRACE(trace_cause(g, WHY_RERANKED));
		place(g, TASK_DISPLACED);
	} else if (m) { /* it must leave the quick path, or perhaps give way */
		hart_request(&m->hart, HART_RESCHEDULE);
	}
}

/* Gives each heir the rank that is due to it, and lets go of those that are due their own. */
static void settle(void)
{
	for (struct g **place = &heirs, *g; (g = *place);) {
		if (g->due_rank != word_load(&g->rank))
			change_rank(g, g->due_rank);
		if (g->due_rank < word_load(&g->own_rank)) {
			place = &g->next_heir;
			continue;
		}
		word_store(place, g->next_heir);
		g->is_heir = false;
		word_and(&g->traits, ~(uint64_t)G_HEIR);
	}
}

/* From scratch, which is right whatever has changed. */
static void recompute(void)
{
	if (!heirs)
		return;
	for (struct g *g = heirs; g; g = g->next_heir)
		g->due_rank = word_load(&g->own_rank);
	list_for_each(link, &donors) lend_rank(container_of(link, struct donor, link)->g);
	settle();
}

void inherit_begin_wait(struct donor *donor)
{
	struct g *g = this_g();

	spin_lock(&lock);
	if (g->own_rank != NO_RANK && !donor->g) {
		donor->g = g;
		list_append(&donors, &donor->link);
		count_up(&sched.donor_count, 1);
		word_fence(); /* an unlock sees the count, or this sees the unlock */
	}
	if (g->is_heir)
		recompute(); /* its inheritance passes on */
	if (donor->g)
		lend_rank(g);
	settle();
	spin_unlock(&lock);
}

void inherit_end_wait(struct donor *donor)
{
	spin_lock(&lock);
	if (donor->g) {
		list_remove(&donor->link);
		word_store_release(&sched.donor_count, sched.donor_count - 1);
	}
	recompute();
	spin_unlock(&lock);
}

void inherit_refresh(void)
{
	spin_lock(&lock);
	recompute();
	spin_unlock(&lock);
}

/* Either a donor sees that the seal is gone, or this sees the donor. */
void inherit_end_g(struct g *g)
{
	word_swap(&g->seal, 0);
	if (word_load_acquire(&sched.donor_count) || word_load_acquire(&g->traits) & G_HEIR)
		inherit_refresh();
}

static void forget(struct g *g)
{
	spin_lock(&lock);
	word_store(&g->seal, 0);
	for (struct g **place = &heirs; g->is_heir; place = &(*place)->next_heir) {
		if (*place == g) {
			word_store(place, g->next_heir);
			g->is_heir = false;
		}
	}
	spin_unlock(&lock);
}

void inherit_init(void)
{
	descriptor_forget = forget;
}
