/*
 * A multi-level feedback queue. A G starts at the top of three levels, and goes down one each time
 * it has used a slice up, in one piece or in many. Higher levels go first, and each is round robin.
 * Every 100 slices all Gs are lifted to the top, so none starves.
 */
#include <hartgo/policy.h>

#define LEVELS 3
#define SLICES_PER_LIFT 100

enum {
	LEVEL,
	LIFT_SEEN,
	RUN_TIME_AT_DROP
}; /* in task->data */
enum {
	SLICE,	     /* which a program may change */
	SLICE_SINCE, /* the first use of this one */
	LIFTS_BEFORE /* that moment */
};		     /* in queue->data */
enum {
	URGENT,
	RESUMING,
	BACK,
	PLACES
};

static int64_t lifts(const struct task_queue *queue)
{
	if (!queue->data[SLICE])
		return 0;
	return queue->data[LIFTS_BEFORE] +
	       (queue->now - queue->data[SLICE_SINCE]) / (SLICES_PER_LIFT * queue->data[SLICE]);
}

/* The count of lifts must never go down, or the Gs that are queued would wait for it. */
static void notice_new_slice(struct task_queue *queue)
{
	queue->data[LIFTS_BEFORE] = lifts(queue);
	queue->data[SLICE] = queue->slice;
	queue->data[SLICE_SINCE] = queue->now;
}

static int64_t level(const struct task_queue *queue, const struct task *task)
{
	return task->data[LIFT_SEEN] == lifts(queue) ? task->data[LEVEL] : 0;
}

/* A lift moves nothing: Gs queued before it just have lower keys than any queued after. */
static int64_t key(struct task_queue *queue, struct task *task)
{
	int64_t place = task_is_urgent(task)		? URGENT
			: task->event == TASK_DISPLACED ? RESUMING
							: BACK;

	if (queue->data[SLICE] != queue->slice)
		notice_new_slice(queue);
	task->data[LEVEL] = level(queue, task);
	task->data[LIFT_SEEN] = lifts(queue);
	if (place == URGENT && task->data[LEVEL] == 0)
		return -1; /* ahead even of those that were lifted */
	return (lifts(queue) * LEVELS + task->data[LEVEL]) * PLACES + place;
}

static void charge(struct task_queue *queue, struct task *running, int64_t time)
{
	bool used_up_just_now = running->slice_left <= 0 && running->slice_left + time > 0;

	/* The short turn that a woken G is given is no slice. */
	if (!used_up_just_now ||
	    running->run_time - running->data[RUN_TIME_AT_DROP] < queue->slice / 2)
		return;
	running->data[RUN_TIME_AT_DROP] = running->run_time;
	running->data[LEVEL] = level(queue, running);
	running->data[LIFT_SEEN] = lifts(queue);
	if (running->data[LEVEL] < LEVELS - 1)
		running->data[LEVEL]++;
}

static bool outranks(const struct task_queue *queue, const struct task *first,
		     const struct task *running)
{
	return level(queue, first) < level(queue, running) + task_is_urgent(first);
}

POLICY(mlfq, .key = key, .slice = policy_whole_slice, .outranks = outranks, .charge = charge);
