/* Goroutines, channels, locks and timers for C. docs/api.md is the manual. */
#pragma once

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(default)

#include <hartgo/types.h>

/* Times are nanoseconds. A deadline is a value of time_now(), NO_WAIT or FOREVER. */
#define MICROSECOND INT64_C(1000)
#define MILLISECOND INT64_C(1000000)
#define SECOND INT64_C(1000000000)
#define NO_WAIT INT64_C(0)
#define FOREVER INT64_MAX

HARTGO_INLINE int64_t time_now(void);

/* Gs */

#define G_STACK_DEFAULT ((size_t)64 << 10)
#define G_STACK_MAX ((size_t)256 << 20)

struct g_options {
	const char *name;   /* copied; shown in traces and panics */
	size_t stack_limit; /* 0: G_STACK_DEFAULT. At most G_STACK_MAX */
	int nice;	    /* -20 to 19, lower is more important */
	bool realtime;	    /* preempts ordinary Gs, and is not preempted by them */
	int64_t burst;	    /* expected run time */
	int64_t start;	    /* the time from which it is runnable; 0: now */
};

int go(void (*fn)(void *), void *arg); /* 0, or -ENOMEM with nothing changed */
int go_with(struct g_options options, void (*fn)(void *), void *arg); /* also -EINVAL */
HARTGO_INLINE void g_yield(void);
void g_sleep(int64_t duration);
void g_sleep_until(int64_t deadline);
uint64_t g_id(void);  /* never reused */
size_t g_count(void); /* live Gs, the system's included */
int m_id(void);	      /* 0 to num_cpu() - 1 */
int p_id(void);
int num_cpu(void);
int gomaxprocs(int n); /* returns the old value; n < 1 changes nothing, and 256 is the most */

/* The G runs only on its present M, until as many calls of g_unpin(). */
void g_pin(void);
void g_unpin(void);

/* For a loop that spins: rests the hart for some microseconds. The G goes on running, with its P.
 */
void m_nap(void);

/* Around code that holds its hart, as a blocking system call does. */
void blocking_begin(void);
void blocking_end(void);

/* Stopping the world */

void world_stop(void); /* returns once no other G runs; the caller may still allocate and print */
void world_start(void);

struct g_snapshot {
	uint64_t id;
	const char *name; /* or NULL */
	/* The part of its stack that is in use, with its saved registers. NULL if it has not
	 * started. Of a packed stack it is a copy, which lasts for the call. */
	const void *stack;
	size_t stack_size;
	/* Its other registers, its argument and its thread-local variables. */
	const void *state;
	size_t state_size;
};

/* Between world_stop() and world_start(): calls fn for each live G, the caller included. */
void world_visit(void (*fn)(const struct g_snapshot *g, void *arg), void *arg);

/* Channels. Sending to or receiving from a NULL channel waits for ever. */

struct chan *chan_make(size_t value_size, size_t capacity); /* NULL without memory */
void chan_free(struct chan *c);
HARTGO_INLINE void chan_send(struct chan *c, const void *value);
/* False, with the value zeroed, once c is closed and empty. value may be NULL. */
HARTGO_INLINE bool chan_recv(struct chan *c, void *value);
void chan_close(struct chan *c);
HARTGO_INLINE size_t chan_length(struct chan *c); /* values in the buffer; 0 for NULL */
HARTGO_INLINE size_t chan_capacity(const struct chan *c);

HARTGO_INLINE struct select_case case_send(struct chan *c, const void *value);
HARTGO_INLINE struct select_case case_recv(struct chan *c, void *value, bool *ok);
/* Carries out one case that is ready and returns its index, or -1 at the deadline. */
int chan_select(struct select_case *cases, size_t count, int64_t deadline);

/* Locks are ready when zeroed, and there is nothing to destroy. */

HARTGO_INLINE void mutex_lock(struct mutex *m);
bool mutex_lock_until(struct mutex *m, int64_t deadline); /* false at the deadline */
HARTGO_INLINE void mutex_unlock(struct mutex *m);
void waitgroup_add(struct waitgroup *w, int delta);
void waitgroup_done(struct waitgroup *w);
void waitgroup_wait(struct waitgroup *w);

/* Timers. fn runs as a new G, late if memory is short but never lost. The caller owns t. */

void timer_init(struct timer *t, void (*fn)(void *), void *arg);
HARTGO_INLINE void timer_start(struct timer *t, int64_t deadline); /* also moves a pending timer */
HARTGO_INLINE bool
timer_stop(struct timer *t); /* true: it was pending. Either way t may be freed */

/*
 * docs/synchronization.md describes the rest, each of which has a header in hartgo/: rwmutex,
 * sync_cond, sync_once, sync_sema, time_ticker, cancel_scope and TYPED_CHAN.
 */

/* Looking inside */

/* Writes the SCHED line, without a line end, and returns its full length, as snprintf does. */
int sched_line(char *buffer, size_t size);

/* Totals since boot, over all harts. */
struct sched_stats {
	uint64_t steals;       /* times that an M took Gs from another P */
	uint64_t stolen_gs;    /* Gs that it took */
	uint64_t preemptions;  /* times that an interrupt took the hart from a G */
	uint64_t timer_wakes;  /* Gs readied or started by a timer */
	uint64_t device_wakes; /* Gs readied by a device */
	uint64_t interrupts;
	uint64_t ipis;
	uint64_t lock_waits; /* times that a hart found one of the kernel's spinlocks held */
};
struct sched_stats sched_stats(void);

struct g_stats {
	int64_t run_time;
	int64_t wait_time; /* runnable and not running */
	uint64_t switches; /* times that it was given a hart */
};
/* 0; -ESRCH if no live G has this id; -ENOTSUP under the go policy without accounting=1. */
int g_stats(uint64_t id, struct g_stats *stats);

/* A program may define this: boot options that come before, and so yield to, those it is given. */
extern const char hartgo_boot_options[];

struct memory_stats {
	size_t total; /* bytes of RAM that the firmware left to the program, its image included */
	size_t used;
	uint64_t packs; /* times since boot that a stack was packed, to free its page */
};
/* Empties the allocator's caches first. If any stack is packed, it packs the others too. */
struct memory_stats memory_stats(void);

#include <hartgo/cancel.h>
#include <hartgo/chan.h>
#include <hartgo/cond.h>
#include <hartgo/mutex.h>
#include <hartgo/once.h>
#include <hartgo/readiness.h>
#include <hartgo/rwmutex.h>
#include <hartgo/sema.h>
#include <hartgo/ticker.h>
#include <hartgo/time.h>
#include <hartgo/timer.h>
#include <hartgo/typed_chan.h>
#include <hartgo/yield.h>

#pragma GCC visibility pop
