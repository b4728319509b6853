/*
 * The address space is handed out in blocks, each the span of one leaf page table. Small ranges of
 * one size share a block, as its slots. A large range is the one slot of a run of blocks.
 *
 *	| skew | gap | range | gap | range | ... |
 *
 * A freed range gives its pages back at once, and its addresses and page tables once no TLB holds
 * them.
 */
#include "kernel/vm.h"
#include "kernel/pack.h"
#include "kernel/pagetable.h"
#include "kernel/slab.h"
#include "kernel/stack.h"
#include "kernel/tlb.h"

#include <string.h>

#define BLOCK_SIZE LEAF_TABLE_SPAN
#define BLOCK_COUNT (256 * TABLE_ENTRIES)
#define MAX_SLOTS 63
#define MAX_SHARED_PAGES (TABLE_ENTRIES / 2)
#define STALE_LIMIT ((size_t)64 << 20) /* of freed addresses, before a flush is worth its IPIs */
#define REUSE_PORTION 4
#define HINTED_BLOCKS 5 /* as a thread's stack takes */

struct run {
	link_t room_link;  /* in with_room[], while it has a free slot and one in use */
	link_t stale_link; /* in stale_runs, while it has a stale slot */
	uint64_t free_slots, used_slots, stale_slots;
	uint64_t stale_epoch; /* of the latest release */
	uint64_t *old_tables; /* once no slot is in use: see pagetable_detach() */
	uintptr_t first_slot;
	size_t stride, range_size;
	size_t depth; /* the greatest of any slot: see struct vm_range */
	uint32_t first_block, blocks;
	enum vm_kind kind;
};

static spinlock_t lock;
static struct slab_class run_class;
static link_t with_room[VM_KINDS][MAX_SHARED_PAGES + 1]; /* by range size */
static link_t stale_runs = LIST_EMPTY(stale_runs);	 /* oldest first */
static size_t stale_size;

static uint64_t taken_blocks[BLOCK_COUNT / 64];
static size_t search_from[HINTED_BLOCKS + 1]; /* so many free blocks in a row begin no lower */
static struct run **owners[BLOCK_COUNT / TABLE_ENTRIES]; /* a page of pointers for each GiB */

void vm_init(void)
{
	slab_class_init(&run_class, sizeof(struct run));
	for (int kind = 0; kind < VM_KINDS; kind++)
		for (size_t pages = 0; pages <= MAX_SHARED_PAGES; pages++)
			list_init(&with_room[kind][pages]);
}

static uintptr_t block_address(size_t block)
{
	return VM_BASE + block * BLOCK_SIZE;
}

static struct run **owner_of(size_t block)
{
	return &owners[block / TABLE_ENTRIES][block % TABLE_ENTRIES];
}

/* The lowest `count` free blocks in a row, or BLOCK_COUNT. */
static size_t find_blocks(size_t count)
{
	size_t found = 0, *hint = &search_from[MIN(count, (size_t)HINTED_BLOCKS)];

	for (size_t block = *hint; block < BLOCK_COUNT; block++) {
		uint64_t word = taken_blocks[block / 64];

		found = word & BIT(block % 64) ? 0 : found + 1;
		if (found == count && count <= HINTED_BLOCKS)
			*hint = block + 1 - count;
		if (found == count)
			return block + 1 - count;
		if (word == UINT64_MAX)
			block |= 63;
	}
	return BLOCK_COUNT;
}

/* The blocks just below one that is freed may be free too. */
static void lower_hints(size_t freed)
{
	for (size_t count = 1; count <= HINTED_BLOCKS; count++)
		search_from[count] = MIN(search_from[count], freed - MIN(freed, count - 1));
}

static void flip_taken(const struct run *run)
{
	for (size_t block = run->first_block; block < run->first_block + run->blocks; block++)
		taken_blocks[block / 64] ^= BIT(block % 64);
}

static bool add_tables(struct run *run, size_t block, enum need need)
{
	struct run ***page = &owners[block / TABLE_ENTRIES];

	if (!*page && (*page = page_alloc(need)))
		memset((void *)*page, 0, PAGE_SIZE);
	/* The other leaf tables come with their pages, when no lock is held. */
	bool is_put_off = run->kind != VM_DEVICE && block < run->first_block + run->blocks - 1;

	if (!*page || !pagetable_extend(block_address(block), is_put_off ? 1 : 0, need))
		return false;
	*owner_of(block) = run;
	return true;
}

