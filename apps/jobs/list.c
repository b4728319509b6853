/* A list of jobs: adding to it, drawing it at random, and printing it. */
#include "job.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define GRID (5 * MILLISECOND) /* drawn times are multiples of it, to be easy to work with */

void add_job(struct job_list *list, const int64_t *phases, int phase_count, int64_t arrival,
	     int nice)
{
	if (list->count == MAX_JOBS)
		fail("there can be at most %d jobs", MAX_JOBS);

	struct job *job = &list->jobs[list->count];

	*job = (struct job){.number = list->count++,
			    .phases = calloc(phase_count, sizeof(*phases)),
			    .phase_count = phase_count,
			    .arrival = arrival,
			    .due = arrival,
			    .nice = nice};
	if (!job->phases)
		fail("out of memory");
	memcpy(job->phases, phases, phase_count * sizeof(*phases));
	for (int i = 0; i < phase_count; i++)
		*(i % 2 ? &job->io : &job->run) += phases[i];
}

/* POSIX fixes this generator, so a seed gives the same list everywhere. */
static int draw(int lowest, int highest)
{
	return lowest + (int)(lrand48() % (highest - lowest + 1));
}

void draw_jobs(struct job_list *list, int count, long seed, bool with_io)
{
	static const int nices[] = {0, 0, 0, -5, 5};
	int64_t arrival = 0;

	srand48(seed);
	list->is_drawn = true;
	for (int i = 0; i < count; i++) {
		int64_t phases[5];
		int phase_count = with_io && i % 2 == 0 ? 1 + 2 * draw(1, 2) : 1;

		for (int phase = 0; phase < phase_count; phase++)
			phases[phase] = GRID * draw(1, phase_count == 1 ? 8 : 3);
		add_job(list, phases, phase_count, arrival, nices[draw(0, 4)]);
		arrival += GRID * draw(0, 3);
	}
}

static void print_time(const char *before, int64_t time)
{
	printf("%s%.10g", before, (double)time / MILLISECOND);
}

void print_jobs(const struct job_list *list)
{
	printf("jobs");
	for (const struct job *job = list->jobs; job < list->jobs + list->count; job++) {
		for (int i = 0; i < job->phase_count; i++)
			print_time(i ? "/" : " ", job->phases[i]);
		if (job->arrival)
			print_time("@", job->arrival);
		if (job->nice)
			printf(":%d", job->nice);
	}
	printf("\n");
}
