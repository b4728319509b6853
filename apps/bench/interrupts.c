/*
 * From an interrupt to the G that waits for it. These print nothing: the profiler counts from the
 * interrupt's first instruction to woken().
 */
#include "bench.h"

#include <hartgo/device.h>
#include <stdatomic.h>
#include <string.h>

#define ROUNDS 20
#define SPIN_TIME                                                                                  \
	(300 * MICROSECOND) /* before each interrupt: long enough to count as CPU-bound            \
			     */

/* The real-time clocks of QEMU's two machines. Each can ring after a second. */

enum {
	GOLDFISH_TIME_LOW,
	GOLDFISH_TIME_HIGH,
	GOLDFISH_ALARM_LOW,
	GOLDFISH_ALARM_HIGH,
	GOLDFISH_INTERRUPT_IS_ON,
	GOLDFISH_CLEAR_INTERRUPT = 7
};

enum {
	PL031_TIME,
	PL031_ALARM,
	PL031_INTERRUPT_IS_ON = 4,
	PL031_CLEAR_INTERRUPT = 7
};

static void set_goldfish(volatile uint32_t *registers)
{
	uint32_t low = registers[GOLDFISH_TIME_LOW];
	uint64_t date = ((uint64_t)registers[GOLDFISH_TIME_HIGH] << 32 | low) + SECOND;

	registers[GOLDFISH_CLEAR_INTERRUPT] = true;
	registers[GOLDFISH_INTERRUPT_IS_ON] = true;
	registers[GOLDFISH_ALARM_HIGH] = date >> 32;
	registers[GOLDFISH_ALARM_LOW] = date;
}

static void set_pl031(volatile uint32_t *registers)
{
	registers[PL031_ALARM] = registers[PL031_TIME] + 1;
	registers[PL031_CLEAR_INTERRUPT] = true;
	registers[PL031_INTERRUPT_IS_ON] = true;
}

static struct waitgroup done;
static _Atomic int64_t next_interrupt; /* about when it is due; FOREVER after the last */

static __attribute__((noinline)) void woken(void)
{
	__asm__ volatile("");
}

static void wait_for_timer(void *unused)
{
	(void)unused;
	for (int i = 0; i < ROUNDS; i++) {
		next_interrupt = time_now() + MILLISECOND;
		g_sleep_until(next_interrupt);
		woken();
	}
	next_interrupt = FOREVER;
	waitgroup_done(&done);
}

static void wait_for_device(void *unused)
{
	struct hw_device *goldfish = hw_device_find("google,goldfish-rtc", 0);
	struct hw_device *device = goldfish ?: hw_device_find("arm,pl031", 0);
	volatile uint32_t *registers = device ? hw_device_registers(device, 0, NULL) : NULL;

	(void)unused;
	require(registers, "the real-time clock of one of QEMU's own machines");
	for (int i = 0; i < ROUNDS; i++) {
		next_interrupt = time_now() + SECOND;
		(goldfish ? set_goldfish : set_pl031)(registers);

		int error = hw_device_wait(device, FOREVER);

		woken();
		require(!error, "the clock's interrupt");
	}
	next_interrupt = FOREVER;
	waitgroup_done(&done);
}

/* It sleeps for most of each wait, which would be a billion instructions. */
static void spin_across_interrupts(void)
{
	while (!next_interrupt)
		g_yield();
	for (int64_t due; (due = next_interrupt) != FOREVER;) {
		g_sleep_until(due - SPIN_TIME);
		while (next_interrupt == due)
			;
	}
}

static void interrupt_to_g(const char *name)
{
	next_interrupt = 0;
	waitgroup_add(&done, 1);
	require(!go_with((struct g_options){.realtime = strstr(name, "realtime")},
			 strstr(name, "timer") ? wait_for_timer : wait_for_device, NULL),
		"memory for a G");
	if (strstr(name, "busy"))
		spin_across_interrupts();
	waitgroup_wait(&done);
}

const struct workload interrupt_workloads[] = {
	{"interrupt_timer_idle", .run = interrupt_to_g},
	{"interrupt_timer_busy", .run = interrupt_to_g},
	{"interrupt_device_idle", .run = interrupt_to_g},
	{"interrupt_device_busy", .run = interrupt_to_g},
	{"interrupt_timer_idle_realtime", .run = interrupt_to_g},
	{"interrupt_timer_busy_realtime", .run = interrupt_to_g},
	{"interrupt_device_idle_realtime", .run = interrupt_to_g},
	{"interrupt_device_busy_realtime", .run = interrupt_to_g},
	{0},
};
