#include "sched/pick.h"
#include "sched/account.h"
#include "sched/blocking.h"
#include "sched/favour.h"
#include "sched/idle.h"
#include "sched/policy.h"
#include "sched/realtime.h"
#include "sched/schedtrace.h"
#include "sched/turns.h"
#include "sched/world.h"

#define GLOBAL_QUEUE_PERIOD 61

/* Takes p's share of the global queue: one G to run, and the others for its ring. */
static struct g *take_global_batch(struct p *p)
{
	size_t waiting = g_queue_length(&sched.global);

	if (!waiting)
		return NULL;

	size_t share = MIN(waiting / word_load(&sched.p_count) + 1, (size_t)RUNQ_SIZE / 2);
	struct g_list batch = g_queue_take(&sched.global, share);
	struct g *first = g_list_pop(&batch);

	if (batch.length) {
		TRACE(trace_all_moved(&batch, p->runq.ring, WHY_GLOBAL_BATCH));
		runq_append_list(&p->runq, batch);
		announce_work(); /* an M that went idle meanwhile saw them in neither queue */
	}
	return first;
}

/* Every 61st slice goes to the global queue, or a busy ring would starve it. */
static struct g *take_global_in_turn(struct p *p)
{
	if (p->schedtick < p->global_turn)
		return NULL;
	p->global_turn = p->schedtick + GLOBAL_QUEUE_PERIOD;

	struct g *g = g_queue_pop(&sched.global);

	if (g) {
		TRACE(trace_cause(g, WHY_GLOBAL_TURN));
		p_begin_slice(p);
	}
	return g;
}

static struct g *take_from_ring_or_global(struct p *p)
{
	struct g *g = runq_pop(&p->runq) ?: take_global_batch(p);

	if (g)
		p_begin_slice(p);
	return g;
}

static void send_to_back(struct g *g)
{
	if (!g)
		return;
	send_g(&sched.global, g, WHY_SLICE_ENDED);
	announce_work();
}

/* Gs that have shared a slice through runnext leave together, or a pair could go on for ever. */
static void end_slice(struct p *p)
{
	p->slice_over = false;
	if (sched.options.policy) { /* it keeps slices of its own */
		p_begin_slice(p);
		return;
	}
	send_to_back(runq_take_next(&p->runq));
	send_to_back(p_take_interrupted(p));
}

static struct g *pick_by_go_policy(struct p *p)
{
	struct g *g = p_take_interrupted(p);

	if (!g)
		g = take_global_in_turn(p);
	if (!g)
		g = runq_take_next(&p->runq);
	if (!g)
		g = take_from_ring_or_global(p);
	return g;
}

static struct g *take_pinned(struct m *m, int64_t now)
{
	struct g *g = g_queue_pop(&m->pinned);

	if (g && word_load(&g->traits) & G_BLOCKING) /* its call goes on, and is watched again */
		alarm_no_later_than(now + SHORT_CALL);
	return g;
}

ALWAYS_INLINE struct g *take_favoured(struct m *m, struct p *p, int64_t now)
{
	bool pinned_first = unlikely(g_queue_length(&m->pinned)) && m_random(m, 2);
	struct g *g = pinned_first ? NULL : g_queue_pop(&p->woken);

	if (!g && !(g = take_pinned(m, now)) && !(g = g_queue_pop(&p->followers)))
		return NULL;
	p->woken_picked_at = now;
	if (favoured_g_waits(m, p)) {
		alarm_no_later_than(now + WOKEN_TURN);
		announce_work();
	}
	return g;
}

static struct g *pick_favoured(struct m *m, struct p *p)
{
	int64_t now = time_now(), credit = favour_credit(p, now);
	bool is_ahead_of_others = ordinary_g_waits(p);

	p->favouring_since = 0;
	if ((!is_ahead_of_others || credit <= 0) && dismiss_followers(p))
		announce_work();
	if (is_ahead_of_others && credit <= 0) {
		alarm_no_later_than(now - credit + WOKEN_TURN);
		return NULL;
	}

	struct g *g = take_favoured(m, p, now);

