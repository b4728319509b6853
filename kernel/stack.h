/*
 * A G's stack is a range of addresses above a wide unmapped gap. Its top page is mapped at the
 * start, and the others on first touch (kernel/fault.c).
 */
#pragma once

#include "kernel/pool.h"

/* Beyond the G's limit: room for interrupts, and for the probes of a function with a large frame.
 */
#define STACK_SLACK ((size_t)16 << 10)
/* No frame can jump it: the build adds probes to frames above 32 KiB. */
#define STACK_GAP ((size_t)52 << 10)
/* What a new stack takes: a page, and its share of a page table. */
#define STACK_COST ((intptr_t)(PAGE_SIZE + PAGE_SIZE / 14))

/* The limit for main and for POSIX threads, as on Linux. */
#define LARGE_STACK ((size_t)8 << 20)

/* The top of a stack. The first frame lies just below. */
struct stack {
	/* newlib's state for the G. Here it needs no allocation, which could fail. */
	_Alignas(16) char libc_state[384];
};

/* Those of G_STACK_DEFAULT bytes come from POOL_STACKS. These are called masked. */
void stacks_init(void);
struct stack *stack_create(size_t limit, enum need need); /* NULL without memory */
void stack_destroy(struct stack *stack);
/*
 * For a G that is ending, unmasked: frees most pages of a stack that has grown deep, which would
 * take stack_destroy() too long.
 */
void stack_shed(struct stack *stack);

/*
 * A G gets its stack when it first runs, when it is too late to refuse. So each G's descriptor
 * comes with a promise of one. False if memory is too short to make it.
 */
bool stack_promise(void);
void stack_withdraw_promise(void);
