/*
 * A run is a series of rounds. A round plays a few scenes at once, each with its own actors, which
 * are Gs. Between its steps an actor fidgets: it sleeps, stops the world, audits the scheduler and
 * so on. No actor polls, and each has only so much to do, so every round ends under every policy.
 */
#pragma once

#include <hartgo.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof(*(array)))
#define MAX_ACTORS 16 /* in one call of run_actors() */
#define MOST_PS 12

/* Checks */

_Noreturn void fail(const char *file, int line, const char *guarantee);

#define CHECK(condition, guarantee) ((condition) ? (void)0 : fail(__FILE__, __LINE__, guarantee))

/* Counting */

extern _Thread_local long operations; /* this G's, since its last report_operations() */
extern atomic_long total_operations;

/* An operation is one call of the public interface. Calls that only ask are not counted. */
#define OP(call) (operations++, call)

/* For a call that fails while memory is short. Whoever has the memory ends without the caller. */
#define UNTIL_MEMORY_ALLOWS(succeeds)                                                              \
	while (!OP(succeeds))                                                                      \
	OP(g_sleep(MILLISECOND))

void report_operations(void);

/* Chance. Each actor has its own stream, which its parent seeds. */

extern _Thread_local uint64_t random_state;

HARTGO_INLINE uint64_t scramble(uint64_t number)
{
	number = (number + 1) * 0x9e3779b97f4a7c15;
	return (number ^ number >> 31) * 0xbf58476d1ce4e5b9;
}

HARTGO_INLINE uint32_t random_bits(void)
{
	return (random_state = random_state * 0x5851f42d4c957f2d + 1) >> 32;
}

HARTGO_INLINE int below(int bound)
{
	return (int)((uint64_t)random_bits() * bound >> 32);
}

#define between(low, high) ((low) + below((high) - (low) + 1))
#define one_in(count) (below(count) == 0)
#define ONE_OF(...) ((const int[]){__VA_ARGS__}[below(COUNT_OF(((const int[]){__VA_ARGS__})))])

/* From nothing to a quarter of a millisecond, and mostly short. */
int64_t short_time(void);
/* FOREVER, unless the round has deadlines. It is FOREVER often enough to end a loop of tries. */
int64_t some_deadline(void);
/* Returns `succeeded`, which a wait with this deadline has returned. */
bool in_time(bool succeeded, int64_t deadline);

/* Calls an _until function, whose last argument this adds, until it succeeds. */
#define KEEP_TRYING(function, ...)                                                                 \
	for (int64_t deadline_ = some_deadline();                                                  \
	     !in_time(OP(function(__VA_ARGS__, deadline_)), deadline_);)                           \
	deadline_ = some_deadline()

/* Actors */

enum trait {
	NICE = 1,
	REALTIME = 2,
	PINNED = 4,
	OWN_STACK = 8,
	LATE = 16,
	THREAD = 32
};

/* Each round leaves much out, as any one disturbance can hide what the others would show. */
extern struct mood {
	unsigned traits;  /* enum trait: those that an actor may have */
	unsigned fidgets; /* a bit for each that it may do */
	int calm;	  /* the most steps between two */
	bool has_deadlines;
} mood;

/* Runs act(scene, 0) to act(scene, count - 1) as Gs, and waits for them. */
void run_actors(int count, void (*act)(void *scene, int index), void *scene);

/* That what belongs to this actor has followed it through every switch. */
void check_own_state(void);

extern _Thread_local int steps_to_fidget;
extern atomic_bool world_is_stopped;
extern atomic_long audits;
extern int64_t slice_at_boot;

void fidget(void);
void free_kept_blocks(void); /* the memory that fidgeting passes from one actor to another */

/* An actor calls it between operations. It may wait, but not for another actor. */
HARTGO_INLINE void step(void)
{
	CHECK(!atomic_load_explicit(&world_is_stopped, memory_order_relaxed),
	      "no G runs while the world is stopped");
	if (--steps_to_fidget < 0)
		fidget();
}

/* Fidgets that are in files of their own. */
void compute(void);
void use_deep_stack(void);
void pass_block(void);
void format_number(void);

/* Scenes. Each does about `size` operations, or fewer if they are slow. */

void play_channels(int size);
void play_mutexes(int size);
void play_rwmutex(int size);
void play_semaphore(int size);
void play_condition(int size);
void play_phases(int size);
void play_posix_locks(int size);
void play_timers(int size);
void play_ticker(int size);
void play_scopes(int size);
void play_yields(int size);
void play_pins(int size);
void play_tree(int size);
void play_crowd(int size);
void play_last_touch(int size);
