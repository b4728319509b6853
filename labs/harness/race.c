/*
 * Under ICOUNT=1 an instruction takes a nanosecond, and the hart's alarm interrupts exactly when it
 * is due. So starting the work one instruction earlier moves the interrupt one instruction into it.
 * The scheduler's timers are rounded, so this listens to the alarm itself.
 */
#include "labs/harness/harness.h"
#include "sched/netpoll.h"

#define PERIOD 2000 /* nanoseconds: a whole number of ticks on every emulated board's clock */
#define HALF_TICK 50
#define SET_UP_TIME (10 * MICROSECOND)
#define MOST_TRIES                                                                                 \
	4 /* at one instruction, or work with timers of its own might never get past it */

static struct race race;
static struct g *worker;
static bool work_has_returned, came_too_late, was_disturbed;
static int64_t due = FOREVER, due_at_latest;
static struct poll_event time_is_up;
static struct waitgroup intruder;
static void (*scheduler_alarm)(void);

static void alarm_for_race(void)
{
	if (time_now() >= due) {
		due = FOREVER;
		poll_signal_in_interrupt(&time_is_up);
	} else if (due != FOREVER) {
		was_disturbed = true; /* this interrupt has put the work back */
	}
	scheduler_alarm();
	alarm_no_later_than(due);
}

static void intrude(void *unused)
{
	(void)unused;
	poll_wait(&time_is_up, due_at_latest);
	came_too_late = word_load(&work_has_returned) || word_load(&worker->status) != G_ACTIVE;
	race.intrude();
	waitgroup_done(&intruder);
}

/* Returns a fixed number of instructions after `origin`. A loop that read the clock would not. */
static void arm_at(int64_t origin, int64_t interrupt_time, int64_t phase)
{
	hart_mask();
	for (int64_t tick = time_now(); time_now() == tick;)
		;
	compute(phase);

	int64_t alarm = this_hart()->alarm;

	was_disturbed = alarm <= interrupt_time || time_now() >= origin;
	alarm_set(origin);
	__asm__ volatile("wfi" : : : "memory");
	alarm_set(MIN(alarm, due = interrupt_time));
	hart_unmask();
}

static void race_once(int64_t instructions, int64_t phase)
{
	race.prepare();
	work_has_returned = false;
	waitgroup_add(&intruder, 1);

	int64_t origin = (time_now() + SET_UP_TIME) / PERIOD * PERIOD;
	int64_t interrupt_time = origin + (instructions / PERIOD + 1) * PERIOD;
	struct g_options options = {.name = "intruder", .realtime = true};

	due_at_latest = interrupt_time + MILLISECOND; /* an M that goes idle forgets the alarm */
	EXPECT(go_with(options, intrude, NULL) == 0, "memory ran out");
	arm_at(origin, interrupt_time, phase);
	compute(PERIOD - instructions % PERIOD);
	race.work();
	word_store(&work_has_returned, true);
	waitgroup_wait(&intruder);
	race.check();
}

static void sweep(int64_t phase)
{
	came_too_late = false;
	for (int64_t instructions = 0; !came_too_late; instructions++) {
		int tries = 0;

		do
			race_once(instructions, phase);
		while (was_disturbed && ++tries < MOST_TRIES);
	}
}

void race_at_each_instruction(struct race chosen)
{
	race = chosen;
	worker = this_g();
	scheduler_alarm = interrupt_handlers.alarm;
	interrupt_handlers.alarm = alarm_for_race;
	/*
	 * QEMU's RISC-V alarm counts whole ticks from the moment when it is set, so one that is set
	 * near a tick's edge wavers by a tick. Of two sweeps, half a tick apart, one is steady.
	 */
	sweep(0);
	sweep(HALF_TICK);
	interrupt_handlers.alarm = scheduler_alarm;
}
