#include "sched/m.h"
#include "sched/alarm.h"
#include "sched/deadlock.h"
#include "sched/express.h"
#include "sched/g.h"
#include "sched/inherit.h"
#include "sched/park.h"
#include "sched/place.h"
#include "sched/procs.h"
#include "sched/realtime.h"
#include "sched/report.h"
#include "sched/schedtrace.h"
#include "sched/slice.h"
#include "sched/steal.h"
#include "sched/trace.h"
#include "sched/turns.h"
#include "sched/world.h"

/* A spinning M naps between searches, each time four times as long, then gives up. */
#define FIRST_NAP (3 * MICROSECOND)
#define LAST_NAP (48 * MICROSECOND)
/* It is not worth giving a P up for less. */
#define IMMINENT (12 * MICROSECOND)

struct sched sched = {.idle_ps = LIST_EMPTY(sched.idle_ps),
		      .waiting_ps = LIST_EMPTY(sched.waiting_ps)};

/* Looks for a G briefly. Returns NULL if the M should give its P up. */
static struct g *find_runnable(struct m *m)
{
	struct p *p = m->p;
	struct g *g = pick();

	for (int64_t nap = FIRST_NAP; !g && start_spinning(p); g = g ?: pick()) {
		if (steal_work(m))
			continue;
		if (nap > LAST_NAP || (nap > FIRST_NAP && others_want_a_turn()))
			break;
		alarm_no_later_than(time_now() + nap);
		g = rest(m);
		nap *= 4;
	}
	if (g && p->spinning)
		stop_spinning(p);
	return g;
}

static bool timer_is_imminent(const struct p *p)
{
	return !p->spinning && !others_want_a_turn() &&
	       word_load(&p->wheel.next_visit) < time_now() + IMMINENT;
}

static void stop_slice_checks(struct m *m)
{
	bool was_next = m->hart.alarm == m->slice_check;

	m->slice_check = FOREVER;
	if (was_next)
		alarm_update(m);
}

/* Sleeps until the M has a P. Returns the G that woke it, if that can run at once. */
ALWAYS_INLINE struct g *wait_for_p(struct m *m)
{
	struct g *g = NULL;

	while (!m->p && !m_accept_offer(m)) {
		check_for_deadlock();
		if ((g = rest(m)))
			break;
	}
	alarm_watch(m);
	return g;
}

static NOINLINE void give_up_p(struct m *m)
{
	stop_slice_checks(m);
	m_give_up_p(m);
	if (is_tracing() && !word_load(&m->offered))
		trace_event(TRACE_M_SLEEP, WHY_NONE, 0);
}

static struct g *wait_for_runnable(struct m *m)
{
	struct g *g = NULL;

	set_running_rank(m, NO_RANK);
	while (!g) {
		bool may_stay = m->p && !must_leave(m, m->p);

		if (may_stay && (g = find_runnable(m)))
			break;
		if (may_stay && timer_is_imminent(m->p)) {
			g = rest(m);
		} else {
			give_up_p(m);
			g = wait_for_p(m);
		}
	}
	if (m->slice_check == FOREVER)
		start_slice_checks(m);
	return g;
}

/* g may still be on its way off another hart, which takes a few instructions. */
static void run(struct m *m, struct g *g)
{
	uintptr_t sp;

	world_pass_gate(m);
	for (unsigned rounds = 0; !(sp = context_claim(context_of(g))); hart_pause(&rounds)) {
		if (!g->stack) {
			sp = bind_stack(g);
			break;
		}
	}
	word_store(&m->current, g);
	context_switch(context_of(g), sp);
	world_return_through_gate(m);
}

void m_run(void)
{
	struct m *m = this_m();

	/* The first M gets here once the scheduler is set up, and wakes the others as it needs
	 * them. */
	while (!m->p && !m_accept_offer(m))
		hart_sleep();
	alarm_watch(m);
	for (;;) {
		if (m->retired_stack)
			free_retired_stack(m);
		if (!m->successor)
			m->successor = wait_for_runnable(m);
		run(m, m->successor);
	}
}

void m_init(struct m *m)
{
	m->current = &m->g0;
	m->path = THOROUGH_PATH;
	list_init(&m->channels.list);
	m->running_rank = NO_RANK;
	m->slice_check = m->trace_due = FOREVER;
}

void sched_init(const struct sched_options *options, void (*main)(void *))
{
	sched.options = *options;
	sched.common_traits =
		options->policy || options->accounting || options->trace_size ? G_TIMED : 0;
	if (options->trace_size)
		trace_start(options->trace_size);
	panic_describe_g = describe_running_g;
	gs_init();
	inherit_init();
	for (int id = 0; id < hart_count; id++)
		m_by_id(id)->random = random_seed(options->seed, id);
	procs_init(options->gomaxprocs ?: hart_count);

	spin_lock(&sched.lock);
	word_store(&sched.idle_ms, UINT64_MAX >> (64 - hart_count));
	spin_unlock(&sched.lock);
	place(g_create_main(main), TASK_NEW);
	if (options->trace_period)
		alarm_no_later_than(this_m()->trace_due = schedtrace_start());
}
