/* Work for the scheduler, which the shell starts and stops. */
#pragma once

#include "shell.h"

#include <stdatomic.h>

struct workload;

/* What the two Gs of a pair share. */
struct unit {
	struct workload *workload;
	struct chan *chan;
	struct mutex mutexes[2];
	atomic_int holders; /* of the mutexes */
};

struct workload {
	const struct kind *kind;
	struct workload *next;
	long number, count;
	int nice;
	atomic_long gs_alive;
	atomic_bool is_over;
	struct chan *over;   /* closed at the same moment */
	struct mutex shared; /* between all its Gs */
	struct unit units[]; /* one for each pair, or a single one that all Gs share */
};

struct kind {
	const char *name;
	void (*first)(void *unit), (*second)(void *unit); /* the second is NULL but for pairs */
	void (*release)(struct unit *unit);		  /* NULL if its Gs notice the end */
	const char *help;
};

extern const struct kind kinds[]; /* ends with one that has no name */