static void make_stale(struct run *run, uint64_t slots)
{
	for (size_t i = 0; i < run->blocks && !run->used_slots; i++) {
		pagetable_detach(block_address(run->first_block + i), &run->old_tables);
		*owner_of(run->first_block + i) = NULL;
	}
	if (run->stale_slots)
		list_remove(&run->stale_link);
	list_append(&stale_runs, &run->stale_link);
	run->stale_slots |= slots;
	run->stale_epoch = word_load(&tlb_epoch);
	stale_size += run->used_slots ? run->stride : run->blocks * BLOCK_SIZE;
	if (stale_size >= STALE_LIMIT) {
		stale_size = 0;
		tlb_start_flush();
	}
}

/* Ranges lie an odd number of pages apart, and each block's a little later, to spread over the TLB.
 */
static struct run plan_run(size_t size, enum vm_kind kind)
{
	size_t stride = (size + (kind == VM_STACK ? STACK_GAP : PAGE_SIZE)) | PAGE_SIZE;
	size_t slots = size / PAGE_SIZE <= MAX_SHARED_PAGES
			       ? MIN(BLOCK_SIZE / stride, (size_t)MAX_SLOTS)
			       : 1;
	size_t blocks = round_up(stride, BLOCK_SIZE) / BLOCK_SIZE;
	size_t first_block = find_blocks(blocks);
	size_t spare_pages = (blocks * BLOCK_SIZE - slots * stride) / PAGE_SIZE;

	return (struct run){
		.free_slots = BIT(slots) - 1,
		.first_slot =
			block_address(first_block) + first_block % (spare_pages + 1) * PAGE_SIZE,
		.stride = stride,
		.range_size = size,
		.depth = kind == VM_STACK ? PAGE_SIZE : size,
		.first_block = first_block,
		.blocks = blocks,
		.kind = kind,
	};
}

static struct run *create_run(size_t size, enum vm_kind kind, enum need need)
{
	struct run *run = slab_alloc(&run_class, need);
	size_t added = 0;

	if (!run)
		return NULL;
	*run = plan_run(size, kind);
	while (run->first_block < BLOCK_COUNT && added < run->blocks &&
	       add_tables(run, run->first_block + added, need))
		added++;
	if (!added) {
		slab_free(run);
		return NULL;
	}

	bool is_whole = added == run->blocks;

	run->blocks = added;
	flip_taken(run);
	if (!is_whole)
		make_stale(run, run->free_slots);
	return is_whole ? run : NULL;
}

/* Changes a run's slots, and keeps it on with_room[] just while it belongs there. */
static void set_slots(struct run *run, uint64_t free_slots, uint64_t used_slots)
{
	bool was_listed = run->free_slots && run->used_slots;

	if (was_listed && !(free_slots && used_slots))
		list_remove(&run->room_link);
	if (!was_listed && free_slots && used_slots)
		list_append(&with_room[run->kind][run->range_size / PAGE_SIZE], &run->room_link);
	run->free_slots = free_slots;
	word_store(&run->used_slots, used_slots);
}

/* Does a few runs. True if there may be more. */
static bool reuse_flushed_addresses(void)
{
	for (int i = 0; i < REUSE_PORTION; i++) {
		if (list_is_empty(&stale_runs))
			return false;

		struct run *run = container_of(stale_runs.next, struct run, stale_link);

		if (run->stale_epoch == tlb_epoch || run->stale_epoch >= tlb_oldest_epoch())
			return false;
		list_remove(&run->stale_link);
		set_slots(run, run->free_slots | run->stale_slots, run->used_slots);
		run->stale_slots = 0;
		if (!run->used_slots) {
			pagetable_free_detached(run->old_tables);
			flip_taken(run);
			lower_hints(run->first_block);
			slab_free(run);
		}
	}
	return true;
}

static uintptr_t range_start(const struct run *run, size_t slot)
{
	return run->first_slot + (slot + 1) * run->stride - run->range_size;
}

