#include "sched/alarm.h"
#include "sched/blocking.h"
#include "sched/schedtrace.h"
#include "sched/slice.h"
#include "sched/timer.h"

void alarm_watch(struct m *m)
{
	struct p *p = m->p;
	int i = 0;

	while (i < m->watched_count && m->watched[i] != p)
		i++;
	if (i == m->watched_count)
		m->watched[m->watched_count++] = p;
	alarm_no_later_than(word_load(&p->wheel.next_visit));
	m->turn_end = 0; /* its turn begins with its first G */
}

void alarm_update(struct m *m)
{
	int64_t first = MIN(m->slice_check, m->trace_due);

	for (int i = 0; i < m->watched_count; i++)
		first = MIN(first, word_load(&m->watched[i]->wheel.next_visit));
	alarm_set(first);
}

static void check_running_g(struct m *m, int64_t now)
{
	bool is_blocking = word_load(&m->current->traits) & G_BLOCKING;

	if (is_blocking && m->p)
		check_blocking_call(m, now);
	m->slice_check = FOREVER;
	if (m->p)
		check_slice(m, now);
	m->path = THOROUGH_PATH; /* the others know nothing of slices and turns */
	/* Also without a P: an emulator's harts take turns at alarms, and one with none keeps its
	 * turn. */
	if (is_blocking)
		m->slice_check = MIN(m->slice_check, now + 2 * SHORT_CALL);
}

static NOINLINE void see_to_the_rest(struct m *m, int64_t now)
{
	if (now >= m->slice_check || word_load(&m->current->traits) & G_BLOCKING)
		check_running_g(m, now);
	if (now >= m->trace_due)
		m->trace_due = schedtrace_print(now);
}

void alarm_rang(void)
{
	struct m *m = this_m();
	int64_t now = time_now(), next_visit = FOREVER;

	for (struct p **p = m->watched + m->watched_count; p-- != m->watched;) {
		if (likely(word_load(&(*p)->m) == m))
			next_visit = MIN(timers_fire(&(*p)->wheel, now), next_visit);
		else
			*p = m->watched[--m->watched_count];
	}
	if (unlikely(now >= MIN(m->slice_check, m->trace_due) ||
		     word_load(&m->current->traits) & G_BLOCKING))
		see_to_the_rest(m, now);
	alarm_set(MIN(next_visit, MIN(m->slice_check, m->trace_due)));
}
