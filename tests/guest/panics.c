/* Faults and misuse. Each case makes its mistake in a G named "culprit", and must not return. */
#include "check.h"

#include <assert.h>

static void *volatile null;
static volatile size_t huge = 3 * MIB;

static OPAQUE void outer(void *mistake)
{
	printf("I am G%lu\n", g_id());
	((void (*)(void))mistake)();
	FAIL("%s", "the mistake went unnoticed");
}

static void commit(void (*mistake)(void))
{
	char name[] = "culprit";

	go_with((struct g_options){.name = name, .start = time_now() + MILLISECOND}, outer,
		mistake);
	memset(name, 'x', strlen(name));
	start_gs(num_cpu() - 1, spin);
	join_all();
}

/* The function's name, which is the case's with "make_" in front, must be in the backtrace. */
#define MISTAKE(name, ...)                                                                         \
	static OPAQUE void make_##name(void)                                                       \
	{                                                                                          \
		__VA_ARGS__;                                                                       \
		__asm__ volatile("" : : : "memory"); /* no tail call */                            \
	}                                                                                          \
	CASE(name)                                                                                 \
	{                                                                                          \
		commit(make_##name);                                                               \
	}

static OPAQUE size_t recurse(size_t depth)
{
	volatile size_t kept = depth;

	return depth < huge ? recurse(depth + 1) + kept : 0;
}

static OPAQUE void touch(volatile char *bytes)
{
	*bytes = 1;
}

#ifdef __riscv
#define RETURN 0x00008067
#else
#define RETURN 0xd65f03c0
#endif

static inline __attribute__((always_inline)) void run_as_code(volatile uint32_t *memory)
{
	*memory = RETURN;
	((void (*)(void))memory)();
}

static struct chan *closed_channel(void)
{
	struct chan *c = chan_make(sizeof(int), 4);

	chan_send(c, &(int){1});
	chan_close(c);
	return c;
}

static void close_soon(void *c)
{
	g_sleep(5 * MILLISECOND);
	chan_close(c);
}

static struct chan *closing_channel(void)
{
	struct chan *c = chan_make(sizeof(int), 0);

	go(close_soon, c);
	return c;
}

static void select_send(struct chan *c)
{
	struct select_case send = case_send(c, &(int){1});

	chan_select(&send, 1, FOREVER);
}

/* NOLINTBEGIN(clang-analyzer-*): these are meant to be wrong */
MISTAKE(recursion, recurse(0))
MISTAKE(large_frame, volatile char frame[MIB]; touch(frame))
MISTAKE(frame_just_too_large, volatile char frame[100 * KIB]; touch(frame))
MISTAKE(large_vla, volatile char frame[huge]; touch(frame))
MISTAKE(null_read, huge = ((size_t *)null)[100])
MISTAKE(null_write_in_leaf, touch(null))
MISTAKE(null_call, ((void (*)(void))null)())
MISTAKE(null_in_memset, memset(null, 0, huge))
MISTAKE(null_in_printf, printf(null, 1))
MISTAKE(null_mutex, mutex_lock(null))
MISTAKE(wild_pointer, touch((char *)null + MIB * MIB))
MISTAKE(write_to_constant, touch((char *)"constant"))
MISTAKE(write_to_code, touch((char *)outer))
MISTAKE(write_to_constant_table, static const char *const table[] = {"text"}; touch((char *)table))
MISTAKE(run_data, static uint32_t data[2]; run_as_code(data))
MISTAKE(run_heap, run_as_code(malloc(8)))
MISTAKE(run_large_block, run_as_code(malloc(MIB)))
MISTAKE(run_stack, uint32_t frame[2]; run_as_code(frame))
MISTAKE(run_constant, static const uint32_t constant = RETURN; ((void (*)(void)) & constant)())
MISTAKE(send_on_closed, chan_send(closed_channel(), &(int){1}))
MISTAKE(select_on_closed, select_send(closed_channel()))
MISTAKE(close_under_sender, chan_send(closing_channel(), &(int){1}))
MISTAKE(close_under_select, select_send(closing_channel()))
MISTAKE(close_twice, chan_close(closed_channel()))
MISTAKE(close_null, chan_close(null))
MISTAKE(unlock_unlocked, mutex_unlock(&(struct mutex){0}))
MISTAKE(negative_counter, waitgroup_done(&(struct waitgroup){0}))
MISTAKE(free_twice, null = malloc(8); free(null); free(null))
MISTAKE(failed_assertion, assert(null))
MISTAKE(trap, if (!null) __builtin_trap())
/* NOLINTEND(clang-analyzer-*) */

CASE(recursion_in_main)
{
	recurse(0);
}

static void fault_with_the_others(UNUSED void *arg)
{
	static atomic_int arrived;

	for (arrived++; arrived < 4;)
		;
	touch(null);
}

CASE(faults_on_every_hart)
{
	printf("unfinished");
	fflush(stdout);
	run_gs(4, fault_with_the_others);
}

static void outgrow_memory(UNUSED void *arg)
{
	recurse(0);
}

CASE(stack_outgrows_memory)
{
	go_with((struct g_options){.stack_limit = G_STACK_MAX}, outgrow_memory, NULL);
}

static void do_nothing(UNUSED void *arg)
{
}

CASE(deadlock_after_the_last_timer)
{
	struct timer fired, stopped;

	timer_init(&fired, do_nothing, NULL);
	timer_init(&stopped, do_nothing, NULL);
	timer_start(&fired, time_now() + 20 * MILLISECOND);
	timer_start(&stopped, time_now() + 3600 * SECOND);
	timer_stop(&stopped);
	chan_recv(chan_make(0, 0), NULL);
}
