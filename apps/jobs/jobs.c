/*
 * Runs jobs as real Gs under the chosen policy, and prints what each one experienced.
 *
 *	make run APP=jobs CPUS=1 ICOUNT=1 ARGS='policy=stcf -- 100 10@10 10@10'
 *
 * `make compare` runs this under every policy.
 */
#include "job.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

const char hartgo_boot_options[] = "accounting=1"; /* a job needs to know how long it has run */

void fail(const char *format, ...)
{
	va_list values;

	va_start(values, format);
	fputs("jobs: ", stderr);
	vfprintf(stderr, format, values);
	fputs("\n", stderr);
	va_end(values);
	exit(1);
}

/* `needed` is the time that it would take with the machine to itself. */
static void print_times(double response, double turnaround, double needed)
{
	printf("response %.2f turnaround %.2f wait %.2f\n", response / MILLISECOND,
	       turnaround / MILLISECOND, fmax(turnaround - needed, 0) / MILLISECOND);
}

static void report(const struct job_list *list)
{
	double responses = 0, turnarounds = 0, needs = 0;

	for (const struct job *job = list->jobs; job < list->jobs + list->count; job++) {
		double response = (double)(job->first_ran - job->arrival);
		double turnaround = (double)(job->finished - job->arrival);
		double needed = (double)(job->run + job->io);

		printf("job %d ", job->number);
		print_times(response, turnaround, needed);
		responses += response;
		turnarounds += turnaround;
		needs += needed;
	}
	printf("average ");
	print_times(responses / list->count, turnarounds / list->count, needs / list->count);
}

int main(int argc, char **argv)
{
	static struct job_list list;

	parse_jobs(&list, argc, argv);
	if (list.wants_timeline)
		timeline_begin();
	run_jobs(&list);
	/* Only now, because the console's interrupts would disturb the jobs. */
	if (list.is_drawn || list.wants_timeline)
		print_jobs(&list);
	timeline_print(&list);
	report(&list);
	return 0;
}
