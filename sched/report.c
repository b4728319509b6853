#include "sched/report.h"
#include "sched/awaited.h"

void write_g_name(struct text *to, const char *before, const struct g_info *g)
{
	if (!*g->name)
		return;
	text_printf(to, "%s\"", before);
	text_printf(to, "%s\"", g->name); /* by itself, as it can fill a piece of the log */
}

void write_g_heading(struct text *to, const struct g *g)
{
	struct g_info info;

	read_g(g, &info);
	text_printf(to, "G%lu", info.id);
	write_g_name(to, " ", &info);
	text_printf(to, " [%s]:\n", info.state_words);
}

void describe_running_g(void)
{
	if (this_g() == &this_m()->g0)
		log_printf("M%d, between Gs:\n", this_hart()->id);
	else
		write_g_heading(TO_LOG, this_g());
}

/* Where g's own code stands. False if it has not started, or its hart did not answer. */
static bool find_frame(const struct g *g, struct frame *at)
{
	const struct m *m = m_running(g);

	if (m ? !frozen_at(&m->hart) : !g->stack || !g->context.sp)
		return false;
	*at = m ? *frozen_at(&m->hart) : frame_of(&g->context);
	if (g->status == G_ACTIVE)
		*at = frame_before_interrupt(*at);
	return true;
}

void write_g_report(struct text *to, const struct g *g)
{
	const struct m *m = m_running(g);
	struct frame at;

	write_g_heading(to, g);
	if (m && m->p)
		text_printf(to, "  runs on M%d with P%d\n", m->hart.id, m->p->id);
	else if (m)
		text_printf(to, "  runs on M%d without a P\n", m->hart.id);
	else if (wait_reason(g))
		write_awaited(to, g);
	if (find_frame(g, &at))
		backtrace_write(to, at);
	else if (m)
		text_printf(to, "  has interrupts held off, so its calls are not known\n");
	else
		text_printf(to, "  has yet to start %s\n",
			    function_name_at((uintptr_t)g->fn) ?: "?");
}

uint64_t g_likeness(const struct g *g)
{
	struct frame at;

	return random_seed(find_frame(g, &at) ? backtrace_hash(at) : 0, g->status) +
	       (uintptr_t)g->fn + (uintptr_t)m_running(g);
}
