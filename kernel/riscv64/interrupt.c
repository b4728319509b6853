/* A hart's three interrupts (IPI, timer, devices), and waiting for them. */
#include "kernel/clock.h"
#include "kernel/tlb.h"
#include "layout.h"
#include "sbi.h"

#define IPI_PENDING BIT(1)
#define TIMER_PENDING BIT(5)
#define DEVICE_PENDING BIT(9)
#define ALL_INTERRUPTS (IPI_PENDING | TIMER_PENDING | DEVICE_PENDING)

#define STVEC_VECTORED 1
#define PAUSE_SPINS 200
#define PAUSE_NAP (2 * MICROSECOND)

extern HIDDEN char trap_vectors[];

/* Leaves the hart masked. */
void arch_start_interrupts(void)
{
	this_hart()->arch.masked = this_hart()->arch.turned_away = true;
	csr_write(stvec, (uintptr_t)trap_vectors | STVEC_VECTORED);
	csr_write(sie, ALL_INTERRUPTS);
}

void arch_set_timer(uint64_t tick)
{
	if (likely(this_hart()->arch.has_sstc))
		csr_write(0x14d, tick); /* stimecmp */
	else
		sbi_call(SBI_TIME, tick, 0);
}

void arch_send_ipi(struct hart_arch *hart)
{
	if (hart == &this_hart()->arch)
		csr_set(sip, IPI_PENDING);
	else
		sbi_call(SBI_IPI, 1, hart->firmware_id);
}

/* Called by trap.S, masked. */
void trap_interrupt(void)
{
	uint64_t pending = csr_read(sip);

	count_up(&this_hart()->interrupts, 1);
	if (pending & IPI_PENDING) {
		csr_clear(sip, IPI_PENDING);
		device_fence();
		hart_serve_requests();
	}
	if (pending & DEVICE_PENDING)
		interrupt_handlers.device();
	if (pending & TIMER_PENDING)
		interrupt_handlers.alarm();
	interrupt_handlers.finish(pending & IPI_PENDING);
}

/*
 * wfi ends when an interrupt is pending, even with interrupts off. They must be off: one that
 * arrived just before the wfi would be turned away, and nothing would be left to end the wait.
 */
static void wait_for_interrupt(void)
{
	if (!this_hart()->arch.turned_away) {
		csr_clear(sstatus, SSTATUS_SIE);
		this_hart()->arch.turned_away = true;
	}
	__asm__ volatile("wfi" : : : "memory");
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
	/* The alarm is set again afterwards, and the other interrupts stay pending. */
	csr_write(sie, TIMER_PENDING);
	arch_set_timer(clock_tick_at(time_now() + PAUSE_NAP));
	wait_for_interrupt();
	alarm_set(this_hart()->alarm);
	csr_write(sie, ALL_INTERRUPTS);
}

_Noreturn void arch_halt(void)
{
	csr_write(sie, 0);
	for (;;)
		__asm__ volatile("wfi");
}

void arch_power_off(void)
{
	sbi_call(SBI_RESET, SBI_SHUT_DOWN, 0);
}

void arch_reset(void)
{
	sbi_call(SBI_RESET, SBI_COLD_REBOOT, 0);
}

void arch_firmware_putchar(char c)
{
	sbi_call(SBI_PUTCHAR, (unsigned char)c, 0);
}
