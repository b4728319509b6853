/*
 * A treap: a search tree by key, in which no G has a higher `priority` than its parent. That number
 * is random, so the tree is shallow. It saves no work up for a single long call, as a pairing heap
 * would, because it is used masked. Joining at either end and leaving at the front take a few steps
 * on average, however long the queue is.
 */
#include "sched/task_queue.h"
#include "kernel/base.h"

int nice_weight(int nice)
{
	static const int weights[] = {
		88761, 71755, 56483, 46273, 36291, 29154, 23254, 18705, 14949, 11916,
		9548,  7620,  6100,  4904,  3906,  3121,  2501,	 1991,	1586,  1277,
		1024,  820,   655,   526,   423,   335,	  272,	 215,	172,   137,
		110,   87,    70,    56,    45,	   36,	  29,	 23,	18,    15,
	};

	return weights[nice + 20];
}

uint32_t task_queue_random(struct task_queue *queue)
{
	return random_next(&queue->random);
}

int64_t policy_whole_slice(const struct task_queue *queue, const struct task *task)
{
	(void)task;
	return queue->slice;
}

bool policy_outranks_if_urgent(const struct task_queue *queue, const struct task *first,
			       const struct task *running)
{
	(void)queue, (void)running;
	return task_is_urgent(first);
}

enum side {
	EARLIER,
	LATER
};

/* The G just earlier or just later than `task`, or NULL. */
ALWAYS_INLINE struct task *neighbour(const struct task *task, enum side side)
{
	struct task *found = task->children[side];

	if (found) {
		while (found->children[!side])
			found = found->children[!side];
		return found;
	}
	while (task->parent && task->parent->children[side] == task)
		task = task->parent;
	return task->parent;
}

/* Hangs `subtree`, which may be empty, where `task` hangs now. */
ALWAYS_INLINE void replace(struct task_queue *queue, const struct task *task, struct task *subtree)
{
	struct task *parent = task->parent;

	*(parent ? &parent->children[parent->children[LATER] == task] : &queue->root) = subtree;
	if (subtree)
		subtree->parent = parent;
}

/* Makes a G the parent of its parent. The order stays. */
ALWAYS_INLINE void rotate_up(struct task_queue *queue, struct task *task)
{
	struct task *parent = task->parent;
	enum side side = parent->children[LATER] == task;
	struct task *between = task->children[!side];

	replace(queue, parent, task);
	parent->children[side] = between;
	if (between)
		between->parent = parent;
	task->children[!side] = parent;
	parent->parent = task;
}

/* Among equal keys it goes last. */
static void insert_among_others(struct task_queue *queue, struct task *task)
{
	struct task *parent = queue->last, **link = &parent->children[LATER];

	if (task->key >= parent->key) {
		queue->last = task;
	} else if (task->key < queue->first->key) {
		parent = queue->first;
		link = &parent->children[EARLIER];
		queue->first = task;
	} else {
		for (link = &queue->root; *link; link = &parent->children[task->key >= parent->key])
			parent = *link;
	}
	*link = task;
	task->parent = parent;
	while (task->parent && task->parent->priority < task->priority)
		rotate_up(queue, task);
}

void task_queue_insert(struct task_queue *queue, struct task *task)
{
	task->parent = task->children[EARLIER] = task->children[LATER] = NULL;
	task->priority = random_next(&queue->priorities);
	task->weight = nice_weight(task->nice);
	word_store(&task->queue, queue);
	count_up(&queue->length, 1);
	count_up(&queue->weight, task->weight);
	if (queue->root)
		insert_among_others(queue, task);
	else
		queue->root = queue->first = queue->last = task;
}

static void remove_from_others(struct task_queue *queue, struct task *task)
{
	struct task **children = task->children;

	if (task == queue->first)
		queue->first = neighbour(task, LATER);
	if (task == queue->last)
		queue->last = neighbour(task, EARLIER);
	while (children[EARLIER] && children[LATER])
		rotate_up(queue, children[children[LATER]->priority > children[EARLIER]->priority]);
	replace(queue, task, children[EARLIER] ?: children[LATER]);
}

void task_queue_remove(struct task_queue *queue, struct task *task)
{
	word_store(&task->queue, NULL);
	count_up(&queue->length, -1);
	count_up(&queue->weight, -task->weight);
	if (queue->length)
		remove_from_others(queue, task);
	else
		queue->root = queue->first = queue->last = NULL;
}

struct task *task_queue_next(const struct task *task)
{
	return neighbour(task, LATER);
}
