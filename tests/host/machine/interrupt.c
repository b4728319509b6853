/*
 * Interrupts, the clock and sleep. Waiting is done with bare futexes: TSan would take a pthread
 * lock as an order between the harts, and so miss one that the scheduler lacks.
 */
#include "host.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define IPI_PENDING 1
#define DEVICE_PENDING 2

#define PAUSE_SPINS 20
#define STUMBLE_ODDS 1000

static struct timespec to_timespec(uint64_t nanoseconds)
{
	return (struct timespec){.tv_sec = nanoseconds / SECOND, .tv_nsec = nanoseconds % SECOND};
}

uint64_t hart_ticks(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * SECOND + now.tv_nsec;
}

void arch_set_timer(uint64_t tick)
{
	this_hart()->arch.timer = tick;
}

static void raise_interrupt(struct hart_arch *hart, uint32_t interrupt)
{
	word_fence();
	__atomic_fetch_or(&hart->pending, interrupt, __ATOMIC_RELAXED);
	syscall(SYS_futex, &hart->pending, FUTEX_WAKE_PRIVATE, 1);
}

void arch_send_ipi(struct hart_arch *hart)
{
	raise_interrupt(hart, IPI_PENDING);
}

void host_raise_device_interrupt(struct hart *hart)
{
	raise_interrupt(&hart->arch, DEVICE_PENDING);
}

static bool interrupt_is_pending(const struct hart_arch *hart)
{
	return word_load(&hart->pending) || hart_ticks() >= hart->timer;
}

static void take_interrupt(void)
{
	struct hart *hart = this_hart();
	uint32_t pending = __atomic_exchange_n(&hart->arch.pending, 0, __ATOMIC_RELAXED);

	word_fence();
	count_up(&hart->interrupts, 1);
	if (pending & IPI_PENDING)
		hart_serve_requests();
	if (pending & DEVICE_PENDING)
		interrupt_handlers.device();
	if (hart_ticks() >= hart->arch.timer)
		interrupt_handlers.alarm();
	interrupt_handlers.finish(pending & IPI_PENDING);
}

bool hart_is_masked(void)
{
	return this_hart()->arch.masked;
}

void hart_mask(void)
{
	this_hart()->arch.masked = true;
}

/* One interrupt at most, so that a G gets on even where the host is too slow for its slice. */
void hart_unmask(void)
{
	if (!hart_is_masked())
		panic("hart_unmask without hart_mask");
	if (interrupt_is_pending(&this_hart()->arch))
		take_interrupt();
	this_hart()->arch.masked = false;
}

void hart_sleep(void)
{
	struct hart_arch *hart = &this_hart()->arch;
	struct timespec until = to_timespec(hart->timer);

	while (!interrupt_is_pending(hart))
		syscall(SYS_futex, &hart->pending, FUTEX_WAIT_BITSET_PRIVATE, 0, &until, NULL,
			FUTEX_BITSET_MATCH_ANY);
	take_interrupt();
}

void host_nap(int64_t duration)
{
	struct timespec length = to_timespec(duration);

	syscall(SYS_nanosleep, &length, NULL);
}

void hart_pause(unsigned *rounds)
{
	if (++*rounds >= PAUSE_SPINS)
		host_nap(MICROSECOND);
}

uint32_t host_random(uint32_t bound)
{
	uint64_t *state = &this_hart()->arch.random;

	*state = *state * 0x5851f42d4c957f2d + 1;
	return (*state >> 32) * bound >> 32;
}

void host_stumble(void)
{
	if (hart_count > 1 && host_random(STUMBLE_ODDS) == 0)
		host_nap(MICROSECOND);
}

void arch_halt(void)
{
	for (;;)
		pause();
}
