#include "kernel/pack.h"
#include "kernel/pagetable.h"
#include "kernel/slab.h"
#include "kernel/vm.h"

#include <string.h>

/*
 * The MMU ignores the rest of an entry without PTE_VALID. A frozen one has its page's address and
 * FROZEN. A packed one has its copy's address, and above that the offset and the size of what was
 * copied, in granules.
 */
#define FROZEN 2
#define GRANULE 16
#define OFFSET_SHIFT 48
#define SIZE_SHIFT 56

/* What a sweep's steps take of its budget. */
#define LOOK_COST 40
#define FIND_COST 60
#define ENTRY_COST 32
#define PACK_COST 300

struct copy {
	char *bytes;
	size_t offset, size; /* in the page */
};

static struct hart *lock_holder;
static struct slab_class copy_classes[MAX_PACKED / GRANULE + 1];
static struct pack_counts counts;

/* Copies to free. A fault cannot wait for the lock, so it leaves them to the next to unlock. */
static void **spent;

static bool is_frozen(uint64_t entry)
{
	return (entry & (PTE_VALID | FROZEN)) == FROZEN;
}

static bool is_packed(uint64_t entry)
{
	return entry && !(entry & (PTE_VALID | FROZEN));
}

/* Of an entry that is mapped or frozen. */
static char *page_in(uint64_t entry)
{
	return entry & PTE_VALID ? pte_target(entry) : (void *)(entry - FROZEN);
}

static struct copy copy_in(uint64_t entry)
{
	return (struct copy){.bytes = (char *)(entry % BIT(OFFSET_SHIFT)),
			     .offset = (size_t)(uint8_t)(entry >> OFFSET_SHIFT) * GRANULE,
			     .size = (entry >> SIZE_SHIFT) * GRANULE};
}

static uint64_t entry_for(struct copy copy)
{
	return (uintptr_t)copy.bytes | copy.offset / GRANULE << OFFSET_SHIFT |
	       copy.size / GRANULE << SIZE_SHIFT;
}

/* The lock, and the copies' memory */

bool pack_try_lock(void)
{
	return !word_load(&lock_holder) && word_cas_acquire(&lock_holder, NULL, this_hart());
}

void pack_unlock(void)
{
	for (void **copy = word_swap(&spent, NULL), **next; copy; copy = next) {
		next = *copy;
		slab_free(copy);
		count_up(&counts.copies, -1);
	}
	word_store_release(&lock_holder, NULL);
}

bool pack_lock_is_ours(void)
{
	return word_load(&lock_holder) == this_hart();
}

void pack_wait_for_packer(void)
{
	for (unsigned rounds = 0; !pack_try_lock();)
		hart_pause(&rounds);
	pack_unlock();
}

/* Not from the heap: a fault may pack while the G that it stopped holds the heap's locks. */
static char *allocate_copy(size_t size)
{
	size_t room = PAGE_SIZE - sizeof(struct slab);
	size_t roomiest = round_down(room / (room / size), GRANULE); /* with as many to a page */
	struct slab_class *class = &copy_classes[roomiest / GRANULE];

	if (!class->object_size)
		slab_class_init(class, roomiest);

	char *bytes = slab_alloc(class, NEED_STACK);

	count_up(&counts.copies, bytes != NULL);
	return bytes;
}

static void free_copy(void **copy)
{
	bool was_masked = hart_save_mask();
	void **others;

	do
		*copy = others = word_load(&spent);
	while (!word_cas_release(&spent, others, copy));
	if (pack_try_lock())
		pack_unlock();
	hart_restore_mask(was_masked);
}

static void free_entry(uint64_t entry)
{
	if (is_packed(entry))
		free_copy((void **)copy_in(entry).bytes);
	else if (entry)
		page_free(page_in(entry));
}

void pack_free_pages(uintptr_t address, uintptr_t end)
{
	/* Where vm_populate() has failed, the tables end early. */
	while (address < end && word_load(pagetable_middle(address))) {
		uintptr_t stop = MIN(end, round_down(address, LEAF_TABLE_SPAN) + LEAF_TABLE_SPAN);
		uint64_t *entry = pagetable_leaf(address);

		for (uint64_t *last = entry + (stop - address) / PAGE_SIZE; entry < last; entry++)
			if (word_load(entry))
				free_entry(word_swap(entry, 0));
		address = stop;
	}
}

/* The packer's side */

static void pack_page(uint64_t *entry, uint64_t frozen, struct copy copy)
{
	if (copy.size) {
		if (!(copy.bytes = allocate_copy(copy.size)))
			return;
		memcpy(copy.bytes, page_in(frozen) + copy.offset, copy.size);
	}

	uint64_t packed = copy.size ? entry_for(copy) : 0;

	if (word_cas(entry, frozen, packed)) {
		page_free(page_in(frozen));
		count_up(&counts.packs, copy.size != 0);
	} else {
		free_entry(packed);
	}
}

