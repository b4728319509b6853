/*
 * Two aims pull against each other: no G should wait while a P is idle, and no hart should be woken
 * for nothing. Go's answer is the spinning M, one that holds a P and is looking for work.
 *
 * Whoever queues a G wakes an idle P, unless some M is spinning: that one will find the G. This is
 * safe because both sides write, fence, and only then read what the other writes:
 *
 *	queue a G                        stop spinning, or make the P idle
 *	fence                            fence
 *	read wake_balance; wake if > 0   look at every queue again; wake if there is work
 *
 * At least one of the two sees the other. A burst of new Gs thus wakes one M, and each M that
 * finds work wakes the next while there is more.
 */
#include "sched/idle.h"
#include "sched/gqueue.h"
#include "sched/runq.h"
#include "sched/trace.h"

static uint64_t ms_to_wake; /* under sched.lock */

bool p_has_work(const struct p *p)
{
	/* runnext first: a G that leaves it for the ring is replaced at once. */
	return word_load_acquire(&p->runq.runnext) || runq_ring_length(&p->runq) ||
	       g_queue_length(&p->woken) || g_queue_length(&p->followers) ||
	       word_load(&p->tasks->length) || p_has_g_to_spare(p);
}

bool work_is_queued(void)
{
	for (int id = 0, count = ps_in_use(); id < count; id++)
		if (p_has_work(sched.ps[id]))
			return true;
	return g_queue_length(&sched.global) || g_queue_length(&sched.realtime);
}

struct m *choose_idle_m(void)
{
	if (m_is_idle(this_m()))
		return this_m();
	return sched.idle_ms ? m_by_id(lowest_set_bit(sched.idle_ms)) : NULL;
}

ALWAYS_INLINE void change_idle_count(struct p *p, int change, bool spinning)
{
	word_add(&sched.wake_balance, change + (p->spinning - spinning) * SPINNER_WEIGHT);
	word_store(&p->spinning, spinning);
}

/* A hart keeps to one P where it can, because it is watching that P's timers already. */
ALWAYS_INLINE struct p *take_idle_p_as(const struct m *m, bool spinning)
{
	if (list_is_empty(&sched.idle_ps))
		return NULL;

	struct p *p = m && m->last_p->status == P_IDLE
			      ? m->last_p
			      : container_of(sched.idle_ps.next, struct p, link);

	list_remove(&p->link);
	change_idle_count(p, -1, spinning);
	return p;
}

struct p *take_idle_p(const struct m *m)
{
	return take_idle_p_as(m, false);
}

void make_p_idle(struct p *p)
{
	word_store(&p->status, P_IDLE);
	list_prepend(&sched.idle_ps, &p->link);
	change_idle_count(p, 1, false);
}

ALWAYS_INLINE void pair(struct p *p, struct m *m)
{
	word_store(&sched.idle_ms, sched.idle_ms & ~BIT(m->hart.id));
	word_store(&sched.hungry_ms, sched.hungry_ms & ~BIT(m->hart.id));
	word_store(&p->status, P_RUNNING);
	word_store(&p->m, m);
}

void offer_p(struct p *p, struct m *m)
{
	pair(p, m);
	if (m != this_m()) {
		TRACE(trace_wake_m(m, p));
		ms_to_wake |= BIT(m->hart.id);
	}
	word_store_release(&m->offered, p);
}

void unlock_and_wake(void)
{
	uint64_t ms = ms_to_wake;

	ms_to_wake = 0;
	spin_unlock(&sched.lock);
	for (; ms; ms &= ms - 1)
		hart_request(harts[lowest_set_bit(ms)], HART_RESCHEDULE);
}

void wake_idle_p(void)
{
	spin_lock(&sched.lock);
	if (word_load(&sched.wake_balance) > 0) {
		struct m *m = choose_idle_m();
		struct p *p = take_idle_p_as(m, true);

		if (m)
			offer_p(p, m);
		else /* there are more Ps than free harts */
			p_wait_for_turn(p);
	}
	unlock_and_wake();
}

bool start_idle_p_with(struct g_list *gs)
{
	if (!idle_p_count() || !word_load(&sched.idle_ms))
		return false;
	spin_lock(&sched.lock);

	struct m *m = choose_idle_m();
	struct p *p = m ? take_idle_p(m) : NULL;

	if (p) {
		if (gs->length)
			send_gs(&p->woken, *gs, WHY_NOTED);
		word_store(&gs->length, 0);
		offer_p(p, m);
	}
	unlock_and_wake();
	return p;
}

/* Whoever adds a timer or a real-time G sees that m has p, or m sees what was added. */
ALWAYS_INLINE void hold(struct m *m, struct p *p)
{
	word_swap(&m->p, p);
	m->hart.wheel = &p->wheel;
	m->ready_queue = &p->runq;
}

bool m_accept_offer(struct m *m)
{
	struct p *p = word_load_acquire(&m->offered);

	if (!p)
		return false;
	word_store(&m->offered, NULL);
	hold(m, p);
	TRACE(trace_event(TRACE_P_ACQUIRE, WHY_NONE, 0));
	return true;
}

bool leave_idleness(struct m *m)
{
	spin_lock(&sched.lock);

	struct p *p = m_is_idle(m) ? take_idle_p_as(m, false) : NULL;

	if (p)
		pair(p, m);
	spin_unlock(&sched.lock);
	if (p)
		hold(m, p);
	return p;
}

void wake_p_if_work_is_queued(void)
{
	if (word_load(&sched.wake_balance) > 0 && work_is_queued())
		wake_idle_p();
}

bool start_spinning(struct p *p)
{
	if (p->spinning)
		return true;

	int spinning = spinning_count();
	int busy = word_load(&sched.p_count) - idle_p_count() - spinning - 1;

	/* One may always spin beside a busy P; beyond that, half as many as there are busy Ps. */
	if (spinning ? 2 * (spinning + 1) > busy : busy < 1)
		return false;
	change_idle_count(p, 0, true);
	return true;
}

void stop_spinning(struct p *p)
{
	change_idle_count(p, 0, false);
	wake_p_if_work_is_queued();
}
