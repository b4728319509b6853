/* A ring of jobs under a mutex, with a condition for each end. */
#include "labs/wakeup/job_queue.h"

#include <stdlib.h>

struct job_queue {
	struct mutex mutex;
	struct sync_cond has_job, has_room;
	bool is_closed;
	size_t capacity, oldest, length;
	int jobs[];
};

struct job_queue *job_queue_make(size_t capacity)
{
	struct job_queue *q = calloc(1, sizeof(*q) + capacity * sizeof(*q->jobs));

	if (q)
		q->capacity = capacity;
	return q;
}

void job_queue_free(struct job_queue *q)
{
	free(q);
}

bool job_queue_put(struct job_queue *q, int job)
{
	mutex_lock(&q->mutex);
	while (q->length == q->capacity && !q->is_closed)
		sync_cond_wait(&q->has_room, &q->mutex);

	bool is_added = !q->is_closed;

	if (is_added) {
		q->jobs[(q->oldest + q->length) % q->capacity] = job;
		q->length++;
		/* For each job: a getter that was signalled earlier may not have run yet. */
		sync_cond_signal(&q->has_job);
	}
	mutex_unlock(&q->mutex);
	return is_added;
}

bool job_queue_get(struct job_queue *q, int *job)
{
	mutex_lock(&q->mutex);
	while (q->length == 0 && !q->is_closed)
		sync_cond_wait(&q->has_job, &q->mutex);

	bool is_taken = q->length > 0;

	if (is_taken) {
		*job = q->jobs[q->oldest];
		q->oldest = (q->oldest + 1) % q->capacity;
		q->length--;
		sync_cond_signal(&q->has_room);
	}
	mutex_unlock(&q->mutex);
	return is_taken;
}

void job_queue_close(struct job_queue *q)
{
	/* Without the mutex, this could fall between a waiter's test of the flag and its wait. */
	mutex_lock(&q->mutex);
	q->is_closed = true;
	sync_cond_broadcast(&q->has_job);
	sync_cond_broadcast(&q->has_room);
	mutex_unlock(&q->mutex);
}
