#include "sched/procs.h"
#include "sched/turns.h"
#include "sched/wheel.h"

#include <string.h>

#define RETIREMENT_POLL (20 * MICROSECOND)
#define RETIREMENT_PATIENCE SECOND /* without preemption, a P's G may never let it go */

/* A P is never freed: other Ms look at it without a lock, and it may still have timers. */
static bool create_ps_up_to(int count)
{
	for (int id = sched.ps_created; id < count; id++) {
		struct p *p = heap_alloc_aligned(sizeof(*p), _Alignof(struct p), NEED_LIBC);
		const struct policy *policy = sched.options.policy;

		if (!p)
			return false;
		memset(p, 0, sizeof(*p));
		p->id = id;
		p->status = P_DEAD;
		p->own_tasks.slice = sched.options.slice;
		p->own_tasks.random = random_seed(sched.options.seed, MAX_HARTS + id);
		p->tasks =
			id && policy && !policy->queue_per_p ? sched.ps[0]->tasks : &p->own_tasks;
		wheel_init(&p->wheel);
		sched.ps[id] = p;
		word_store_release(&sched.ps_created, id + 1);
	}
	return true;
}

void procs_init(int count)
{
	if (!create_ps_up_to(count))
		fatal("too little memory for %d Ps", count);
	for (int id = 0; id < hart_count; id++)
		m_by_id(id)->last_p = sched.ps[id % count];
	set_p_count(count);
}

static void wait_for_retirement(int from, int to)
{
	int64_t deadline = time_now() + RETIREMENT_PATIENCE;

	for (int id = from; id < to; id++)
		while (word_load(&sched.ps[id]->status) != P_DEAD &&
		       (sched.options.preempt == PREEMPT_ASYNC || time_now() < deadline))
			g_sleep(RETIREMENT_POLL);
}

int gomaxprocs(int n)
{
	static struct mutex changing;

	if (n < 1)
		return (int)word_load(&sched.p_count);
	n = MIN(n, MAX_PS);
	mutex_lock(&changing);

	int old = (int)sched.p_count;

	create_ps_up_to(n); /* short of memory, it makes do with those that there are */
	hart_mask();
	set_p_count(MIN(n, (int)sched.ps_created));
	hart_unmask();
	wait_for_retirement(n, old);
	mutex_unlock(&changing);
	return old;
}
