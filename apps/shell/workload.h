/* Work for the scheduler, which the shell starts and stops. */
#pragma once

#include "shell.h"

#include <stdatomic.h>

#define PATIENCE SECOND /* with Gs that the policy gives no P */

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
	void (*first)(struct unit *unit);
	void (*second)(struct unit *unit);  /* NULL unless it comes in pairs */
	void (*release)(struct unit *unit); /* NULL if its Gs notice the end */
	bool stays_parked;		    /* so its stacks can be packed */
	const char *help;
};

extern const struct kind kinds[];  /* ends with one that has no name */
extern struct workload *workloads; /* the oldest first */

static inline long gs_in(const struct kind *kind, long count)
{
	return kind->second ? 2 * count : count;
}

/* launch.c. Both count pairs, for a kind that comes in pairs. */

long room_for(const struct kind *kind);
long start_gs(struct workload *w); /* returns how many there was memory for */
