/* Requests between harts. */
#include "kernel/hart.h"
#include "kernel/freeze.h"
#include "kernel/pool.h"
#include "kernel/shortage.h"
#include "kernel/tlb.h"

struct hart *harts[MAX_HARTS];
int hart_count;
struct interrupt_handlers interrupt_handlers;

void hart_request(struct hart *hart, enum hart_request request)
{
	/* Requests that have not been served yet have an IPI under way already. */
	if (word_or(&hart->requests, request))
		return;
	if (hart != this_hart())
		count_up(&this_hart()->ipis, 1);
	arch_send_ipi(&hart->arch);
}

void hart_request_of_others(enum hart_request request)
{
	for (int id = 0; id < hart_count; id++)
		if (harts[id] != this_hart())
			hart_request(harts[id], request);
}

/* The IPI is cleared already. Clearing it afterwards would lose a request made in between. */
void hart_serve_requests(void)
{
	uint64_t requests = word_swap(&this_hart()->requests, 0);

	if (requests & HART_HALT)
		arch_halt();
	if (requests & HART_FREEZE)
		freeze_this_hart();
	if (requests & HART_FLUSH_TLB)
		tlb_catch_up();
	if (requests & HART_DRAIN_CACHES)
		pool_drain_caches();
	if (requests & HART_PACK)
		shortage_serve_request();
	if (requests & HART_RING_ALARM)
		interrupt_handlers.alarm();
	/* HART_RESCHEDULE needs nothing here: every interrupt ends in the scheduler. */
}