	if (g && is_ahead_of_others) {
		p->favouring_since = now;
		alarm_no_later_than(now + MAX(credit, WOKEN_TURN));
	} else if (g) { /* with nobody to pass, it is an ordinary turn */
		p_begin_slice(p);
	}
	return g;
}

/* The Gs that go ahead of every policy. */
ALWAYS_INLINE struct g *pick_urgent(struct m *m, struct p *p)
{
	struct g *g = realtime_g_may_wait(m) ? realtime_take(m) : NULL;

	if (g) {
		if (!word_load(&p->interrupted))
			p_begin_slice(p);
		favour_credit(p, time_now());
		p->favouring_since = 0;
	} else if (favoured_g_waits(m, p) || p->favouring_since) {
		g = pick_favoured(m, p);
	}
	return g;
}

/* A G that has stopped the world would never get it going again. */
static bool g0_is_needed(struct m *m, struct p *p)
{
	struct g *g = m->current;

	if (unlikely(has_stopped_world(g)))
		panic("blocking while the world is stopped: %s",
		      wait_reason(g) ?: "the G yields or ends");
	if (unlikely(word_load(&sched.hungry_ms)) && p && g != &m->g0)
		end_turn_if_outranked(m, NO_RANK);
	return !p || (g != &m->g0 && (world_stopper() || must_leave(m, p)));
}

ALWAYS_INLINE enum pick_path path_after(const struct m *m, const struct p *p)
{
	if (word_load(&p->interrupted))
		return THOROUGH_PATH;
	if (!p->woken_picked_at)
		return favoured_g_waits(m, p) ? THOROUGH_PATH : QUICK_PATH;
	return p->favouring_since || g_queue_length(&m->pinned) ? THOROUGH_PATH : WOKEN_PATH;
}

void choose_path(struct m *m, const struct g *g)
{
	if (!word_load(&g->traits))
		m->path = path_after(m, m->p);
	else if (is_only_timed(g) && path_after(m, m->p) == QUICK_PATH)
		m->path = TIMED_PATH;
}

static NOINLINE struct g *pick_in_order_of_urgency(struct p *p)
{
	struct m *m = this_m();

	m->path = THOROUGH_PATH;
	if (unlikely(g0_is_needed(m, p))) {
		if (p && gs_are_timed())
			account_switch(p, NULL);
		else if (!p)
			TRACE(trace_block(m->current));
		return NULL;
	}
	set_running_rank(m, NO_RANK);
	p->woken_picked_at = 0;
	if (unlikely(p->slice_over))
		end_slice(p);

	struct g *g = pick_urgent(m, p);

	if (!g && sched.options.policy && (g = policy_pick(p)))
		return g;
	if (!g && !sched.options.policy)
		g = pick_by_go_policy(p);
	if (!g && favoured_g_waits(m, p)) /* thieves took those that it had to wait for */
		g = pick_favoured(m, p);

	m->ready_queue = p->favouring_since ? NULL : &p->runq;
	if (gs_are_timed())
		account_switch(p, g);
	if (g)
		choose_path(m, g);
	return g;
}

static NOINLINE struct g *pick_timed(struct p *p)
{
	struct g *g = pick_locally(p);

	if (!g)
		return pick_in_order_of_urgency(p);
	account_switch(p, g);
	return g;
}

/* Many Gs that wake together, with no other G waiting, need none of the above. */
struct g *pick_thoroughly(struct p *p)
{
	if (unlikely(this_m()->path != WOKEN_PATH))
		return this_m()->path == TIMED_PATH ? pick_timed(p) : pick_in_order_of_urgency(p);
	if (!runq_is_empty(&p->runq) || g_queue_length(&sched.global))
		return pick_in_order_of_urgency(p);

	struct g *g = g_queue_lock_and_pop(&p->woken);

	if (!g)
		return realtime_g_may_wait(this_m()) ? pick_in_order_of_urgency(p) : NULL;
	if (unlikely(word_load(&g->traits)))
		this_m()->path = THOROUGH_PATH;
	p->woken_picked_at = time_now();
	p_begin_slice(p);
	return g;
}
