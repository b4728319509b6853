/*
 * The three things that the scheduler is made of, with Go's names:
 *
 *	G  a task: a function, a stack and saved registers
 *	M  what executes: here, a hart
 *	P  the right to run Gs, with a queue of them. An M needs a P to run a G
 *
 * Every function in sched/ is called masked, unless it is public or its comment says otherwise.
 */
#pragma once

#include "kernel/machine.h"

#include <hartgo/policy.h>

#define MAX_PS 256
#define RUNQ_SIZE 256

enum g_status {
	G_ACTIVE, /* running if it is some M's current G, and else runnable */
	G_DEAD,
	/* The rest are reasons to wait. */
	G_CHAN_RECEIVE,
	G_CHAN_SEND,
	G_NIL_CHAN_RECEIVE,
	G_NIL_CHAN_SEND,
	G_SELECT,
	G_SLEEP,
	G_NOT_STARTED,
	G_IO_WAIT,
	G_MUTEX,
	G_WAITGROUP,
	G_RWMUTEX_READ,
	G_RWMUTEX_WRITE,
	G_COND,
	G_SEMA,
};

/* What sets a G apart. One with none takes the short paths. */
enum g_trait {
	G_SYSTEM = 1,	/* works for the kernel, and runs ahead of the program's Gs */
	G_REALTIME = 2, /* by its own rank or an inherited one */
	G_PINNED = 4,	/* to g->home */
	G_BLOCKING = 8, /* in a blocking call, on g->home */
	G_TIMED = 16,	/* see sched/account.h */
	G_HEIR = 32,	/* see sched/inherit.h */
	G_STOPPER = 64, /* has stopped the world */
};

/*
 * A lower rank goes first. Real-time Gs have the ranks below FIRST_ORDINARY_RANK, in order of nice.
 * Under a policy that inherits, other Gs follow in the same order; otherwise they have none.
 */
#define FIRST_ORDINARY_RANK 40
#define NO_RANK 80

/* A parked G's place in a wait queue. See sched/waitq.h. */
struct hartgo_waiter {
	struct hartgo_waiter *next, *prev;
	struct g *g;
	union {
		void *value;	/* channels: what to send, or where to receive */
		int64_t since;	/* mutexes: when the wait began */
		int case_count; /* a select, which queues other waiters in place of the G's own */
	};
	bool contested; /* something else may end the wait first */
	bool closed;	/* from the waker: no value was passed. The G clears it again */
	bool ok;	/* from the waker: the mutex is handed over, or the condition signalled */
};

typedef struct hartgo_waiter waiter_t;
typedef struct hartgo_waitq waitq_t;

struct g {
	struct context context; /* first: the thread pointer points here */
	struct g *next;		/* in a g_list */
	void (*fn)(void *);
	union {
		void *arg;	     /* until it starts */
		const void *awaited; /* then what it last waited for: see sched/awaited.h */
	};
	uint64_t id;
	struct stack *stack; /* NULL until it first runs */
	uint64_t traits;     /* enum g_trait */
	uint8_t status;	     /* enum g_status */
	bool has_extras;     /* something below differs from a fresh descriptor's */
	bool has_own_stack;  /* of a size that it asked for */
	int8_t nice;
	uint8_t own_rank, rank;
	uint16_t pins;
	char *name;
	struct thread *thread; /* lib/pthread's, or NULL */
	struct m *home;

	waiter_t waiter;
	waiter_t *winner;   /* what ended a contested wait */
	struct timer timer; /* for its sleeps and deadlines */
	link_t all_link;

	/* See sched/inherit.c. */
	struct mutex *awaited_mutex;
	struct g *next_heir;
	uintptr_t seal;
	uint8_t due_rank;
	bool is_heir;

	uint8_t exit_hooks; /* a bit for each enum exit_hook */
};

/* Gs linked through g->next. */
struct g_list {
	struct g *first, *last;
	size_t length;
};

/* A g_list that several Ms use. See sched/gqueue.h. */
struct g_queue {
	spinlock_t lock;
	struct g_list list;
};

/* A P's local queue. See sched/runq.h. */
struct runq {
	struct g *runnext; /* runs before the ring, in what is left of the current slice */
	uint64_t head;	   /* the owner and thieves move it */
	uint64_t tail;	   /* only the owner moves it */
	bool runnext_seen; /* by a thief, since it was put there */
	struct g *ring[RUNQ_SIZE];
};

#define WHEEL_LEVELS 11
#define WHEEL_SLOTS 64

