#include "sched/steal.h"
#include "sched/policy.h"
#include "sched/runq.h"
#include "sched/thief.h"
#include "sched/timer.h"
#include "sched/trace.h"
#include "sched/woken.h"

#define ROUNDS 4
#define OVERDUE (50 * MICROSECOND)

static size_t steal_favoured(struct p *p, struct g_queue *from)
{
	size_t waiting = g_queue_length(from);

	if (!waiting)
		return 0;

	struct g_list half = g_queue_take(from, MIN((waiting + 1) / 2, (size_t)RUNQ_SIZE / 2));

	if (half.length)
		send_gs(&p->woken, half, WHY_STOLEN);
	return half.length;
}

/*
 * The G in runnext was just readied by one that is likely to wait for it, and the two run best on
 * one hart. So it is taken only if it is still there at the thief's next visit.
 */
static struct g *steal_runnext(struct runq *victim)
{
	struct g *g = word_load(&victim->runnext);

	if (!g)
		return NULL;
	if (!word_load(&victim->runnext_seen)) {
		word_store(&victim->runnext_seen, true);
		return NULL;
	}
	return word_cas_acquire(&victim->runnext, g, NULL) ? g : NULL;
}

/* The victim's own hart fires its timers on time, unless it has been masked for long. */
static size_t steal_timers(struct m *m, struct p *victim)
{
	int64_t now = time_now();

	if (word_load(&victim->wheel.next_visit) > now - OVERDUE)
		return 0;
	timers_fire(&victim->wheel, now);

	size_t count = woken_count(m);

	deliver_woken(m);
	return count;
}

/* What the victim would have run next itself. */
static size_t steal_last_resort(struct m *m, struct p *victim)
{
	struct g *g = p_has_g_to_spare(victim) ? p_take_interrupted(victim) : NULL;

	if (!g && !(g = steal_runnext(&victim->runq)))
		return steal_timers(m, victim);
	TRACE(trace_moved(g, &m->p->interrupted, WHY_STOLEN));
	word_store_release(&m->p->interrupted, g);
	return 1;
}

static size_t steal_from(struct m *m, struct p *victim, bool last_round)
{
	struct p *p = m->p;
	size_t count = steal_favoured(p, &victim->woken);

	if (!count)
		count = (is_tracing() ? trace_steal_half : runq_steal_half)(&p->runq,
									    &victim->runq);
	if (!count)
		count = policy_steal(p, victim);
	if (!count)
		count = steal_favoured(p, &victim->followers);
	return count || !last_round ? count : steal_last_resort(m, victim);
}

bool steal_work(struct m *m)
{
	uint32_t p_count = ps_in_use();

	TRACE(trace_event(TRACE_M_SPIN, WHY_NONE, 0));
	for (int round = 1; round <= ROUNDS; round++) {
		struct victim_order order = choose_victim_order(m, p_count);
		uint32_t id = order.first;

		for (uint32_t i = 0; i < p_count; i++, id = (id + order.step) % p_count) {
			struct p *victim = sched.ps[id];
			size_t count = victim == m->p ? 0 : steal_from(m, victim, round == ROUNDS);

			if (count) {
				count_up(&m->stats.steals, 1);
				count_up(&m->stats.stolen_gs, count);
				m->path = THOROUGH_PATH;
				m->p->slice_over = false;
				p_begin_slice(m->p);
				return true;
			}
		}
	}
	return false;
}
