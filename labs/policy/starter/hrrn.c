/* Highest response ratio next. As it stands, this is first come, first served. */
#include <hartgo/policy.h>

/* Called each time that a G joins the queue. The result is kept in task->key. */
static int64_t key(struct task_queue *queue, struct task *task)
{
	(void)queue;
	(void)task;
	return 0; /* TODO: note what choose() will need to know */
}

/* Called when a hart is free and the queue is not empty. */
static struct task *choose(struct task_queue *queue)
{
	return queue->first; /* TODO: return the G with the highest response ratio */
}

POLICY(hrrn, .key = key, .choose = choose);
