#include "sched/favour.h"

#include "sched/idle.h"

/* For an M without a P, when no P and M are both idle. Under the lock, no P can retire. */
static void deliver_to_another_m(struct g_list gs)
{
	struct p *p = NULL;

	spin_lock(&sched.lock);
	for (int i = 1; !p && i < hart_count; i++)
		p = word_load_acquire(&m_by_id((this_hart()->id + i) % hart_count)->p);
	p = p ?: sched.ps[0];
	send_gs(&p->woken, gs, WHY_NOTED);

	struct m *holder = p->status == P_RUNNING ? p->m : NULL;

	spin_unlock(&sched.lock);
	if (holder)
		hart_request(&holder->hart, HART_RESCHEDULE);
}

/* Outside an interrupt, nothing would look at the queue before the running G stops. */
static void deliver_here(struct m *m, struct g_list gs)
{
	send_gs(&m->p->woken, gs, WHY_NOTED);
	m->path = THOROUGH_PATH;
	if (m->in_finish_interrupt || m->current == &m->g0 || gs.first == m->current)
		return;
	if (m->p->woken_picked_at)
		alarm_no_later_than(m->p->woken_picked_at + WOKEN_TURN);
	else
		hart_request(&m->hart, HART_RESCHEDULE);
}

void deliver_favoured(struct g_list *gs, bool always)
{
	struct m *m = this_m();
	bool is_free = m->current == &m->g0 && (m->p || m_accept_offer(m));

	/* An idle P is better than a preemption: a lone busy G then keeps its hart. */
	if (!is_free && gs->first != m->current && start_idle_p_with(gs))
		return;
	if (!is_free && !always && sched.options.preempt != PREEMPT_ASYNC)
		send_gs(&sched.global, *gs, WHY_NOTED);
	else if (m->p)
		deliver_here(m, *gs);
	else
		deliver_to_another_m(*gs);
	word_store(&gs->length, 0);
	announce_work();
}
