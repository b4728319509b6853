#include "kernel/shortage.h"
#include "kernel/clock.h"
#include "kernel/pack.h"
#include "kernel/pagetable.h"

#define SPARE ((size_t)256 << 10) /* made free besides, for the allocations that follow */
#define MAX_TRIES 8		  /* other Gs may take the room, or it failed for another cause */
#define MAX_LAPS 16		  /* Gs that keep running can be packed for ever */
#define REST_PER_G MICROSECOND	  /* several times what a lap takes */

/* Packing itself takes a page now and then, and each hart a few for a new stack's tables. */
#define LAST_PAGES (16 + 4 * (size_t)hart_count)
/* What it waits for may be held by the very code that faulted, or by a hart that has halted. */
#define PATIENCE SECOND

struct packer packer;

static void pack_or_pause(unsigned *rounds)
{
	if (packer.pack_portion())
		*rounds = 0;
	else
		hart_pause(rounds);
}

static bool pack_until_spare(size_t size)
{
	uint64_t lap_end = packer.after_a_lap();

	for (unsigned rounds = 0; !pages_can_spare(size, NEED_ORDINARY);) {
		if (word_load(&packer.swept) >= lap_end)
			return false;
		hart_mask();
		pack_or_pause(&rounds);
		hart_unmask();
	}
	return true;
}

/*
 * A G that has yet to start is promised a whole page, most of which it may never need. True if some
 * have started since that much was `promised`: here, or while the caller was preempted in its lap.
 */
static bool start_new_gs(size_t promised)
{
	if (pages_promised() > SPARE)
		packer.let_new_gs_start();
	return pages_promised() != promised;
}

static bool pack_for(size_t size)
{
	/* After a lap in vain, failures are quick for a while, unless pages are taken or freed. */
	static size_t free_after_vain_lap;
	static int64_t next_lap;

	if (pages_free() == word_load(&free_after_vain_lap) && time_now() < word_load(&next_lap))
		return false;
	for (int laps = 0; laps < MAX_LAPS; laps++) {
		uint64_t packs = pack_counts().packs;
		size_t promised = pages_promised();

		if (pack_until_spare(size))
			return true;
		/* If the lap packed many, others took that room, and it can be made again. */
		if (!start_new_gs(promised) && pack_counts().packs - packs < SPARE / PAGE_SIZE)
			break;
	}

	int64_t gs = (int64_t)(packer.after_a_lap() - word_load(&packer.swept));

	word_store(&free_after_vain_lap, pages_free());
	word_store(&next_lap, time_now() + gs * REST_PER_G);
	return false;
}

bool shortage_make_room(size_t size, int *tries)
{
	if (size > pages_stats().total || ++*tries > MAX_TRIES)
		return false;
	pool_finish_reclaim();
	if (!packer.pack_portion || !pack_for(size + size / TABLE_ENTRIES + SPARE))
		*tries = MAX_TRIES; /* once more: there may be room without the spare */
	return true;
}

void shortage_finish_packing(void)
{
	hart_mask();
	pack_wait_for_packer(); /* which frees the copies that are spent */
	hart_unmask();
	if (pack_counts().copies)
		pack_until_spare(SIZE_MAX);
}

void shortage_request_portion(void)
{
	if (packer.always || pages_are_short())
		hart_request(this_hart(), HART_PACK);
}

void shortage_serve_request(void)
{
	/* The caches go first, as that costs the program less. */
	if (pages_are_short() && !pools_are_reclaimed())
		pool_reclaim();
	else if (!pool_destroy_portion() && packer.pack_portion)
		packer.pack_portion();
}

bool shortage_is_dire(void)
{
	return pages_free() < LAST_PAGES * PAGE_SIZE;
}

void shortage_pack_now(void)
{
	if (!packer.pack_portion || pack_lock_is_ours())
		return;

	uint64_t lap_end = packer.after_a_lap();
	int64_t deadline = FOREVER;

	for (unsigned rounds = 0;
	     shortage_is_dire() && word_load(&packer.swept) < lap_end && time_now() < deadline;) {
		pack_or_pause(&rounds);
		if (rounds <= 1)
			deadline = time_now() + PATIENCE;
	}
}
