/* The calls of <hartgo/inspect.h>. */
#include "sched/account.h"
#include "sched/descriptor.h"
#include "sched/dump.h"
#include "sched/report.h"

static void copy_out(struct g *g, void *info)
{
	read_g(g, info);
}

int inspect_gs(void (*visit)(const struct g_info *g, void *arg), void *arg)
{
	/* Not on the stack, as other harts follow its links. */
	struct g_walk *walk = heap_alloc(sizeof(*walk), NEED_LIBC);
	struct g_info info;

	if (!walk)
		return -ENOMEM;
	hart_mask();
	g_walk_begin(walk);
	while (g_walk_step(walk, copy_out, &info)) {
		hart_unmask();
		visit(&info, arg);
		hart_mask();
	}
	hart_unmask();
	heap_free(walk);
	return 0;
}

int inspect_ps(struct p_info *ps, int room)
{
	struct running_gs running;
	int count = ps_in_use();

	hart_mask();
	find_running_gs(&running);
	for (int id = 0; id < MIN(count, room); id++)
		ps[id] = read_p(sched.ps[id], &running);
	hart_unmask();
	return count;
}

int inspect_ms(struct m_info *ms, int room)
{
	struct running_gs running;

	hart_mask();
	find_running_gs(&running);
	for (int id = 0; id < MIN(hart_count, room); id++)
		ms[id] = read_m(m_by_id(id), &running);
	hart_unmask();
	return hart_count;
}

struct sched_info inspect_sched(void)
{
	hart_mask();

	struct sched_info info = {
		.policy = sched.options.policy ? sched.options.policy->name : "go",
		.preempt = preempt_mode_name(sched.options.preempt),
		.slice = sched.options.slice,
		.accounting = gs_are_timed(),
		.tracing = is_tracing(),
		.global_queue = global_queue_length(),
	};

	hart_unmask();
	return info;
}

struct request {
	uint64_t id;
	struct text text;
};

static void report_if_asked_for(struct g *g, void *context)
{
	struct request *request = context;

	if (g->id == request->id)
		write_g_report(&request->text, g);
}

static void find_and_report(void *request)
{
	for_each_g(report_if_asked_for, request, false);
}

int inspect_report(uint64_t id, char *buffer, size_t size)
{
	struct request request = {.id = id, .text = {.buffer = buffer, .size = size}};

	hart_mask();
	with_harts_frozen(find_and_report, &request, FOREVER);
	hart_unmask();
	return request.text.length ? (int)request.text.length : -ESRCH;
}

void inspect_dump(void)
{
	hart_mask();
	dump_all_gs();
	hart_unmask();
}

static void shorten_slice_left(struct g *g, void *unused)
{
	(void)unused;
	task_of(g)->slice_left = MIN(task_of(g)->slice_left, sched.options.slice);
}

/* The others are frozen, so that the paths which read these need no lock for them. */
static void change_slice(void *slice)
{
	sched.options.slice = *(int64_t *)slice;

	int64_t latest_end = time_now() + sched.options.slice;

	for (int id = 0; id < sched.ps_created; id++) {
		struct p *p = sched.ps[id];

		p->own_tasks.slice = sched.options.slice;
		p->slice_end = MIN(p->slice_end, latest_end);
		p->next_balance = MIN(p->next_balance, latest_end);
		p->favour_clock = MIN(p->favour_clock, latest_end);
	}
	if (sched.options.policy && sched.options.policy->slice)
		for_each_g(shorten_slice_left, NULL, false);
	for (int id = 0; id < hart_count; id++) {
		struct m *m = m_by_id(id);

		m->turn_end = MIN(m->turn_end, latest_end);
		if (m->slice_check != FOREVER)
			m->slice_check = MIN(m->slice_check, latest_end);
		hart_request(&m->hart, HART_RING_ALARM);
	}
}

int sched_set_slice(int64_t slice)
{
	if (slice < SCHED_SLICE_MIN || slice > SCHED_SLICE_MAX)
		return -EINVAL;
	hart_mask();
	with_harts_frozen(change_slice, &slice, FOREVER);
	hart_unmask();
	return 0;
}
