/*
 * Packing: a G that is not running seldom needs more than a few hundred bytes of its stack. When
 * memory is short, those are copied aside and the page is freed. Nothing moves: any touch, by
 * anyone, faults and brings the page back at the same address. So the rest of the kernel need not
 * know. This file says how, sched/packer.c which stacks, and kernel/shortage.c when.
 *
 * A page's state is its entry in the page table, and each arrow is one compare-and-swap on it:
 *
 *	          the packer             the packer, once every TLB has been flushed
 *	MAPPED ---------------> FROZEN ----------------------------------------------> PACKED
 *	   ^                       |                                                      |
 *	   +-------- a touch ------+------------- a touch, with a new page ---------------+
 *
 * A frozen page is still there, but its entry is invalid. Freezing is harmless at any moment, even
 * if the G is just being resumed. Harts may go on using the page through their TLBs, and so a copy
 * made now could miss their writes. After the flush every access faults, and a fault thaws the
 * page. Only then does the packer look where the G's stack pointer is, and copy what lies above it.
 * If the entry is still FROZEN afterwards, nobody has touched the page since the flush, and the
 * copy is exact. A page wholly below the stack pointer needs no copy, and just becomes unmapped.
 * As no entry goes from one valid value to another, ARM's break-before-make is kept too.
 *
 * A touch may come from an interrupt handler, or from the holder of any lock. So it never waits for
 * the packer: it wins the compare-and-swap, and the packer's work is thrown away. Of two harts that
 * unpack one page, the loser may have read a copy that the winner has freed. It cannot mistake a
 * later copy at the same address for its own, since packing again takes a flush on its hart too.
 *
 * All of this is called masked, or in a fault.
 */
#pragma once

#include "kernel/stack.h"

/* The most that is copied from a page. Beyond it, two copies would not fit in one. */
#define MAX_PACKED 2016

/*
 * One hart packs at a time, and it waits for nothing while it has this lock. No stack is unmapped
 * meanwhile, so one that a G is seen to have is safe to look at.
 */
bool pack_try_lock(void);
void pack_unlock(void);
bool pack_lock_is_ours(void);
/* Returns once the lock has been free. */
void pack_wait_for_packer(void);

/* The packer's way through the pages of stacks. */
struct sweep {
	bool is_flushed; /* since the last page was frozen: so pack them, and freeze no more */
	size_t frozen;	 /* counts the pages */
	long budget;	 /* the work that it may still do, roughly in instructions */
	uintptr_t next;	 /* where it goes on in the present stack; 0 at a new one */
};

/*
 * Freezes or packs a stack whose G has stopped at `sp`. An `sp` that is not in it is ignored. False
 * if the budget ran out first.
 */
bool pack_sweep(struct sweep *sweep, const struct stack *stack, uintptr_t sp, bool has_libc_state);

/* For a touch of the page whose entry this is. False if it takes a new page. */
bool pack_thaw(uint64_t *entry);
/* Maps `page` there, with what was packed, if anything. Frees it if another hart was faster. */
void pack_fill(uint64_t *entry, void *page);

/* Unmaps addresses, and frees the pages or the copies that they had. May be called unmasked. */
void pack_free_pages(uintptr_t address, uintptr_t end);

bool stack_is_packed(const void *address);
/*
 * Reads from a stack, in whatever state, without a fault and without changing that state. False if
 * some of it is not there. This is for scans and backtraces.
 */
bool stack_read(void *to, const void *from, size_t size);

struct pack_counts {
	size_t copies;	/* now */
	uint64_t packs; /* since boot */
};

struct pack_counts pack_counts(void);
