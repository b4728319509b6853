/* What make torture meets by chance, brought about on purpose. */
#include "check.h"

#include <hartgo/inspect.h>
#include <hartgo/policy.h>

static volatile long *lent;
static volatile bool other_has_run;

static void lend_stack_and_wait(void *gate)
{
	volatile long value = 7;

	lent = &value;
	chan_recv(gate, NULL);
}

static void note_run(UNUSED void *arg)
{
	other_has_run = true;
}

/* With preempt=call and packing=always. The fault calls memcpy, which has a check in it. */
CASE(unpacking_is_no_point_of_preemption)
{
	struct chan *gate = chan_make(0, 0);

	CHECK_EQUAL(go(lend_stack_and_wait, gate), 0);
	while (!memory_stats().packs)
		g_sleep(MILLISECOND);
	CHECK_EQUAL(go_with((struct g_options){.start = time_now() + MILLISECOND}, note_run, NULL),
		    0);
	for (volatile long i = 0; i < 5000000; i++) /* beyond its slice, with no call */
		;
	CHECK(*lent == 7 && !other_has_run);
	chan_close(gate);
}

static int64_t slow_key(UNUSED struct task_queue *queue, UNUSED struct task *task)
{
	for (volatile int i = 0; i < 10000; i++)
		;
	return 0;
}

POLICY(slow, .key = slow_key, .slice = policy_whole_slice);

static void count_a_while(UNUSED void *arg)
{
	for (volatile int i = 0; i < 100000; i++)
		;
}

/* With policy=slow and slice=10us, which stand for a slow machine. */
CASE(gs_get_on_when_a_switch_outlasts_a_slice)
{
	run_gs(2, count_a_while);
}

/* These two pass an audit, spoil a private field, and must fail the next. */

static void spoil_between_audits(uintptr_t *field, intptr_t change)
{
	inspect_audit();
	printf("sound\n");
	*field += change;
	inspect_audit();
}

CASE(misfiled_timer)
{
	struct timer timer;

	timer_init(&timer, note_run, NULL);
	timer_start(&timer, time_now() + 1000 * SECOND);
	spoil_between_audits(&timer.home, -HARTGO_TIMER_PENDING);
}

CASE(lost_wake_up)
{
	struct chan *gate = chan_make(1, 4);

	CHECK_EQUAL(go(lend_stack_and_wait, gate), 0);
	g_sleep(MILLISECOND);
	spoil_between_audits(&gate->tail, -1);
}