/* The stack's live bytes are those from `sp` to `end`. */
static void sweep_page(struct sweep *sweep, uint64_t *entry, uintptr_t sp, uintptr_t end)
{
	uint64_t seen = word_load(entry);
	size_t offset = round_down(MIN(sp - sweep->next, PAGE_SIZE), GRANULE);
	size_t size = MIN(end - sweep->next, PAGE_SIZE) - offset;

	if (!seen || is_packed(seen) || size > MAX_PACKED)
		return;
	if (!sweep->is_flushed) {
		sweep->frozen += word_cas(entry, seen, (uintptr_t)page_in(seen) + FROZEN);
		sweep->budget -= LOOK_COST;
	} else if (is_frozen(seen)) {
		pack_page(entry, seen, (struct copy){.offset = offset, .size = size});
		sweep->budget -= PACK_COST + (long)size / 2;
	}
}

bool pack_sweep(struct sweep *sweep, const struct stack *stack, uintptr_t sp, bool has_libc_state)
{
	uintptr_t top = (uintptr_t)stack, last = round_down(sp, PAGE_SIZE);
	struct vm_range range;

	sweep->budget -= LOOK_COST;
	if (last == round_down(top, PAGE_SIZE) && is_packed(word_load(pagetable_leaf(last))))
		return true;
	sweep->budget -= FIND_COST;
	if (!vm_find(top, &range) || sp < range.start || sp > top)
		return true;

	/* From the deepest page that it may have up to the one with sp. Those above are in use. */
	uintptr_t first = vm_lowest_page(&range);

	if (sweep->next < first || sweep->next > last)
		sweep->next = first;
	for (; sweep->next <= last; sweep->next += PAGE_SIZE) {
		uint64_t *entry = pagetable_leaf(sweep->next);

		if ((sweep->budget -= ENTRY_COST) < 0)
			return false;
		if (word_load(entry))
			sweep_page(sweep, entry, sp, top + (has_libc_state ? sizeof(*stack) : 0));
	}
	return true;
}

/* A touch's side */

bool pack_thaw(uint64_t *entry)
{
	uint64_t seen = word_load(entry);

	if (seen & PTE_VALID)
		arch_flush_tlb(); /* hardware may remember that the page was missing */
	else if (is_frozen(seen))
		word_cas(entry, seen, pte_make((uintptr_t)page_in(seen), MAP_DATA));
	return seen && !is_packed(seen);
}

void pack_fill(uint64_t *entry, void *page)
{
	uint64_t seen = word_load_acquire(entry);
	struct copy copy = copy_in(seen);

	if (is_packed(seen))
		memcpy((char *)page + copy.offset, copy.bytes, copy.size);
	else
		seen = 0;
	if (!word_cas(entry, seen, pte_make((uintptr_t)page, MAP_DATA)))
		page_free(page);
	else if (seen)
		free_entry(seen);
}

/* Looking without touching */

static uint64_t *stack_entry(const void *address)
{
	struct vm_range range;

	return vm_find((uintptr_t)address, &range) && range.kind == VM_STACK &&
			       (uintptr_t)address >= vm_lowest_page(&range)
		       ? pagetable_leaf((uintptr_t)address)
		       : NULL;
}

bool stack_is_packed(const void *address)
{
	uint64_t *entry = stack_entry(address);

	return entry && is_packed(word_load(entry));
}

static bool read_within_page(void *to, const void *from, size_t size)
{
	uint64_t *entry = stack_entry(from), seen;
	size_t offset = (uintptr_t)from % PAGE_SIZE;

	if (!entry) /* a hart's own stack */
		return pagetable_is_mapped((uintptr_t)from) && memcpy(to, from, size);
	do {
		if (!(seen = word_load_acquire(entry)))
			return false;

		struct copy there = is_packed(seen) ? copy_in(seen)
						    : (struct copy){page_in(seen), 0, PAGE_SIZE};

		if (offset < there.offset || offset + size > there.offset + there.size)
			return false;
		memcpy(to, there.bytes + (offset - there.offset), size);
		word_fence();
	} while (word_load(entry) != seen);
	return true;
}

bool stack_read(void *to, const void *from, size_t size)
{
	for (size_t done = 0, part; done < size; done += part) {
		part = MIN(size - done, PAGE_SIZE - ((uintptr_t)from + done) % PAGE_SIZE);
		if (!read_within_page((char *)to + done, (const char *)from + done, part))
			return false;
	}
	return true;
}

struct pack_counts pack_counts(void)
{
	return (struct pack_counts){word_load(&counts.copies), word_load(&counts.packs)};
}
