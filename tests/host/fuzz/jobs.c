/* The list of jobs. One that is accepted is within the limits. */
#include "fuzz.h"

/* A refusal ends the program, so it frees nothing. */
#define calloc(count, size) memset(heap_alloc((count) * (size), NEED_ORDINARY), 0, (count) * (size))
#define free heap_free

/* NOLINTBEGIN(bugprone-suspicious-include) */
#include "apps/jobs/list.c"
#include "apps/jobs/parse.c"
/* NOLINTEND(bugprone-suspicious-include) */

void fail(const char *format, ...)
{
	char message[100];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(message, sizeof(message), format, arguments);
	va_end(arguments);
	longjmp(refusal, 1);
}

static void try_input(void)
{
	static struct job_list list;

	list.count = 0;
	parse_jobs(&list, 2, (char *[]){"jobs", input_text()});
	CHECK(list.count >= 1 && list.count <= MAX_JOBS);
	for (const struct job *job = list.jobs; job < list.jobs + list.count; job++) {
		CHECK(job->phase_count % 2 && job->phase_count <= MAX_PHASES);
		CHECK(job->arrival >= 0 && job->arrival <= LONGEST_TIME);
		CHECK(job->nice >= -20 && job->nice <= 19);
		for (int i = 0; i < job->phase_count; i++)
			CHECK(job->phases[i] >= SHORTEST_PHASE && job->phases[i] <= LONGEST_TIME);
	}
}