/* A P's timers. See sched/wheel.h. */
struct hartgo_wheel {
	struct hartgo_wheel_door door;
	int64_t next_visit;
	int64_t tick;	     /* of the last visit */
	int64_t cascade_due; /* the earliest `due` above level 0 */
	link_t expired;
	struct wheel_level {
		link_t slots[WHEEL_SLOTS];
		uint64_t occupied; /* a bit a slot. Stopping a timer leaves it set */
		int64_t due;	   /* the tick at which the first occupied slot is emptied */
		int64_t reach;	   /* the last tick that it takes: the level above has the rest */
		long shift;	   /* from a tick to its slot's number */
	} levels[WHEEL_LEVELS];
};

typedef struct hartgo_wheel wheel_t;

enum p_status {
	P_IDLE,
	P_RUNNING,
	P_WAITING, /* it has work and no M: see sched/turns.h */
	P_DEAD,	   /* beyond gomaxprocs */
};

struct p {
	uint64_t schedtick;   /* counts the slices that have begun */
	uint64_t global_turn; /* the schedtick at which the global queue goes first */
	struct g
		*interrupted; /* lost the hart to a more urgent G, and has some of its slice left */
	struct g_queue woken; /* by a timer or a device: they go first */
	struct g_queue followers; /* readied by a favoured G: they go next */

	/* See sched/slice.h. */
	uint64_t checked_tick; /* schedtick at the last look at the slice */
	int64_t slice_end;
	bool slice_over;

	/* See sched/favour.h. */
	int64_t woken_picked_at; /* when the running G came from `woken`; else 0 */
	int64_t favouring_since; /* while it runs ahead of Gs that were waiting; else 0 */
	int64_t favour_clock;

	int id;
	enum p_status status;
	struct m *m; /* its holder, or its last one */
	link_t link; /* among the idle or the waiting Ps */
	int64_t waiting_since;
	bool spinning;	      /* its M is looking for work */
	uint64_t syscalltick; /* counts blocking calls */

	/* See sched/account.h and sched/policy.h. The lock of `tasks` guards them. */
	struct task_queue *tasks; /* own_tasks, or P0's */
	struct task *running;
	bool runs_by_policy; /* the policy picked `running` */
	int running_weight;
	int64_t picked_at, next_balance;

	struct runq runq CACHE_ALIGNED;
	struct task_queue own_tasks CACHE_ALIGNED;
	wheel_t wheel CACHE_ALIGNED;
} CACHE_ALIGNED;

/* What the next pick has to look at: the woken Gs, everything, or the local queue. */
enum pick_path {
	RESTING_PATH = -4, /* g0 is in rest(), and sees to the woken Gs itself */
	TIMED_PATH,	   /* QUICK_PATH for timed Gs, so that timing them changes no decision */
	WOKEN_PATH,
	THOROUGH_PATH,
	QUICK_PATH
};

/* The channels made on an M whose buffers can hold pointers. See sched/held.h. */
struct hartgo_chan_list {
	spinlock_t lock;
	link_t list;
};

/* See sched/chan.h. */
struct chan_copy {
	void *to;
	const void *from;
	size_t size;
};

struct m {
	struct hart hart;	   /* first: the hart pointer points here */
	struct p *p CACHE_ALIGNED; /* NULL while idle, and in a long blocking call */
	int path;		   /* enum pick_path */
	struct runq *ready_queue;  /* its P's, unless readying a G takes more than that */
	struct g *current;	   /* g0 while it runs no G */
	uint64_t last_id;
	uint64_t gs_started, gs_finished;
	intptr_t outside_waits; /* begun less ended here: see sched/deadlock.c */
	uint64_t random;
	struct m_trace *trace; /* NULL without one: see sched/trace.h */

	struct g_list woken, woken_with_traits; /* see sched/woken.h */
	bool in_finish_interrupt;
	bool preempt_at_call;
	int running_rank;      /* NO_RANK unless its G is real-time */
	struct g_queue pinned; /* Gs that may run only here */

	/* What the alarm is for, besides timers. */
	int64_t slice_check; /* FOREVER while it runs no Gs */
	int64_t trace_due;   /* FOREVER on all Ms but one */
	int64_t blocking_since;

	/* So that Gs get on, however short the slice. See sched/preempt.c. */
	int overruns;	      /* interrupts in a row that ended with the alarm due again */
	int64_t spared_until; /* no slice ends before then */

	/* See sched/turns.h. */
	struct p *offered; /* by the M that woke this one */
	struct p *last_p;
	int64_t turn_end;
	bool turn_is_over;

	/* See sched/world.h. */
	uintptr_t is_past_gate;
	uint64_t stop_seen;
	int64_t stop_deadline;

