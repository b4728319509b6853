#include "sched/held.h"
#include "sched/chan.h"
#include "sched/timer.h"
#include "sched/wheel.h"
#include "sched/woken.h"

static void (*visitor)(const void *start, size_t size);

/* Only the values that have not been received. They may wrap around the buffer's end. */
static void visit_buffer(struct chan *c)
{
	uintptr_t tail = chan_cursor(c, c->tail);

	if (c->head < tail) {
		visitor((void *)tail, c->top - tail);
		tail = c->bottom;
	}
	visitor((void *)tail, c->head - tail);
}

/* The timer's own address counts too: it may lie in the very object that it is for. */
static bool visit_timer(const struct timer *t)
{
	if (!timer_owner(t)) {
		const void *pointers[] = {t, t->arg};

		visitor(pointers, sizeof(pointers));
	}
	return false;
}

/* Interrupts go on while the world is stopped, so timers still fire. */
static void visit_timers(void)
{
	hart_mask();
	for (int id = 0; id < sched.ps_created; id++) {
		wheel_t *wheel = &sched.ps[id]->wheel;

		spin_lock(&wheel->door.lock);
		wheel_count(wheel, visit_timer, SIZE_MAX);
		spin_unlock(&wheel->door.lock);
	}
	hart_unmask();
	for (int id = 0; id < hart_count; id++) {
		for (unsigned rounds = 0; has_woken_gs(m_by_id(id));) { /* they are not live yet */
			hart_mask();
			hart_pause(&rounds);
			hart_unmask();
		}
	}
	word_fence();
}

void visit_held_values(void (*visit)(const void *start, size_t size))
{
	visitor = visit;
	for (int id = 0; id < hart_count; id++)
		list_for_each(link, &m_by_id(id)->channels.list)
			visit_buffer(container_of(link, struct chan, link));
	visit_timers();
}
