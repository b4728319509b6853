/* Highest response ratio next: the greatest (wait + burst) / burst runs, until it gives way. */
#include <hartgo/policy.h>

/* Ratios change as time passes, each at its own rate, so the key only notes when the wait began. */
static int64_t key(struct task_queue *queue, struct task *task)
{
	(void)task;
	return queue->now;
}

/* Multiplied out, the comparison is exact, and puts a G without a burst ahead of the others. */
static bool goes_before(const struct task *a, const struct task *b, int64_t now)
{
	__int128 claim_of_a = (__int128)(now - a->key + 1) * b->burst;
	__int128 claim_of_b = (__int128)(now - b->key + 1) * a->burst;

	return claim_of_a != claim_of_b ? claim_of_a > claim_of_b : a->key < b->key;
}

static struct task *choose(struct task_queue *queue)
{
	struct task *best = queue->first;

	for (struct task *task = best; task; task = task_queue_next(task))
		if (goes_before(task, best, queue->now))
			best = task;
	return best;
}

POLICY(hrrn, .key = key, .choose = choose);
