#include "sched/turns.h"
#include "sched/favour.h"
#include "sched/idle.h"
#include "sched/policy.h"
#include "sched/realtime.h"
#include "sched/runq.h"

/* sched.lock is held by all but the public functions. choose_hungry_m() may do without. */

static void evacuate(struct p *p, struct p *to)
{
	if (sched.options.policy)
		policy_evacuate(p, to);
	for (struct g *g; (g = p_take_interrupted(p) ?: runq_take_next(&p->runq) ?: runq_pop(&p->runq));)
		send_g(&sched.global, g, WHY_EVACUATED);
	send_all_gs(&to->woken, &p->woken, WHY_EVACUATED);
}

/* Its timers stay where they are, and the M that held it last goes on firing them. */
static void retire(struct p *p)
{
	evacuate(p, sched.ps[0]);
	word_store(&p->status, P_DEAD);
}

static void stop_waiting(struct p *p)
{
	list_remove(&p->link);
	count_up(&sched.waiting_count, -1);
	p->favour_clock += time_now() - p->waiting_since; /* it earned no credit meanwhile */
}

static void stop_counting_as_spinner(struct p *p)
{
	if (p->spinning)
		word_add(&sched.wake_balance, SPINNER_WEIGHT);
	word_store(&p->spinning, false);
}

/* The one whose G has the best rank. Among equals the turn goes round, and ends with this M. */
static struct m *choose_hungry_m(void)
{
	struct m *best = NULL;

	for (int i = 1; i <= hart_count; i++) {
		struct m *m = m_by_id((this_hart()->id + i) % hart_count);

		if (word_load(&sched.hungry_ms) & BIT(m->hart.id) &&
		    (!best || pinned_rank(m) < pinned_rank(best)))
			best = m;
	}
	return best;
}

/* Finds a place for a P that has no M. */
static void place_p(struct p *p, bool has_work)
{
	if (p->id >= sched.p_count) {
		stop_counting_as_spinner(p);
		retire(p);
	} else if (sched.hungry_ms) {
		offer_p(p, choose_hungry_m());
	} else if (has_work) {
		p_wait_for_turn(p);
	} else {
		make_p_idle(p);
	}
}

/* `heir` is the M that it is handed to, if any. */
static struct p *release_p(struct m *m, const struct m *heir)
{
	struct p *p = m->p;

	TRACE(trace_release_p(heir));
	word_store(&m->p, NULL);
	word_store(&m->last_p, p);
	m->ready_queue = NULL;
	dismiss_followers(p);
	m->turn_is_over = false;
	m->path = THOROUGH_PATH;
	if (p->favouring_since)
		favour_credit(p, time_now());
	p->woken_picked_at = p->favouring_since = 0;
	return p;
}

static void feed_or_make_hungry(struct m *m)
{
	struct p *p = take_idle_p(m);

	if (p)
		offer_p(p, m);
	else
		word_store(&sched.hungry_ms, sched.hungry_ms | BIT(m->hart.id));
}

void m_give_up_p(struct m *m)
{
	bool had_turn = m->turn_is_over;

	spin_lock(&sched.lock);

	struct p *old = m->p ? release_p(m, NULL) : NULL;

	if (old && sched.hungry_ms && g_queue_length(&m->pinned)) /* it may be the most deserving */
		word_store(&sched.hungry_ms, sched.hungry_ms | BIT(m->hart.id));
	word_store(&sched.idle_ms, sched.idle_ms | BIT(m->hart.id));
	if (old)
		place_p(old, had_turn && p_has_work(old));
	if (sched.waiting_count) {
		struct p *p = container_of(sched.waiting_ps.next, struct p, link);

		stop_waiting(p);
		if (old && old->status == P_WAITING) /* they should not wait for its next turn */
			send_all_gs(&p->woken, &old->woken, WHY_EVACUATED);
		offer_p(p, m);
	} else if (m_is_idle(m) && g_queue_length(&m->pinned)) {
		feed_or_make_hungry(m);
	}

	bool is_hungry = sched.hungry_ms & BIT(m->hart.id);

	unlock_and_wake();
	if (is_hungry)
		find_p_for_hungry_m(pinned_rank(m));
	wake_p_if_work_is_queued();
}

void end_turn_if_outranked(struct m *m, int rank)
{
	struct m *hungry = choose_hungry_m();

	if (hungry && pinned_rank(hungry) < MIN(rank, waiting_rank(m)))
		m->turn_is_over = true;
}

bool m_needs_p(struct m *m)
{
	spin_lock(&sched.lock);

	bool is_idle = m_is_idle(m);

	if (is_idle)
		feed_or_make_hungry(m);

	bool is_hungry = sched.hungry_ms & BIT(m->hart.id);

	unlock_and_wake();
	if (!is_idle)
		hart_request(&m->hart, HART_RESCHEDULE);
	return is_hungry;
}

void shed_gs(struct p *p)
{
	spin_lock(&sched.lock);

	struct m *other = find_outranked_m(NO_RANK - 1);

	if (other) {
		dismiss_followers(p);
		evacuate(p, word_load(&other->p));
	}
	spin_unlock(&sched.lock);
	if (other) {
		hart_request(&other->hart, HART_RESCHEDULE);
		announce_work();
	}
}

bool hand_off_p(struct m *m)
{
	spin_lock(&sched.lock);

	struct m *spare = choose_hungry_m() ?: choose_idle_m();

	if (spare)
		offer_p(release_p(m, spare), spare);
	unlock_and_wake();
	return spare;
}

bool take_p_back(struct m *m)
{
	spin_lock(&sched.lock);

	struct p *p = take_idle_p(m);

	if (p)
		offer_p(p, m);
	unlock_and_wake();
	return m_accept_offer(m);
}

void set_p_count(int count)
{
	spin_lock(&sched.lock);

	int old_count = sched.p_count;

	TRACE(trace_event(TRACE_GOMAXPROCS, WHY_NONE, count));
	word_store_release(&sched.p_count, count);
	for (int id = count - 1; id >= old_count; id--)
		if (sched.ps[id]->status == P_DEAD)
			place_p(sched.ps[id], false);
	for (int id = count; id < old_count; id++) {
		struct p *p = sched.ps[id];

		if (p->status == P_RUNNING) {
			hart_request(&p->m->hart, HART_RESCHEDULE);
			continue;
		}
		if (p->status == P_WAITING) {
			stop_waiting(p);
		} else {
			list_remove(&p->link);
			word_add(&sched.wake_balance, -1);
		}
		place_p(p, false);
	}
	unlock_and_wake();
	word_fence();
	wake_p_if_work_is_queued();
}
