/* As boot/boot.c, and in its order: the other harts already run while the scheduler is set up. */
#include "host.h"
#include "sched/alarm.h"
#include "sched/express.h"
#include "sched/m.h"

#include <pthread.h>

static struct m ms[MAX_HARTS];
static _Thread_local struct hart *own_hart;

NOINLINE void *host_hart(void)
{
	return own_hart;
}

static void become(struct m *m)
{
	own_hart = &m->hart;
	hart_mask();
	fiber_adopt_thread(&m->g0.context);
	alarm_set(FOREVER);
}

static void *run_later_hart(void *m)
{
	become(m);
	m_run();
}

void host_boot(int count, const struct sched_options *options, void (*main)(void *))
{
	clock_init(SECOND);
	stacks_init();
	interrupt_handlers.alarm = alarm_rang;
	interrupt_handlers.finish = finish_interrupt;
	for (int id = 0; id < count; id++) {
		m_init(&ms[id]);
		ms[id].hart.id = id;
		ms[id].hart.arch.random = options->seed * MAX_HARTS + id;
		harts[hart_count++] = &ms[id].hart;
	}
	become(&ms[0]);
	for (int id = 1; id < count; id++) {
		pthread_t thread;

		if (pthread_create(&thread, NULL, run_later_hart, &ms[id]))
			panic("no thread for hart %d", id);
	}
	sched_init(options, main);
	m_run();
}
