/* A hart's three interrupts (IPI, timer, devices), and waiting for them. */
#include "kernel/clock.h"
#include "kernel/tlb.h"
#include "platform.h"

/* CNTV_CTL_EL0. The virtual timer is the one that EL1 may always use. */
#define TIMER_ON BIT(0)
#define TIMER_DUE BIT(2)

#define PAUSE_SPINS 200
#define PAUSE_NAP (2 * MICROSECOND)

extern HIDDEN char trap_vectors[];

struct platform platform;

/* Leaves the hart masked. */
void arch_start_interrupts(void)
{
	this_hart()->arch.masked = this_hart()->arch.turned_away = true;
	sysreg_write(vbar_el1, trap_vectors);
	__asm__ volatile("msr spsel, 1; mov sp, %0; msr spsel, 0; isb"
			 :
			 : "r"(this_hart()->arch.fault_stack));
}

void arch_set_timer(uint64_t tick)
{
	sysreg_write(cntv_cval_el0, tick);
	sysreg_write(cntv_ctl_el0, tick == UINT64_MAX ? 0 : TIMER_ON);
	instruction_fence();
}

void arch_send_ipi(struct hart_arch *hart)
{
	device_fence();
	platform.controller->send_ipi(hart->ipi_address);
}

/* Called by trap.S, masked. */
void trap_interrupt(void)
{
	unsigned pending = platform.controller->take();

	count_up(&this_hart()->interrupts, 1);
	if (pending & IPI_PENDING) {
		device_fence();
		hart_serve_requests();
	}
	if (pending & DEVICE_PENDING)
		interrupt_handlers.device();
	if (sysreg_read(cntv_ctl_el0) == (TIMER_ON | TIMER_DUE))
		interrupt_handlers.alarm();
	interrupt_handlers.finish(pending & IPI_PENDING);
}

/*
 * wfi ends when an interrupt is pending, even with interrupts off. They must be off: one that
 * arrived just before the wfi would be turned away, and nothing would be left to end the wait.
 */
static void wait_for_interrupt(void)
{
	__asm__ volatile("msr daifset, 2" : : : "memory");
	this_hart()->arch.turned_away = true;
	__asm__ volatile("dsb sy; wfi" : : : "memory");
}

void hart_sleep(void)
{
	tlb_fall_asleep();
	wait_for_interrupt();
	tlb_wake_up();
	trap_interrupt();
}

void hart_pause(unsigned *rounds)
{
	tlb_catch_up_if_behind();
	if (++*rounds < PAUSE_SPINS)
		return;
	/* Any pending interrupt cuts the nap short, so give an emulator's turn away as well. */
	__asm__ volatile("yield");
	arch_set_timer(clock_tick_at(time_now() + PAUSE_NAP));
	wait_for_interrupt();
	alarm_set(this_hart()->alarm);
}

_Noreturn void arch_halt(void)
{
	__asm__ volatile("msr daifset, 15");
	arch_set_timer(UINT64_MAX);
	for (;;)
		__asm__ volatile("wfi; yield");
}

_Noreturn void arch_power_off(void)
{
	platform.power_off();
	arch_halt();
}

_Noreturn void arch_reset(void)
{
	platform.reset();
	arch_halt();
}

void arch_firmware_putchar(char c)
{
	if (c == '\n')
		platform.putchar('\r');
	platform.putchar(c);
}
