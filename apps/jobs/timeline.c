/*
 * What really ran, as the jobs saw it. A job that finds that the clock has jumped asks whether it
 * has been off its P meanwhile. If so, a new stretch begins.
 */
#include "job.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX_STRETCHES 200000
#define JUMP (3 * MICROSECOND)
#define CRUMB (8 * MICROSECOND) /* a job that has finished may come back for so long, to leave */
#define IN_IO (-1)

struct stretch {
	int job, p; /* or IN_IO */
	int64_t start, end;
	uint64_t switches; /* the job's, at the start */
};

static struct stretch *stretches;
static atomic_int stretch_count;

void timeline_begin(void)
{
	if (!(stretches = calloc(MAX_STRETCHES, sizeof(*stretches))))
		fail("out of memory");
}

static struct stretch *add(struct stretch stretch)
{
	int index = stretch_count++;

	if (index >= MAX_STRETCHES)
		fail("a timeline holds at most %d stretches; try a longer slice", MAX_STRETCHES);
	stretches[index] = stretch;
	return &stretches[index];
}

void timeline_note_running(struct job *job)
{
	if (!stretches)
		return;

	struct stretch *last = job->stretch;
	struct g_stats stats;
	int64_t time = now();

	if (last && time - last->end < JUMP && last->p == p_id()) {
		last->end = time;
		return;
	}
	g_stats(job->g, &stats);
	if (last && stats.switches == last->switches) {
		last->end = time;
		return;
	}
	time = now();
	job->stretch = add((struct stretch){job->number, p_id(), time, time, stats.switches});
}

void timeline_note_io(struct job *job, int64_t start, int64_t end)
{
	if (stretches)
		add((struct stretch){job->number, IN_IO, start, end, 0});
}

static double in_ms(int64_t time)
{
	return (double)time / MILLISECOND;
}

void timeline_print(const struct job_list *list)
{
	if (!stretches)
		return;
	printf("ps %d\n", gomaxprocs(0));
	for (const struct job *job = list->jobs; job < list->jobs + list->count; job++)
		printf("arrived %d at %.3f\n", job->number, in_ms(job->arrival));
	for (const struct stretch *s = stretches; s < stretches + stretch_count; s++) {
		if (s->p == IN_IO)
			printf("io %d from %.3f to %.3f\n", s->job, in_ms(s->start), in_ms(s->end));
		else if (s->end - s->start > CRUMB)
			printf("ran %d from %.3f to %.3f on P%d\n", s->job, in_ms(s->start),
			       in_ms(s->end), s->p);
	}
}
