/*
 * When stacks are packed (kernel/pack.h). Whoever takes memory while it is short pays for it, with
 * portions of packing that take a few microseconds each:
 *
 *	an allocation that has failed   packs until there is room, unmasking between portions
 *	a stack that takes a page       asks for one portion, in an interrupt at the next unmask
 *	the same, at the last few pages packs then and there, whatever locks are held
 *
 * The last waits for other harts to flush their TLBs, and they may be waiting for one of those
 * locks. That is no deadlock, because every wait is in hart_pause(), which flushes.
 */
#pragma once

#include "kernel/hart.h"

enum packing_mode {
	PACKING_AUTO,
	PACKING_ALWAYS, /* to test with */
	PACKING_OFF
};

/* sched/packer.c sets it, unless packing is off. */
extern HIDDEN struct packer {
	bool (*pack_portion)(void);	/* masked. False if it has to wait for another hart */
	void (*let_new_gs_start)(void); /* unless the caller cannot make way for them */
	uint64_t swept;			/* counts the Gs that it has finished with */
	uint64_t (*after_a_lap)(void);	/* what `swept` is once every G has had its next turn */
	bool always;
} packer;

/*
 * For an allocation of `size` bytes that has failed. Returns whether to try it again. `*tries`
 * starts at 0. Called unmasked.
 */
bool shortage_make_room(size_t size, int *tries);
/* If any stack is packed, packs all the others too. Called unmasked. */
void shortage_finish_packing(void);

/* The rest are called masked, or in a fault. */

void shortage_request_portion(void); /* if memory is short */
void shortage_serve_request(void);

/* A loop that touches many stacks stops for this, or it would unpack faster than it pays. */
ALWAYS_INLINE bool shortage_portion_is_due(void)
{
	return unlikely(word_load(&this_hart()->requests) & HART_PACK);
}

/* Before a stack takes a page. */
bool shortage_is_dire(void);
void shortage_pack_now(void);
