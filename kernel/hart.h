/* Harts: their private state, their sleep, and what they ask of each other. */
#pragma once

#include "arch.h"
#include "kernel/base.h"

#define MAX_HARTS 64
#define MAX_POOLS 36

/* A hart's own stock of a pool's items. See kernel/pool.h. */
struct pool_cache {
	struct pooled *items; /* the batch in use */
	long room;	      /* how many more fit in it */
	struct pooled *spare; /* a full batch, or NULL */
};

enum hart_request {
	HART_RESCHEDULE = 1,
	HART_FLUSH_TLB = 2,
	HART_DRAIN_CACHES = 4,
	HART_HALT = 8,
	HART_RING_ALARM = 16,
	HART_PACK = 32,
	HART_FREEZE = 128,
};

struct hart {
	union {
		struct hart_arch arch; /* first: the trap entry and hart_mask() know its offsets */
		char room_for_arch[HARTGO_HART_WHEEL];
	};
	struct hartgo_wheel *wheel; /* where its Gs start their timers: see <hartgo/timer.h> */
	int id;
	int64_t alarm; /* when the timer will interrupt, or FOREVER */
	uint64_t interrupts, ipis, lock_waits;
	struct pool_cache caches[MAX_POOLS];

	/* Other harts write these. */
	uint64_t requests CACHE_ALIGNED;
	uint64_t tlb_epoch; /* see kernel/tlb.c */
};

_Static_assert(offsetof(struct hart, wheel) == HARTGO_HART_WHEEL,
	       "hart_arch has outgrown its room");

/* How interrupts reach the layers above. All run masked. */
struct interrupt_handlers {
	void (*device)(void);
	void (*alarm)(void); /* it must set the alarm again */
	/* Last in each interrupt. It may switch to another G. `was_asked` is true after an IPI. */
	void (*finish)(bool was_asked);
};

extern HIDDEN struct hart *harts[MAX_HARTS];
extern HIDDEN int hart_count;
extern HIDDEN struct interrupt_handlers interrupt_handlers;

/* Good only while masked, and until the next switch: a G may resume on any hart. */
ALWAYS_INLINE struct hart *this_hart(void)
{
	return hart_pointer;
}

/* For code that is called both masked and not. Pass the result to hart_restore_mask(). */
ALWAYS_INLINE bool hart_save_mask(void)
{
	bool was_masked = hart_is_masked();

	hart_mask();
	return was_masked;
}

ALWAYS_INLINE void hart_restore_mask(bool was_masked)
{
	if (!was_masked)
		hart_unmask();
}

/* Everything below is called masked. */

/* Interrupts `hart`, which may be this one. What was written before is visible to it. */
void hart_request(struct hart *hart, enum hart_request request);
void hart_request_of_others(enum hart_request request);

/* Sleeps until there is an interrupt, and runs its handlers. */
void hart_sleep(void);

/*
 * One round of a wait for another hart; `*rounds` starts at 0. After a few it sleeps for a moment:
 * an emulator runs harts in turns, and a hart that only spun would keep the turn.
 */
void hart_pause(unsigned *rounds);

/* For the architecture's interrupt entry. */
void hart_serve_requests(void);