	/* What g0 is to do for a G that switches to it. */
	struct g *successor;
	struct stack *retired_stack;
	bool retired_own_stack;

	struct hartgo_chan_list channels;
	struct chan_copy chan_copy;
	struct sched_stats stats;
	struct g g0; /* the context of the loop that looks for work */

	/* The Ps that it held last. It fires their timers, whether it holds them or not. */
	int watched_count;
	struct p *watched[MAX_PS];
};

enum preempt_mode {
	PREEMPT_ASYNC,
	PREEMPT_CALL,
	PREEMPT_OFF
};

static inline const char *preempt_mode_name(enum preempt_mode mode)
{
	return mode == PREEMPT_ASYNC ? "async" : mode == PREEMPT_CALL ? "call" : "off";
}

struct sched_options {
	const struct policy *policy; /* NULL: go */
	enum preempt_mode preempt;
	bool accounting;
	int gomaxprocs; /* 0: as many as there are harts */
	int64_t slice;
	uint64_t seed;
	int64_t trace_period; /* of the SCHED lines; 0: none */
	bool trace_detail;
	size_t trace_size; /* for sched/trace.h, in bytes; 0: none */
};

struct sched {
	/* Idle Ps, less SPINNER_WEIGHT for each spinning M: above 0 when a P should be woken. */
	intptr_t wake_balance CACHE_ALIGNED;
	struct g_queue global CACHE_ALIGNED;
	struct g_queue realtime CACHE_ALIGNED;

	spinlock_t lock CACHE_ALIGNED; /* for these, and each P's status and holder */
	link_t idle_ps, waiting_ps;
	int waiting_count;
	uint64_t idle_ms, hungry_ms; /* a bit for each id; the hungry are idle too */

	/* Seldom written. */
	struct sched_options options CACHE_ALIGNED;
	uint64_t common_traits; /* of every G */
	struct g *world_stopper;
	long donor_count;
	long p_count, ps_created;
	struct p *ps[MAX_PS];
};

extern HIDDEN struct sched sched;

ALWAYS_INLINE struct m *this_m(void)
{
	return (struct m *)this_hart();
}

/* Good masked or not. */
ALWAYS_INLINE struct g *this_g(void)
{
	return hart_thread_pointer;
}

/* A cast, because the compiler would keep &g->context in a register of its own. */
ALWAYS_INLINE struct context *context_of(struct g *g)
{
	return (struct context *)g;
}

static inline struct m *m_by_id(int id)
{
	return (struct m *)harts[id];
}

/* NULL if g is not running. */
static inline struct m *m_running(const struct g *g)
{
	for (int id = 0; id < hart_count; id++)
		if (word_load(&m_by_id(id)->current) == g)
			return m_by_id(id);
	return NULL;
}

static inline int ps_in_use(void)
{
	return (int)word_load_acquire(&sched.p_count);
}

static inline uint8_t rank_of(int nice, bool realtime)
{
	if (realtime)
		return nice + 20;
	return sched.options.policy && sched.options.policy->inherits
		       ? FIRST_ORDINARY_RANK + nice + 20
		       : NO_RANK;
}

/* A real-time rank counts as the best nice. */
static inline int nice_of_rank(int rank)
{
	return MAX(rank - FIRST_ORDINARY_RANK, 0) - 20;
}

/* In a blocking call a G is not: with no spare M, the others must still get to run. */
static inline bool is_realtime(const struct g *g)
{
	return (word_load(&g->traits) & (G_REALTIME | G_BLOCKING)) == G_REALTIME;
}

ALWAYS_INLINE void p_begin_slice(struct p *p)
{
	count_up(&p->schedtick, 1);
}

/* sched.lock is held. */
static inline void p_wait_for_turn(struct p *p)
{
	word_store(&p->status, P_WAITING);
	p->waiting_since = time_now();
	list_append(&sched.waiting_ps, &p->link);
	count_up(&sched.waiting_count, 1);
}

/* The interrupted G of a P that is only waiting for its turn still counts as running there. */
static inline bool p_has_g_to_spare(const struct p *p)
{
	return word_load(&p->interrupted) && word_load(&p->status) != P_WAITING;
}

/* For its holder or a thief. */
static inline struct g *p_take_interrupted(struct p *p)
{
	return word_load(&p->interrupted) ? word_take(&p->interrupted) : NULL;
}

/* A number below `bound`. */
static inline uint32_t m_random(struct m *m, uint32_t bound)
{
	return (uint64_t)random_next(&m->random) * bound >> 32;
}
