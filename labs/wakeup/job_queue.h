/* A bounded queue of jobs, for any number of Gs at each end. */
#pragma once

#include <hartgo.h>

#pragma GCC visibility push(default)

/* NULL without memory. `capacity` is at least 1. */
struct job_queue *job_queue_make(size_t capacity);
void job_queue_free(struct job_queue *q);

/* Waits for room. False, with the job not added, once the queue is closed. */
bool job_queue_put(struct job_queue *q, int job);
/* Waits for the oldest job. False once the queue is closed and empty. */
bool job_queue_get(struct job_queue *q, int *job);
/* Ends every wait. The jobs that are queued can still be taken. */
void job_queue_close(struct job_queue *q);

#pragma GCC visibility pop
