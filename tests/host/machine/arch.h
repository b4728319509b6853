/* The host's counterpart of kernel/riscv64/arch.h: a hart is a thread, and a stack a fiber. */
#pragma once

#include "kernel/base.h"

#define device_fence() word_fence()

struct hart_arch {
	uint64_t ipi_address; /* for the GIC's driver, in tests/host/discover_pi4.c */
	bool has_sstc;	      /* for tests/host/discover.c */
	bool masked;
	uint32_t pending; /* interrupts, a bit each. A sleeping hart waits on it as a futex */
	uint64_t timer;	  /* the tick at which it interrupts */
	uint64_t random;

	struct context *context; /* the thread pointer */
	struct fiber *fiber;	 /* the one that is running */
	/* Of the switch under way. The context is NULL if it was abandoned. */
	struct context *left_context;
	struct fiber *left_fiber;
};

bool hart_is_masked(void);
void arch_set_timer(uint64_t tick);
void arch_send_ipi(struct hart_arch *hart);
_Noreturn void arch_halt(void);

/* As on RISC-V, the function takes a word or nothing, and returns a word or nothing. */
uintptr_t host_rare_call(void (*function)(void), uintptr_t argument);
#define rare_call(function, argument)                                                              \
	host_rare_call((void (*)(void))(function), (uintptr_t)(argument))

/* Contexts: see kernel/context.h */

struct context {
	uintptr_t sp; /* always the struct stack, whose fiber has the registers */
	void (*entry)(void);
};

#define CONTEXT_LIES_IN(type)                                                                      \
	const struct thread_local_layout thread_local_layout = {.size = sizeof(type),              \
								.alignment = _Alignof(type)}

static inline void context_prepare(struct context *c, void (*entry)(void))
{
	c->entry = entry;
}

void context_switch(struct context *c, uintptr_t sp);
_Noreturn void context_jump(struct context *c, uintptr_t sp);
#define context_switch_saving_nothing context_switch

/* The sanitizers print their own backtraces. */
struct frame {
	const struct context *context;
};

static inline struct frame frame_here(void)
{
	return (struct frame){NULL};
}

static inline struct frame frame_of(const struct context *c)
{
	return (struct frame){c};
}

/* For boot/memory.c, in tests/host/discover.c. The host has no page tables of ours. */
enum mapping {
	MAP_CODE,
	MAP_CONSTANT,
	MAP_DATA
};

void *pte_target(uint64_t pte);
