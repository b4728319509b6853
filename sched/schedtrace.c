/* Other harts run on meanwhile, so each figure is true by itself but they need not add up. */
#include "sched/schedtrace.h"
#include "sched/descriptor.h"
#include "sched/idle.h"
#include "sched/report.h"

#define RETRY (200 * MICROSECOND) /* while a G is in the middle of a line */

static int64_t trace_origin;

void write_sched_line(struct text *to)
{
	int p_count = ps_in_use();

	text_printf(to,
		    "SCHED %ldms: gomaxprocs=%d idleprocs=%d threads=%d spinningthreads=%d "
		    "idlethreads=%d runqueue=%zu [",
		    (time_now() - trace_origin) / MILLISECOND, p_count, idle_p_count(), hart_count,
		    spinning_count(), __builtin_popcountl(word_load(&sched.idle_ms)),
		    global_queue_length());
	for (int id = 0; id < p_count; id++)
		text_printf(to, "%s%zu", id ? " " : "", local_queue_length(sched.ps[id]));
	text_printf(to, "]");
}

int sched_line(char *buffer, size_t size)
{
	struct text text = {.buffer = buffer, .size = size};

	hart_mask();
	write_sched_line(&text);
	hart_unmask();
	return (int)text.length;
}

static void print_id(const char *label, bool present, uint64_t id)
{
	if (present)
		log_printf("%s=%lu", label, id);
	else
		log_printf("%s=nil", label);
}

static void print_p(struct p_info p)
{
	log_printf("  P%d: status=%d schedtick=%lu syscalltick=%lu", p.id, p.state, p.slices,
		   p.blocking_calls);
	print_id(" m", p.m >= 0, p.m);
	log_printf(" runqsize=%zu gfreecnt=%zu timerslen=%zu\n", p.queued_gs, p.free_gs, p.timers);
}

static void print_m(struct m_info m)
{
	log_printf("  M%d:", m.id);
	print_id(" p", m.p >= 0, m.p);
	print_id(" curg", m.g, m.g);
	log_printf(" spinning=%s blocked=%s\n", m.spinning ? "true" : "false",
		   m.idle ? "true" : "false");
}

static void print_g(struct g *descriptor, void *unused)
{
	struct g_info g;

	(void)unused;
	read_g(descriptor, &g);
	log_printf("  G%lu: status=%d(%s)", g.id, g.state,
		   g.state == G_STATE_WAITING ? g.state_words : "");
	print_id(" m", g.m >= 0, g.m);
	write_g_name(TO_LOG, " name=", &g);
	log_printf("\n");
}

static void print_detail(void)
{
	static struct running_gs running; /* only one M traces, and its G's stack may be small */

	find_running_gs(&running);
	for (int id = 0, count = ps_in_use(); id < count; id++)
		print_p(read_p(sched.ps[id], &running));
	for (int id = 0; id < hart_count; id++)
		print_m(read_m(m_by_id(id), &running));
	for_each_g(print_g, NULL, true);
}

int64_t schedtrace_start(void)
{
	return trace_origin = time_now();
}

int64_t schedtrace_print(int64_t now)
{
	int64_t period = sched.options.trace_period;

	if (!log_try_begin())
		return now + RETRY;
	write_sched_line(TO_LOG);
	log_printf("\n");
	if (sched.options.trace_detail)
		print_detail();
	log_end();

	/* A trace that takes longer than its period leaves the program as long again. */
	int64_t earliest = 2 * time_now() - now;

	return earliest + period - (earliest - trace_origin) % period;
}
