/*
 * After a page is unmapped, other harts may still have it in their TLBs. No hart waits for them:
 * the address is just not used again until every hart has flushed. Epochs count those rounds.
 * All of this is called masked.
 */
#pragma once

#include "kernel/hart.h"

extern HIDDEN uint64_t tlb_epoch;

/* Starts a new epoch, which it returns, and asks the harts that are awake to flush. */
uint64_t tlb_start_flush(void);
/* What was unmapped in an epoch before this one is in no hart's TLB. */
uint64_t tlb_oldest_epoch(void);
void tlb_catch_up(void);
/* The exception: it is called unmasked, and waits. */
void tlb_flush_everywhere(void);

/* For a hart that waits masked, and so cannot be asked: see kernel/shortage.h. */
static inline void tlb_catch_up_if_behind(void)
{
	if (unlikely(this_hart()->tlb_epoch != word_load(&tlb_epoch)))
		tlb_catch_up();
}

/* A sleeping hart is left alone. It catches up when it wakes. */
#define TLB_ASLEEP BIT(63)

static inline void tlb_fall_asleep(void)
{
	word_store_release(&this_hart()->tlb_epoch, this_hart()->tlb_epoch | TLB_ASLEEP);
}

static inline void tlb_wake_up(void)
{
	uint64_t flushed = this_hart()->tlb_epoch & ~TLB_ASLEEP;

	/* Either tlb_start_flush() sees this hart awake, or this hart sees the new epoch. */
	word_swap(&this_hart()->tlb_epoch, flushed);
	if (unlikely(flushed != word_load(&tlb_epoch)))
		tlb_catch_up();
}
