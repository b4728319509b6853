#include "sched/place.h"
#include "sched/account.h"
#include "sched/favour.h"
#include "sched/idle.h"
#include "sched/policy.h"
#include "sched/realtime.h"
#include "sched/runq.h"

static void place_in_ring(struct p *p, struct g *g, enum trace_cause cause)
{
	runq_make_room(&p->runq);
	TRACE(trace_moved(g, p->runq.ring, cause));
	runq_append(&p->runq, p->runq.tail, g);
}

/* As runq_push_next(), in steps that can be reported. */
static void place_in_runnext(struct p *p, struct g *g)
{
	struct g *displaced = runq_take_next(&p->runq);

	if (displaced)
		place_in_ring(p, displaced, WHY_DISPLACED);
	TRACE(trace_queued(g, &p->runq.runnext, 0));
	runq_push_next(&p->runq, g);
}

static void place_by_go_policy(struct g *g, enum task_event event)
{
	struct p *p = this_m()->p;
	bool is_readied = p && (event == TASK_NEW || event == TASK_READIED);

	if (is_readied && p->favouring_since)
		send_g(&p->followers, g, WHY_NOTED);
	else if (is_readied)
		place_in_runnext(p, g);
	else if (p && event == TASK_YIELDED && !g_queue_length(&sched.global))
		place_in_ring(p, g, WHY_YIELDED); /* the global queue has nobody to go behind */
	else
		send_g(&sched.global, g, WHY_NOTED);
	announce_work();
}

void place(struct g *g, enum task_event event)
{
	uint64_t traits = word_load(&g->traits);

	if (traits & G_TIMED)
		account_runnable(g);
	word_store(&g->status, G_ACTIVE);
	if (traits & (G_REALTIME | G_PINNED | G_BLOCKING))
		ranked_add(g, event == TASK_DISPLACED && is_realtime(g));
	else if (traits & G_SYSTEM || (event == TASK_WOKEN && !sched.options.policy))
		deliver_favoured(&(struct g_list){g, g, 1}, traits & G_SYSTEM);
	else if (sched.options.policy)
		policy_add(g, event);
	else
		place_by_go_policy(g, event);
}

/* As a thief would. The Gs in front of g have to leave the ring with it. */
static bool withdraw_from_ring(struct runq *q, struct g *g)
{
	uint64_t head = word_load_acquire(&q->head), length = word_load_acquire(&q->tail) - head,
		 place = 0;

	while (place < MIN(length, (uint64_t)RUNQ_SIZE) &&
	       word_load(runq_slot(q, head + place)) != g)
		place++;
	if (place == MIN(length, (uint64_t)RUNQ_SIZE))
		return false;
	for (uint64_t end = head + place; (head = word_load_acquire(&q->head)) <= end;) {
		struct g *taken;

		if (!runq_take_at(q, head, &taken))
			continue;
		if (taken == g)
			return true;
		send_g(&sched.global, taken, WHY_RERANKED);
	}
	return false;
}

static bool withdraw_from_p(struct p *p, struct g *g)
{
	return word_cas_acquire(&p->interrupted, g, NULL) ||
	       word_cas_acquire(&p->runq.runnext, g, NULL) || g_queue_remove(&p->woken, g) ||
	       g_queue_remove(&p->followers, g) || withdraw_from_ring(&p->runq, g);
}

bool withdraw(struct g *g)
{
	bool found = sched.options.policy && policy_withdraw(g);

	for (int id = 0; !found && id < hart_count; id++)
		found = g_queue_remove(&m_by_id(id)->pinned, g);
	for (int id = 0, count = ps_in_use(); !found && id < count; id++)
		found = withdraw_from_p(sched.ps[id], g);
	announce_work(); /* for any Gs that went from a ring to the global queue */
	return found || g_queue_remove(&sched.realtime, g) || g_queue_remove(&sched.global, g);
}
