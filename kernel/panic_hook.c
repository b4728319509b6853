#include "kernel/panic_hook.h"
#include "kernel/clock.h"
#include "kernel/log.h"
#include "kernel/panic.h"
#include "kernel/spinlock.h"

#include <hartgo/device.h>
#include <setjmp.h>

/* A hart that is waiting for a lock of ours never stops, and runs no G either. */
#define STOP_PATIENCE (100 * MILLISECOND)
#define SPARE_STACK_SIZE 8192

/* Setting a hook fills the other place and then swaps, so a panic never finds half of one. */
static struct hook {
	void (*function)(void *);
	void *arg;
	char *fault_stack; /* the hart's own may hold the panic that we must return to */
} hooks[2], *current_hook;

static bool is_running;
static struct isolation isolation;
static jmp_buf way_back;
static char failure[128];

void panic_hook_set(void (*hook)(void *), void *arg)
{
	static char spare_stack[SPARE_STACK_SIZE] __attribute__((aligned(16)));
	static spinlock_t lock;

	hart_mask();
	spin_lock(&lock);

	struct hook *other = &hooks[current_hook == hooks];

	*other = (struct hook){hook, arg, spare_stack + SPARE_STACK_SIZE};
	word_store_release(&current_hook, other);
	spin_unlock(&lock);
	hart_unmask();
}

/* Or one of their Gs could turn an output on again. */
static void wait_for_other_harts(void)
{
	int64_t deadline = time_now() + STOP_PATIENCE;
	unsigned rounds = 0;

	for (int id = 0; id < hart_count; id++)
		while (word_load(&harts[id]->requests) & HART_HALT && time_now() < deadline)
			hart_pause(&rounds);
}

static void refuse_interrupt(void)
{
	panic("it called the scheduler");
}

static void refuse_finish(bool was_asked)
{
	(void)was_asked;
	refuse_interrupt();
}

const char *panic_hook_run(void)
{
	if (!word_load(&current_hook))
		return NULL;
	wait_for_other_harts();

	const struct hook *hook = word_load_acquire(&current_hook);

	if (!hook->function)
		return NULL;
	interrupt_handlers =
		(struct interrupt_handlers){refuse_interrupt, refuse_interrupt, refuse_finish};
	if (!setjmp(way_back)) {
		is_running = true;
		isolation = arch_isolate(hook->fault_stack);
		hook->function(hook->arg);
		panic_hook_leave();
	}
	return failure[0] ? failure : NULL;
}

bool panic_hook_is_running(void)
{
	return is_running &&
	       !hart_thread_pointer; /* a G on another hart may not have stopped yet */
}

void panic_hook_leave(void)
{
	if (!is_running)
		return;
	is_running = false;
	hart_mask();
	arch_end_isolation(isolation);
	longjmp(way_back, 1);
}

void panic_hook_fail(const char *format, va_list arguments)
{
	if (!is_running)
		return;
	log_vformat(failure, sizeof(failure), format, arguments);
	panic_hook_leave();
}
