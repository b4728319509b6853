/*
 * Looking at the scheduler while it runs. docs/debugging.md is the manual. Other Gs go on
 * meanwhile, so each figure is true by itself but they need not add up.
 */
#pragma once

#include <hartgo.h>

#pragma GCC visibility push(default)

/* The states have the numbers that scheddetail prints, which are Go's. */
enum g_state {
	G_STATE_RUNNABLE = 1,
	G_STATE_RUNNING,
	G_STATE_BLOCKING, /* in a blocking call */
	G_STATE_WAITING
};

enum p_state {
	P_STATE_IDLE,
	P_STATE_RUNNING, /* or waiting for a turn on an M */
	P_STATE_BLOCKING,
	P_STATE_STOPPED,
	P_STATE_DEAD
};

struct g_info {
	uint64_t id;
	enum g_state state;
	const char *state_words; /* "running", or why it waits: "chan receive" */
	int m;			 /* -1 unless it is on one */
	const void *awaited;	 /* the channel, lock or wait group; else NULL */
	int64_t deadline;	 /* of its wait; else FOREVER */
	int nice;
	bool realtime, system;
	struct g_stats stats; /* zeros without accounting */
	const char *function; /* the one that it was started with */
	/* Empty if it has none. Bytes that are not plain text, `"` and `\` are written as \xNN. */
	char name[256];
};

struct p_info {
	int id;
	enum p_state state;
	int m; /* -1 for none */
	uint64_t slices, blocking_calls;
	size_t queued_gs, free_gs, timers;
};

struct m_info {
	int id;
	int p;	    /* -1 for none */
	uint64_t g; /* 0 for none */
	bool spinning, idle;
	uint64_t steals, preemptions, interrupts;
};

struct sched_info {
	const char *policy, *preempt; /* as the boot options name them */
	int64_t slice;
	bool accounting, tracing;
	size_t global_queue;
};

/*
 * Calls visit once for each G that lives throughout, in no particular order. It is an ordinary
 * call, which may print or wait. Returns 0 or -ENOMEM.
 */
int inspect_gs(void (*visit)(const struct g_info *g, void *arg), void *arg)
	HARTGO_SYMBOL(inspect_gs);

/* These fill in as many as there is room for, and return how many there are. */
int inspect_ps(struct p_info *ps, int room) HARTGO_SYMBOL(inspect_ps);
int inspect_ms(struct m_info *ms, int room) HARTGO_SYMBOL(inspect_ms);

struct sched_info inspect_sched(void) HARTGO_SYMBOL(inspect_sched);

/*
 * Writes a G's heading, what it waits for and its backtrace, and returns the full length, as
 * snprintf does; -ESRCH if no live G has this id. The other harts stand still meanwhile.
 */
int inspect_report(uint64_t id, char *buffer, size_t size) HARTGO_SYMBOL(inspect_report);

/* Prints that report for every G on the console, as Ctrl-T does. */
void inspect_dump(void) HARTGO_SYMBOL(inspect_dump);

/* Holds the other harts still, and panics if one of the scheduler's invariants is broken. */
void inspect_audit(void) HARTGO_SYMBOL(inspect_audit);

#define SCHED_SLICE_MIN (10 * MICROSECOND)
#define SCHED_SLICE_MAX (3600 * SECOND)

/* Also shortens the slices that are under way. Returns 0, or -EINVAL outside that range. */
int sched_set_slice(int64_t slice) HARTGO_SYMBOL(sched_set_slice);

#pragma GCC visibility pop
