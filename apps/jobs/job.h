#pragma once

#include <hartgo.h>

#define MAX_JOBS 1000
#define MAX_PHASES 1999

/* Times are nanoseconds, from the moment at which the first job could arrive. */
struct job {
	int number;
	int64_t *phases; /* computing and I/O by turns; the first and the last are computing */
	int phase_count;
	int64_t run, io; /* the phases of each kind, added up */
	int64_t arrival;
	int nice;

	/* While it runs. */
	uint64_t g;
	_Atomic int64_t due; /* its arrival, and later the end of its I/O */
	int64_t first_ran, finished;
	int64_t overrun;	 /* in the phases that it has finished */
	struct stretch *stretch; /* its latest in the timeline */
};

struct job_list {
	struct job jobs[MAX_JOBS];
	int count;
	bool is_drawn, wants_timeline;
};

/* Prints the message and ends the program. */
_Noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* list.c */
void add_job(struct job_list *list, const int64_t *phases, int phase_count, int64_t arrival,
	     int nice);
void draw_jobs(struct job_list *list, int count, long seed, bool with_io);
void print_jobs(const struct job_list *list); /* as they could be typed */

/* parse.c */
void parse_jobs(struct job_list *list, int argc, char **argv);

/* start.c */
int64_t now(void);
void start_jobs(struct job_list *list, void (*run_job)(void *job));

/* run.c */
void run_jobs(struct job_list *list); /* each as a G, until all have finished */

/* timeline.c. Without timeline_begin(), the others do nothing. */
void timeline_begin(void);
void timeline_note_running(struct job *job); /* called by the job, every microsecond or so */
void timeline_note_io(struct job *job, int64_t start, int64_t end);
void timeline_print(const struct job_list *list);
