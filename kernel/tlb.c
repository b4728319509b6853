#include "kernel/tlb.h"

uint64_t tlb_epoch;

void tlb_catch_up(void)
{
	uint64_t epoch = word_load_acquire(&tlb_epoch);

	arch_flush_tlb();
	word_store_release(&this_hart()->tlb_epoch, epoch);
}

uint64_t tlb_start_flush(void)
{
	uint64_t epoch = word_add(&tlb_epoch, 1) + 1;

	tlb_catch_up();
	for (int id = 0; id < hart_count; id++)
		if (word_load(&harts[id]->tlb_epoch) < epoch)
			hart_request(harts[id], HART_FLUSH_TLB);
	return epoch;
}

uint64_t tlb_oldest_epoch(void)
{
	uint64_t oldest = word_load_acquire(&tlb_epoch); /* before any hart is seen asleep */

	for (int id = 0; id < hart_count; id++)
		oldest = MIN(oldest, word_load_acquire(&harts[id]->tlb_epoch));
	return oldest;
}

void tlb_flush_everywhere(void)
{
	unsigned rounds = 0;

	hart_mask();
	for (uint64_t epoch = tlb_start_flush(); tlb_oldest_epoch() < epoch; hart_mask()) {
		hart_pause(&rounds);
		hart_unmask();
	}
	hart_unmask();
}