void *vm_reserve(size_t size, enum vm_kind kind, enum need need)
{
	link_t *shared =
		&with_room[kind][size / PAGE_SIZE <= MAX_SHARED_PAGES ? size / PAGE_SIZE : 0];
	bool was_masked = hart_save_mask();
	uintptr_t start = 0;

	spin_lock(&lock);
	reuse_flushed_addresses();

	struct run *run = list_is_empty(shared) ? create_run(size, kind, need)
						: container_of(shared->next, struct run, room_link);

	if (run) {
		int slot = lowest_set_bit(run->free_slots);

		set_slots(run, run->free_slots & ~BIT(slot), run->used_slots | BIT(slot));
		start = range_start(run, slot);
	}
	spin_unlock(&lock);
	hart_restore_mask(was_masked);
	return (void *)start;
}

bool vm_populate(void *start, size_t size, enum need need)
{
	uint64_t *entry = NULL;

	for (uintptr_t at = (uintptr_t)start, end = at + size; at < end; at += PAGE_SIZE) {
		entry = entry && at % BLOCK_SIZE ? entry + 1 : pagetable_extend(at, 0, need);

		void *page = entry ? page_alloc(need) : NULL;

		if (!page)
			return false;
		*entry = pte_make((uintptr_t)page, MAP_DATA);
	}
	return true;
}

static struct run *run_at(uintptr_t address)
{
	size_t block = (address - VM_BASE) / BLOCK_SIZE;

	return block < BLOCK_COUNT && owners[block / TABLE_ENTRIES] ? *owner_of(block) : NULL;
}

bool vm_grow_to(uintptr_t address)
{
	struct run *run = run_at(address);
	size_t depth =
		run->stride - (round_down(address, PAGE_SIZE) - run->first_slot) % run->stride;

	for (size_t known; (known = word_load_acquire(&run->depth)) < depth;) {
		size_t step = MIN(depth, known + BLOCK_SIZE);

		if (run->blocks > 1 && !pagetable_extend(address + depth - step, 0, NEED_STACK))
			return false;
		word_cas(&run->depth, known, step);
	}
	return true;
}

void vm_shrink_to(const void *stack, uintptr_t address)
{
	struct run *run = run_at((uintptr_t)stack);
	uintptr_t end = run->first_slot + run->stride, lowest = end - word_load(&run->depth);

	if (address <= lowest || run->range_size / PAGE_SIZE <= MAX_SHARED_PAGES)
		return;
	pack_free_pages(lowest, address);
	word_store(&run->depth, end - address);
}

void vm_release(void *start)
{
	struct run *run = run_at((uintptr_t)start);
	uint64_t slot = BIT(((uintptr_t)start - run->first_slot) / run->stride);
	uintptr_t end = (uintptr_t)start + run->range_size;

	pack_free_pages(end - run->depth, end);

	bool was_masked = hart_save_mask();

	spin_lock(&lock);
	set_slots(run, run->free_slots, run->used_slots & ~slot);
	make_stale(run, slot);
	reuse_flushed_addresses();
	spin_unlock(&lock);
	hart_restore_mask(was_masked);
}

void vm_trim(void)
{
	tlb_flush_everywhere();
	for (bool more = true; more;) {
		hart_mask();
		spin_lock(&lock);
		more = reuse_flushed_addresses();
		spin_unlock(&lock);
		hart_unmask();
	}
}

bool vm_find(uintptr_t address, struct vm_range *range)
{
	struct run *run = run_at(address);

	if (!run)
		return false;

	size_t slot = (address - run->first_slot) / run->stride;

	*range = (struct vm_range){range_start(run, slot), run->range_size, run->kind,
				   word_load_acquire(&run->depth)};
	return slot < MAX_SLOTS && word_load(&run->used_slots) & BIT(slot);
}

void *vm_map_device(uintptr_t physical, size_t size)
{
	uintptr_t first = round_down(physical, PAGE_SIZE);
	size_t span = round_up(physical + size, PAGE_SIZE) - first;
	char *start = vm_reserve(span, VM_DEVICE, NEED_LIBC);

	if (!start)
		return NULL;
	for (size_t offset = 0; offset < span; offset += PAGE_SIZE)
		*pagetable_leaf((uintptr_t)start + offset) = pte_make(first + offset, MAP_DEVICE);
	return start + (physical - first);
}
