/*
 * Scheduling policies. docs/policies.md is the manual, and sched/policy/ has nine examples.
 *
 * A policy gives each runnable G a key, and the G with the lowest key runs next. Among equal keys
 * the one that was queued first goes first. The scheduler does the rest: the queue, the locking,
 * the timing, and moving Gs between harts.
 *
 * A policy's functions run with the queue locked and interrupts held off, perhaps between two Gs.
 * They may not wait, print, allocate or call <hartgo.h>.
 */
#pragma once

#include <hartgo.h>

#pragma GCC visibility push(default)

/* Why a G is being queued. */
enum task_event {
	TASK_NEW,
	TASK_READIED,	  /* by another G */
	TASK_WOKEN,	  /* by a timer or a device */
	TASK_YIELDED,	  /* another G has been picked in its place already */
	TASK_SLICE_ENDED, /* slice_left has run out */
	TASK_DISPLACED,	  /* outranked, or moved, with its turn still to come or to finish */
};

/* A G, as a policy sees it. Times are nanoseconds. */
struct task {
	/* The policy's own. They are 0 in a new G. */
	int64_t key;
	int64_t data[3];

	/* The scheduler's, for the policy to read. */
	uint64_t id;
	int nice; /* under a policy that inherits, that of its most important waiter if lower */
	enum task_event event;
	int64_t burst;	    /* from g_options; 0 if it was not given */
	int64_t slice_left; /* kept while it waits, and filled when it is picked with none */
	int64_t run_time, wait_time;
	uint64_t switches;

	/* Private. */
	struct task *parent, *children[2];
	struct task_queue *queue;
	int64_t since;
	int weight;
	uint32_t priority;
	void *g, *running_on;
	uint64_t trace_other;
	uint8_t trace_cause;
	bool is_in_trace;
};

struct task_queue {
	int64_t data[4]; /* the policy's own, 0 at first */

	/* The scheduler's, for the policy to read. */
	struct task *first; /* the lowest key; NULL if the queue is empty */
	size_t length;
	int64_t weight; /* of the queued Gs together */
	int64_t slice;	/* the boot option, or what sched_set_slice() made it */
	int64_t now;

	/* Private. */
	struct hartgo_spinlock lock;
	struct task *root, *last;
	uint64_t priorities, random;
	int64_t gift_clock;
	const struct task *last_moved_in;
};

struct policy {
	const char *name;
	/* A queue for each P, balanced by weight, in place of one for all. */
	bool queue_per_p;
	/* A mutex's holder takes on the nice of a more important waiter. */
	bool inherits;

	/* Returns the key for a G that is joining the queue. task->key is still its last one. */
	int64_t (*key)(struct task_queue *queue, struct task *task);

	/* The others may be NULL. */

	/* How long a G may run once picked. Without it, until it waits, yields or is outranked. */
	int64_t (*slice)(const struct task_queue *queue, const struct task *task);
	/* Whether `first` should take the hart from `running` now. Without it, never. */
	bool (*outranks)(const struct task_queue *queue, const struct task *first,
			 const struct task *running);
	/* Tells that a running G has run `time` longer. */
	void (*charge)(struct task_queue *queue, struct task *running, int64_t time);
	/* Picks from a queue that is not empty, for an order that no fixed key can give. */
	struct task *(*choose)(struct task_queue *queue);
};

/* Makes a policy known to the boot option policy=NAME, from any file of the kernel or the app. */
#define POLICY(policy_name, ...)                                                                   \
	static const struct policy policy_##policy_name##_                                         \
		__attribute__((used, section("policies"), aligned(8))) = {.name = #policy_name,    \
									  __VA_ARGS__}

#define NICE_0_WEIGHT 1024

/* Linux's weights: each step of nice is worth about a quarter more. */
int nice_weight(int nice) HARTGO_SYMBOL(nice_weight);

/* Visits every queued G, in the order of their keys: start with queue->first. NULL after the last.
 */
struct task *task_queue_next(const struct task *task) HARTGO_SYMBOL(task_queue_next);

/* From the seed that the boot option gives. */
uint32_t task_queue_random(struct task_queue *queue) HARTGO_SYMBOL(task_queue_random);

/* A G that a timer or a device has woken should run at once, unless its slice is used up. */
static inline bool task_is_urgent(const struct task *task)
{
	return task->event == TASK_WOKEN && task->slice_left > 0;
}

/* Ready to use as `slice` and as `outranks`. */
int64_t policy_whole_slice(const struct task_queue *queue, const struct task *task)
	HARTGO_SYMBOL(policy_whole_slice);
bool policy_outranks_if_urgent(const struct task_queue *queue, const struct task *first,
			       const struct task *running) HARTGO_SYMBOL(policy_outranks_if_urgent);

#pragma GCC visibility pop
