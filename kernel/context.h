/*
 * A context is what a G leaves behind when it stops running. It lies at the start of the G's
 * descriptor, which is followed by the G's thread-local variables.
 *
 * "arch.h" defines struct context and these, all called masked:
 *
 *   context_prepare(c, entry)  makes c start in entry(), masked
 *   context_switch(c, sp)      saves the running context and resumes c on the stack sp
 *   context_jump(c, sp)        resumes c, and abandons the running context
 *   CONTEXT_LIES_IN(type)      declares the descriptor's type, once
 */
#pragma once

#include "kernel/hart.h"

/*
 * Returns the stack pointer to resume c with, or 0 while c's registers are not saved. A switch
 * stores sp last, so no hart can resume a G that another is still leaving. The packer too
 * relies on sp being 0 while the G runs: it frees what lies below any other value.
 */
ALWAYS_INLINE uintptr_t context_claim(struct context *c)
{
	return word_take_unopposed(&c->sp);
}

/* Of the descriptor and the thread-local variables together. linker.ld fills it in. */
extern HIDDEN const struct thread_local_layout {
	size_t image_offset; /* of the initial values */
	size_t start;	     /* where the first of them goes; 0 unless the ABI leaves a gap */
	size_t initialized_size;
	size_t size;
	size_t alignment;
} thread_local_layout;

/* Gives the variables behind a descriptor their initial values. */
void thread_locals_reset(void *descriptor, size_t descriptor_size);
