#include "sched/preempt.h"
#include "sched/account.h"
#include "sched/alarm.h"
#include "sched/favour.h"
#include "sched/park.h"
#include "sched/place.h"
#include "sched/policy.h"
#include "sched/realtime.h"
#include "sched/turns.h"
#include "sched/woken.h"
#include "sched/world.h"

#define MOST_OVERRUNS 8

/* Whether the running G should make way for a favoured one, or has run out of favour itself. */
static bool favour_calls_for_switch(struct m *m, struct p *p)
{
	bool another_waits = favoured_g_waits(m, p);

	if (!another_waits && !p->favouring_since)
		return false;

	int64_t now = time_now(), credit = favour_credit(p, now);
	int64_t when = p->woken_picked_at ? p->woken_picked_at + WOKEN_TURN : now;

	if (!p->favouring_since)
		when = MAX(when,
			   now - credit +
				   MIN(WOKEN_TURN,
				       sched.options.slice)); /* once there is credit for a turn */
	else if (!another_waits)
		when = MAX(when, now + credit);
	if (when > now)
		alarm_no_later_than(when);
	return when <= now;
}

/* WHY_NONE if g may go on. */
static enum trace_cause reason_to_preempt(struct m *m, struct p *p, struct g *g)
{
	int rank = is_realtime(g) ? word_load(&g->rank) : NO_RANK;

	set_running_rank(m, rank); /* it may have inherited one, or lost it */
	if (unlikely(world_stopper()))
		return has_stopped_world(g) ? WHY_NONE : WHY_WORLD_STOP;
	if (!p) /* in a long blocking call, which must not starve the other Gs that are tied to m */
		return g_queue_length(&m->pinned) ? WHY_WOKEN_G : WHY_NONE;
	if (unlikely(word_load(&sched.hungry_ms)))
		end_turn_if_outranked(m, rank);
	if (must_leave(m, p))
		return WHY_TURN_ENDED;
	if (realtime_g_may_wait(m) && waiting_rank(m) < rank + (p->slice_over && rank < NO_RANK))
		return WHY_REALTIME_G;
	if (rank < NO_RANK) {
		pass_realtime_g_on();
		if (p->slice_over && p_has_work(p)) /* a busy P would never steal them */
			shed_gs(p);
		return WHY_NONE;
	}
	if (favour_calls_for_switch(m, p))
		return favoured_g_waits(m, p) ? WHY_WOKEN_G : WHY_FAVOUR_SPENT;
	if (p->favouring_since)
		return WHY_NONE;
	if (sched.options.policy && (p->runs_by_policy || ordinary_g_waits(p)))
		return policy_reason_to_preempt(p);
	return p->slice_over ? WHY_SLICE_ENDED : WHY_NONE;
}

/* An ordinary G waits in p->interrupted, where the next pick decides what becomes of it. */
static void set_aside(struct p *p, struct g *g)
{
	uint64_t traits = word_load(&g->traits);

	if (traits & (G_SYSTEM | G_REALTIME | G_PINNED | G_BLOCKING)) {
		place(g, p && p->slice_over ? TASK_SLICE_ENDED : TASK_DISPLACED);
		return;
	}
	if (traits & G_TIMED) /* before a thief can take it */
		account_switch(p, NULL);
	if (p->favouring_since && !sched.options.policy && favour_credit(p, time_now()) > 0) {
		send_g(&p->followers, g, WHY_NOTED);
	} else if (p->favouring_since || word_load(&p->interrupted)) {
		place(g, TASK_SLICE_ENDED);
	} else { /* only the P's holder fills the slot */
		TRACE(trace_queued(g, &p->interrupted, 0));
		word_store_release(&p->interrupted, g);
	}
}

static NOINLINE void preempt(struct m *m, struct g *g, enum trace_cause reason)
{
	count_up(&m->stats.preemptions, 1);
	if (reason == WHY_WORLD_STOP || world_stopper()) { /* g0 resumes it after the gate */
		uintptr_t sp = divert_to_g0(&g);

		context_switch(context_of(g), sp);
		return;
	}
	TRACE(trace_preempt(g, reason));
	set_aside(m->p, g);

	struct g *next = pick_thoroughly(m->p);

	if (next)
		announce_work();
	switch_to(next);
}

/*
 * With a short slice on a slow machine, the alarm can be due again before the G has run at all,
 * time after time. Then its slice is made longer. Timers stay as they are.
 */
static void leave_time_to_run(struct m *m)
{
	int64_t now = time_now();

	if (likely(m->hart.alarm > now + MICROSECOND)) {
		m->overruns = 0;
	} else if (++m->overruns == MOST_OVERRUNS) {
		m->overruns = 0;
		m->slice_check = m->spared_until = now + WOKEN_TURN;
		alarm_update(m);
	}
}

/*
 * To unpack the stack of a G that resumes is to ask for a portion of packing, in one more
 * interrupt. If that could end its slice, the Gs might only ever pack and unpack each other.
 */
static void resume_after_preemption(struct m *m)
{
	if (shortage_portion_is_due())
		m->spared_until = time_now() + WOKEN_TURN;
	leave_time_to_run(m);
}

static bool is_spared(struct m *m, enum trace_cause reason)
{
	if ((reason != WHY_SLICE_ENDED && reason != WHY_OUTRANKED) || time_now() >= m->spared_until)
		return false;
	alarm_no_later_than(m->spared_until);
	return true;
}

void finish_thoroughly(void)
{
	struct m *m = this_m();
	struct g *g = m->current;

	m->path = THOROUGH_PATH;
	if (woken_count(m)) {
		m->in_finish_interrupt = true;
		deliver_woken(m);
		m->in_finish_interrupt = false;
	}
	if (g == &m->g0)
		return;

	enum trace_cause reason = reason_to_preempt(m, m->p, g);

	if (!reason) {
		choose_path(m, g);
		return leave_time_to_run(m);
	}
	if (is_spared(m, reason))
		return leave_time_to_run(m);
	/* A blocking call stands for the system call that an operating system would preempt. */
	if (likely(sched.options.preempt == PREEMPT_ASYNC) || word_load(&g->traits) & G_BLOCKING) {
		preempt(m, g, reason);
		return resume_after_preemption(this_m());
	}
	word_store(&m->preempt_at_call, sched.options.preempt == PREEMPT_CALL);
	if (world_stopper())
		world_check_patience(m);
	leave_time_to_run(m);
}

static NOINLINE void preempt_if_due(void)
{
	if (hart_is_masked())
		return;
	hart_mask();

	struct m *m = this_m();

	m->preempt_at_call = false;

	enum trace_cause reason =
		m->current == this_g() ? reason_to_preempt(m, m->p, this_g()) : WHY_NONE;

	if (reason)
		preempt(m, this_g(), reason);
	hart_unmask();
}

/*
 * For preempt=call, the compiler makes each function call these as it begins and ends. Reading the
 * M unmasked is safe, because in that mode no interrupt moves a G.
 */
__attribute__((visibility("default"))) void __cyg_profile_func_enter(void *function, void *caller)
{
	(void)function, (void)caller;
	if (unlikely(word_load(&this_m()->preempt_at_call)))
		preempt_if_due();
}

__attribute__((visibility("default"))) void __cyg_profile_func_exit(void *function, void *caller)
{
	(void)function, (void)caller;
}
