#include "sched/account.h"
#include "sched/descriptor.h"

void account_switch(struct p *p, struct g *g)
{
	struct task_queue *queue = account_lock(p);

	account_stop(p);
	if (g)
		account_start(p, g);
	spin_unlock(&queue->lock);
}

void account_runnable(struct g *g)
{
	struct task *task = task_of(g);

	if (!task->id) {
		task->id = g->id;
		task->nice = g->nice;
	}

	/* A G can be readied before it has parked, and must not be charged while it is queued. */
	struct p *p = word_load_acquire(&task->running_on);

	if (p) {
		struct task_queue *queue = account_lock(p);

		if (p->running == task)
			account_stop(p);
		spin_unlock(&queue->lock);
	}
	word_store(&task->since, time_now());
}

struct query {
	uint64_t id;
	struct g_stats *stats;
	bool found;
};

struct g_stats account_read(const struct g *g)
{
	const struct task *task = task_of(g);
	int64_t uncounted = word_load(&g->status) == G_ACTIVE
				    ? MAX(time_now() - word_load(&task->since), 0)
				    : 0;
	bool is_running = word_load(&task->running_on);

	return (struct g_stats){
		.run_time = word_load(&task->run_time) + (is_running ? uncounted : 0),
		.wait_time = word_load(&task->wait_time) + (is_running ? 0 : uncounted),
		.switches = word_load(&task->switches),
	};
}

static void answer(struct g *g, void *context)
{
	struct query *query = context;

	if (word_load(&g->id) == query->id) {
		*query->stats = account_read(g);
		query->found = true;
	}
}

/* Interrupts come in between the Gs, unless there is no memory to keep the walk's place in. */
static void search(struct query *query)
{
	struct g_walk *walk = heap_alloc(sizeof(*walk), NEED_LIBC);

	if (!walk)
		return for_each_g(answer, query, true);
	for (g_walk_begin(walk); g_walk_step(walk, answer, query); hart_mask()) {
		g_walk_skip_towards(walk, query->id);
		hart_unmask();
	}
	heap_free(walk);
}

int g_stats(uint64_t id, struct g_stats *stats)
{
	struct query query = {.id = id, .stats = stats};

	if (!gs_are_timed())
		return -ENOTSUP;
	hart_mask();

	struct p *p = this_m()->p;

	if (id != this_g()->id) {
		search(&query);
	} else if (p) {
		struct task_queue *queue = account_lock(p); /* or another hart might charge it */

		answer(this_g(), &query);
		spin_unlock(&queue->lock);
	} else {
		answer(this_g(), &query);
	}
	hart_unmask();
	return query.found ? 0 : -ESRCH;
}
