#include "sched/world.h"
#include "sched/descriptor.h"
#include "sched/trace.h"

#define PATIENCE SECOND

void (*world_hold_output)(bool hold);

static struct mutex stopping;
static uint64_t stop_count;
static int64_t stop_time;

void world_wait_at_gate(struct m *m)
{
	TRACE(trace_event(TRACE_M_HALT, WHY_WORLD_STOP, 0));
	do {
		world_return_through_gate(m);
		hart_sleep();
	} while (!world_try_gate(m));
	TRACE(trace_event(TRACE_M_RESUME, WHY_RESUMED, 0));
	hart_request(&m->hart, HART_RESCHEDULE); /* a more urgent G may have been woken meanwhile */
}

void world_check_patience(struct m *m)
{
	int64_t now = time_now();

	if (m->stop_seen != word_load(&stop_count)) {
		m->stop_seen = word_load(&stop_count);
		m->stop_deadline = now + PATIENCE;
	}
	if (now >= m->stop_deadline)
		panic("world_stop: G%lu will not stop, as it reaches no point where it can be preempted",
		      m->current->id);
}

/* Only those with a G or a P: an idle M meets the gate when it wakes. */
static void interrupt_other_ms(void)
{
	for (int id = 0; id < hart_count; id++)
		if (harts[id] != this_hart() && !(word_load(&sched.idle_ms) & BIT(id)))
			hart_request(harts[id], HART_RESCHEDULE);
}

void world_stop(void)
{
	if (has_stopped_world(this_g()))
		panic("world_stop while the world is stopped");
	if (word_load(&this_g()->traits) & G_BLOCKING)
		panic("world_stop inside a blocking call");
	if (world_hold_output)
		world_hold_output(true);
	mutex_lock(&stopping);

	hart_mask();
	this_m()->path = THOROUGH_PATH; /* so that a wait is noticed */
	count_up(&stop_count, 1);
	stop_time = time_now();
	TRACE(trace_event(TRACE_WORLD_STOP, WHY_NONE, 0));
	word_or(&this_g()->traits, G_STOPPER);
	word_swap(&sched.world_stopper, this_g());
	interrupt_other_ms();
	for (int id = 0; id < hart_count; id++) {
		for (unsigned rounds = 0;
		     harts[id] != this_hart() && word_load_acquire(&m_by_id(id)->is_past_gate);) {
			hart_pause(&rounds);
			hart_unmask(); /* the stopper is not preempted, so it stays on this hart */
			hart_mask();
		}
	}
	hart_unmask();
}

int64_t world_stop_time(void)
{
	return stop_time;
}

void world_start(void)
{
	if (!has_stopped_world(this_g()))
		panic("world_start without world_stop");
	hart_mask();
	TRACE(trace_event(TRACE_WORLD_START, WHY_NONE, 0));
	word_swap(&sched.world_stopper, NULL);
	word_and(&this_g()->traits, ~(uint64_t)G_STOPPER);
	interrupt_other_ms();
	hart_request(this_hart(), HART_RESCHEDULE); /* it may have outstayed its slice */
	hart_unmask();

	mutex_unlock(&stopping);
	if (world_hold_output)
		world_hold_output(false);
}

struct visit {
	void (*fn)(const struct g_snapshot *g, void *arg);
	void *arg;
};

static NOINLINE void visit_g(struct g *g, const struct visit *visit)
{
	const char *top = (const char *)g->stack;
	const char *sp = g == this_g() ? __builtin_frame_address(0)
				       : (const char *)word_load(&g->context.sp);
	size_t size = top ? top - sp : 0;
	_Alignas(16) char copy[MAX_PACKED];

	hart_mask(); /* reading a packed stack in its place would unpack it */
	if (size && size <= sizeof(copy) && stack_is_packed(sp) && stack_read(copy, sp, size))
		sp = copy;
	hart_unmask();
	visit->fn(&(struct g_snapshot){.id = g->id,
				       .name = g->name,
				       .stack = top ? sp : NULL,
				       .stack_size = size,
				       .state = g,
				       .state_size = thread_local_layout.size},
		  visit->arg);
}

/* No G can end, so the list stays good while its lock is let go and the visitor runs unmasked. */
static void visit_unmasked(struct g *g, void *visit)
{
	descriptors_unlock();
	hart_unmask();
	visit_g(g, visit);
	hart_mask();
	descriptors_lock();
}

void world_visit(void (*fn)(const struct g_snapshot *g, void *arg), void *arg)
{
	if (!has_stopped_world(this_g()))
		panic("world_visit without world_stop");
	__builtin_unwind_init(); /* puts the caller's own registers on its stack */
	hart_mask();
	for_each_g(visit_unmasked, &(struct visit){fn, arg}, true);
	hart_unmask();
}
