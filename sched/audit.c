/*
 * The scheduler's invariants, checked while every hart stands still. A hart stops only where it
 * takes an interrupt, so it is in none of the masked steps during which they may be broken.
 */
#include "kernel/freeze.h"
#include "sched/chan.h"
#include "sched/descriptor.h"
#include "sched/idle.h"
#include "sched/report.h"
#include "sched/runq.h"
#include "sched/schedtrace.h"
#include "sched/timer.h"
#include "sched/wheel.h"

#define require(condition, ...)                                                                    \
	((condition) ? (void)0 : (panic_begin("audit: " __VA_ARGS__), show_state_and_stop()))

static void print_heading(struct g *g, void *unused)
{
	(void)unused;
	write_g_heading(TO_LOG, g);
}

static _Noreturn void show_state_and_stop(void)
{
	write_sched_line(TO_LOG);
	log_printf("\n");
	for_each_g(print_heading, NULL, false);
	machine_stop(PANIC_STATUS);
}

/* Each G is in one place */

struct tally {
	const struct g *only; /* NULL: all of them */
	size_t count;
	uint64_t checksum;
};

static void count_g(struct tally *tally, const struct g *g)
{
	if (!g || (tally->only && g != tally->only))
		return;
	require(g->status == G_ACTIVE, "G%lu is queued or running, but it waits or has ended",
		g->id);
	tally->count++;
	tally->checksum += random_seed((uintptr_t)g, 0);
}

static void count_list(struct tally *tally, const struct g_list *list)
{
	const struct g *g = list->first;

	for (size_t i = 0; i < list->length; i++, g = g->next)
		count_g(tally, g);
}

static void count_gs_of_p(struct tally *tally, struct p *p)
{
	count_g(tally, p->interrupted);
	count_g(tally, p->runq.runnext);
	for (uint64_t position = p->runq.head; position != p->runq.tail; position++)
		count_g(tally, *runq_slot(&p->runq, position));
	count_list(tally, &p->woken.list);
	count_list(tally, &p->followers.list);
	for (const struct task *task = p->own_tasks.first; task; task = task_queue_next(task))
		count_g(tally, task->g);
}

/* The places in which a G that does not wait can be. */
static struct tally count_places(const struct g *only)
{
	struct tally tally = {.only = only};

	for (int id = 0; id < hart_count; id++) {
		const struct m *m = m_by_id(id);

		count_g(&tally, m->current == &m->g0 ? m->successor : m->current);
		count_list(&tally, &m->pinned.list);
	}
	for (int id = 0; id < sched.ps_created; id++)
		count_gs_of_p(&tally, sched.ps[id]);
	count_list(&tally, &sched.global.list);
	count_list(&tally, &sched.realtime.list);
	return tally;
}

static void count_if_active(struct g *g, void *tally)
{
	if (g->status == G_ACTIVE)
		count_g(tally, g);
}

static void require_one_place(struct g *g, void *unused)
{
	size_t places = count_places(g).count;

	(void)unused;
	require(g->status != G_ACTIVE || places == 1, "G%lu is runnable, and is in %zu places",
		g->id, places);
}

/* Sums show that something is wrong. Only then is the slow search for the G worth its time. */
static void audit_gs(void)
{
	struct tally placed = count_places(NULL), active = {0};

	for_each_g(count_if_active, &active, false);
	if (placed.count != active.count || placed.checksum != active.checksum)
		for_each_g(require_one_place, NULL, false);
}

/* Each P is in one place */

static int times_listed(link_t *list, const struct p *p)
{
	int count = 0;

	list_for_each(link, list) count += link == &p->link;
	return count;
}

static int holders_of(const struct p *p)
{
	int count = 0;

	for (int id = 0; id < hart_count; id++)
		count += (m_by_id(id)->p == p) + (m_by_id(id)->offered == p);
	return count;
}

static void audit_ps(void)
{
	intptr_t wake_balance = 0;

	for (int id = 0; id < sched.ps_created; id++) {
		struct p *p = sched.ps[id];
		struct tally gs = {0};

		require(holders_of(p) == (p->status == P_RUNNING) &&
				times_listed(&sched.idle_ps, p) == (p->status == P_IDLE) &&
				times_listed(&sched.waiting_ps, p) == (p->status == P_WAITING),
			"P%d is not where its status says", id);
		require(!p->interrupted || p->status != P_RUNNING || p->m->p != p ||
				(p->m->path != QUICK_PATH && p->m->path != WOKEN_PATH),
			"P%d has an interrupted G, which its short paths would pass over", id);
		if (p->status == P_DEAD)
			count_gs_of_p(&gs, p);
		require(!gs.count, "P%d has retired with Gs in its queues", id);
		wake_balance += (p->status == P_IDLE) - p->spinning * SPINNER_WEIGHT;
	}
	require(wake_balance == sched.wake_balance, "the idle and spinning Ps are miscounted");
}

/* No G waits beside an idle P */

/* Such an M has been woken, or has one more search before it. */
static bool some_m_is_about_to_pick(void)
{
	for (int id = 0; id < hart_count; id++) {
		const struct m *m = m_by_id(id);

		if (m->offered || (m->p && m->current == &m->g0 && !m->successor))
			return true;
	}
	return false;
}

/* A real-time G is left out: it may wait for the very interrupt in which its hart stands. */
static void audit_idleness(void)
{
	bool some_g_waits = sched.global.list.length;

	for (int id = 0; id < sched.p_count; id++)
		some_g_waits |= p_has_work(sched.ps[id]);
	require(!some_g_waits || sched.wake_balance <= 0 || some_m_is_about_to_pick(),
		"a runnable G waits beside an idle P, and no M is looking for it");
	for (int id = 0; id < hart_count; id++) {
		const struct m *m = m_by_id(id);

		require(!m_is_idle(m) || !m->pinned.list.length ||
				(sched.hungry_ms & BIT(id) && !idle_p_count()),
			"a G that is pinned to M%d waits, and that M will get no P", id);
	}
}

/* No G waits at a channel that is ready for it */

static void audit_channel_wait(struct g *g, void *unused)
{
	const struct chan *c = g->awaited;
	bool sends = g->status == G_CHAN_SEND;

	(void)unused;
	if ((!sends && g->status != G_CHAN_RECEIVE) || c->tail == HARTGO_CHAN_CLOSED)
		return; /* a close wakes its Gs in portions */
	require(sends ? chan_is_full(c, c->tail) : chan_is_empty(c, c->tail),
		"G%lu waits at a channel that has %s for it", g->id, sends ? "room" : "a value");
}

/* Each timer is on its home's wheel */

static const wheel_t *audited_wheel;

static bool is_misfiled(const struct timer *t)
{
	return t->home != (uintptr_t)audited_wheel + HARTGO_TIMER_PENDING;
}

static void audit_timers(void)
{
	for (int id = 0; id < sched.ps_created; id++) {
		wheel_t *wheel = &sched.ps[id]->wheel;

		audited_wheel = wheel;
		require(!wheel_count(wheel, is_misfiled, 1),
			"a timer on the wheel of P%d is stopped, or has another home", id);
	}
}

static void audit(void *unused)
{
	(void)unused;
	audit_gs();
	audit_ps();
	audit_idleness();
	for_each_g(audit_channel_wait, NULL, false);
	audit_timers();
}

void inspect_audit(void)
{
	hart_mask();
	with_harts_frozen(audit, NULL, FOREVER);
	hart_unmask();
}
