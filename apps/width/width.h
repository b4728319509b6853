/* The public calls, each timed at small and large sizes. docs/performance.md has the method. */
#pragma once

#include <hartgo.h>

#define SIZES 4

/* How the figure may grow with the size. */
enum growth {
	CONSTANT, /* or by a logarithm */
	LINEAR,
	SEARCHES, /* linear, though the job does not need that: a known limit */
};

struct job {
	const char *name;
	const char *size_counts; /* what a size is a number of */
	long sizes[SIZES];
	double (*measure)(const struct job *job, long size); /* one of the three below */
	void (*operation)(long size);
	/* If not NULL, sets the scene before each size. It is called with NOTHING to clear up. */
	void (*prepare)(long size);
	enum growth growth;
};

#define NOTHING (-1)

double per_call(const struct job *job, long size);
double per_item(const struct job *job, long size); /* a call handles `size` items */
double in_crowd(const struct job *job, long size); /* `size` Gs do the operation, over and over */

/* Each table ends with an empty entry. */
extern const struct job g_jobs[], channel_jobs[], thread_jobs[], memory_jobs[], file_jobs[],
	socket_jobs[];

extern volatile long result; /* for values that the compiler must not drop */

/* These end the program on failure. */
_Noreturn void failed(const char *what);
#define MUST(condition) ((condition) ? (void)0 : failed(#condition))
