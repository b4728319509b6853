/*
 * Stacks and context switches. Each stack is a fiber that the sanitizers know of, and that runs one
 * G after another, as the scheduler hands the stack on.
 */
#include "host.h"

#include <pthread.h>
#include <setjmp.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <ucontext.h>

#ifdef __SANITIZE_THREAD__
#include <sanitizer/tsan_interface.h>
#else
#define __tsan_get_current_fiber() NULL
#define __tsan_create_fiber(flags) NULL
#define __tsan_destroy_fiber(fiber) (void)0
#define __tsan_switch_to_fiber(fiber, flags) (void)0
#endif

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define __asan_unpoison_memory_region(start, size) (void)0
#define __sanitizer_start_switch_fiber(fake_stack, bottom, size) (void)0
#define __sanitizer_finish_switch_fiber(fake_stack, bottom, size) (void)0
#endif

#define STACK_SIZE ((size_t)256 << 10) /* whatever the G's limit: a sanitizer's report needs it */
#define GUARD_SIZE ((size_t)64 << 10)
/* Small, so that stacks often pass between harts. */
#define STACK_BATCH 4
#define STACK_DEPOT_BATCHES 64

struct fiber {
	struct stack stack; /* first: its address serves as the stack pointer */
	void *bottom;
	size_t size;
	ucontext_t registers;
	jmp_buf first_frame;
	struct context *successor; /* of a G that has ended, and its stack pointer */
	uintptr_t successor_sp;
	void *tsan_fiber, *asan_fake_stack;
};

void *host_context(void)
{
	return this_hart()->arch.context;
}

uintptr_t host_rare_call(void (*function)(void), uintptr_t argument)
{
	return ((uintptr_t(*)(uintptr_t))function)(argument);
}

/* The second half of a switch, on the new stack. Only now may the old G be resumed. */
static void arrive(void)
{
	struct hart_arch *hart = &this_hart()->arch;

	__sanitizer_finish_switch_fiber(hart->fiber->asan_fake_stack, NULL, NULL);
	if (hart->left_context)
		word_store_release(&hart->left_context->sp, (uintptr_t)hart->left_fiber);
}

/* Not swapcontext(): ASan answers that by forgetting what it knows of the stack. */
static void switch_fibers(struct context *left, struct context *c, struct fiber *to)
{
	struct hart_arch *hart = &this_hart()->arch;
	struct fiber *from = hart->fiber;
	volatile bool resumed = false;

	if (!hart->masked)
		panic("a context switch while unmasked");
	hart->context = c;
	if (to == from)
		return;
	hart->left_context = left;
	hart->left_fiber = from;
	hart->fiber = to;
	getcontext(&from->registers);
	if (!resumed) {
		resumed = true;
		__sanitizer_start_switch_fiber(&from->asan_fake_stack, to->bottom, to->size);
		__tsan_switch_to_fiber(to->tsan_fiber, 0);
		setcontext(&to->registers);
	}
	arrive();
}

void context_switch(struct context *c, uintptr_t sp)
{
	switch_fibers(host_context(), c, (struct fiber *)sp);
}

/* It unwinds first, so that the sanitizers drop the frames of the G that has ended. */
void context_jump(struct context *c, uintptr_t sp)
{
	struct fiber *self = this_hart()->arch.fiber;

	self->successor = c;
	self->successor_sp = sp;
	longjmp(self->first_frame, 1);
}

static void run_gs(void)
{
	struct fiber *self = this_hart()->arch.fiber;

	arrive();
	if (setjmp(self->first_frame))
		switch_fibers(NULL, self->successor, (struct fiber *)self->successor_sp);
	this_hart()->arch.context->entry();
}

void fiber_adopt_thread(struct context *first)
{
	static struct fiber threads[MAX_HARTS];
	struct fiber *fiber = &threads[this_hart()->id];
	pthread_attr_t attributes;

	pthread_getattr_np(pthread_self(), &attributes);
	pthread_attr_getstack(&attributes, &fiber->bottom, &fiber->size);
	pthread_attr_destroy(&attributes);
	fiber->tsan_fiber = __tsan_get_current_fiber();
	this_hart()->arch.fiber = fiber;
	this_hart()->arch.context = first;
}

struct stack *stack_create(size_t limit, enum need need)
{
	struct fiber *fiber = calloc(1, sizeof(*fiber));
	char *guard = mmap(NULL, GUARD_SIZE + STACK_SIZE, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	(void)limit, (void)need;
	if (!fiber || guard == MAP_FAILED || mprotect(guard, GUARD_SIZE, PROT_NONE))
		panic("the host has no memory for a stack");
	fiber->bottom = guard + GUARD_SIZE;
	fiber->size = STACK_SIZE;
	fiber->tsan_fiber = __tsan_create_fiber(0);
	getcontext(&fiber->registers);
	fiber->registers.uc_stack = (stack_t){.ss_sp = fiber->bottom, .ss_size = fiber->size};
	makecontext(&fiber->registers, run_gs, 0);
	return &fiber->stack;
}

void stack_destroy(struct stack *stack)
{
	struct fiber *fiber = (struct fiber *)stack;

	__tsan_destroy_fiber(fiber->tsan_fiber);
	__asan_unpoison_memory_region(fiber->bottom, fiber->size);
	munmap((char *)fiber->bottom - GUARD_SIZE, GUARD_SIZE + STACK_SIZE);
	free(fiber);
}

void stack_shed(struct stack *stack)
{
	(void)stack;
}

static void *create_default(enum pool_id id, enum need need)
{
	(void)id;
	return stack_create(G_STACK_DEFAULT, need);
}

static void destroy_default(enum pool_id id, void *stack)
{
	(void)id;
	stack_destroy(stack);
}

void stacks_init(void)
{
	pool_init(POOL_STACKS, (struct pool){.create = create_default,
					     .destroy = destroy_default,
					     .batch_size = STACK_BATCH,
					     .depot_room = STACK_DEPOT_BATCHES});
}
