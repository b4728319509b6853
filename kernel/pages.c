#include "kernel/pages.h"
#include "kernel/panic.h"

#define MAX_REGIONS 32
#define RESERVE_SHARE 32 /* of all memory, kept for stacks to grow and programs to recover */
#define MIN_RESERVE ((intptr_t)1 << 20)

/* RAM that has never been used. It is not touched before, so boot takes no longer with more. */
static struct region {
	uintptr_t next, end;
	uintptr_t start;
	struct page_note *notes;
} regions[MAX_REGIONS];
static size_t region_count;

static size_t total;
static intptr_t reserve;

static struct {
	/*
	 * The top of a stack of freed pages: a page number below, and a count of changes above.
	 * Without the count, a slow hart could pop a page that has left and come back since.
	 */
	uint64_t freed;
	intptr_t free_bytes;
	intptr_t promised; /* below 0 while there are more stacks than Gs */
} pages CACHE_ALIGNED;

void pages_add_used(size_t size)
{
	total += size;
	reserve = MAX((intptr_t)total / RESERVE_SHARE, MIN_RESERVE);
}

void pages_add(uintptr_t start, uintptr_t end)
{
	if (region_count == MAX_REGIONS)
		panic("memory is in more than %d pieces", MAX_REGIONS);

	size_t notes_size = (end - start) / PAGE_SIZE * sizeof(struct page_note);
	uintptr_t notes = end - round_up(notes_size, PAGE_SIZE);

	regions[region_count++] = (struct region){start, notes, start, (struct page_note *)notes};
	pages.free_bytes += (intptr_t)(notes - start);
	pages_add_used(end - start);
}

struct page_note *page_note(const void *address)
{
	for (const struct region *r = regions; r < regions + region_count; r++)
		if ((uintptr_t)address - r->start < r->end - r->start)
			return &r->notes[((uintptr_t)address - r->start) / PAGE_SIZE];
	return NULL;
}

void pages_add_from_image(void *start, size_t size)
{
	pages_add((uintptr_t)start, (uintptr_t)start + size);
	total -= size;
}

size_t pages_free(void)
{
	return MAX(word_load(&pages.free_bytes), 0);
}

size_t pages_promised(void)
{
	return MAX(word_load(&pages.promised), 0);
}

static intptr_t unpromised(void)
{
	return word_load(&pages.free_bytes) - (intptr_t)pages_promised();
}

bool pages_can_spare(size_t size, enum need need)
{
	if (need == NEED_STACK)
		return true;
	return size <= total &&
	       unpromised() - (intptr_t)size >= (need == NEED_LIBC ? reserve / 2 : reserve);
}

bool pages_are_plentiful(void)
{
	return unpromised() > 2 * reserve;
}

bool pages_are_short(void)
{
	return unpromised() < reserve + reserve / 2;
}

void pages_promise(intptr_t size)
{
	word_add(&pages.promised, size);
}

static uint64_t with_top(uint64_t freed, uint32_t page_number)
{
	return ((freed >> 32) + 1) << 32 | page_number;
}

static void *take_freed(void)
{
	for (;;) {
		uint64_t freed = word_load_acquire(&pages.freed);
		uint32_t *page = (uint32_t *)((uint32_t)freed * PAGE_SIZE);

		if (!page || word_cas(&pages.freed, freed, with_top(freed, word_load(page))))
			return page;
	}
}

static void *take_unused(size_t size)
{
	for (struct region *r = regions; r < regions + region_count; r++) {
		for (uintptr_t page; (page = word_load(&r->next)) + size <= r->end;)
			if (word_cas(&r->next, page, page + size))
				return (void *)page;
	}
	return NULL;
}

void *page_take(void)
{
	void *page = take_freed() ?: take_unused(PAGE_SIZE);

	if (page)
		word_add(&pages.free_bytes, -(intptr_t)PAGE_SIZE);
	return page;
}

void *page_alloc(enum need need)
{
	return pages_can_spare(PAGE_SIZE, need) ? page_take() : NULL;
}

void *pages_alloc_in_a_row(size_t size, enum need need)
{
	if (size <= PAGE_SIZE)
		return page_alloc(need);

	void *first = pages_can_spare(size, need) ? take_unused(round_up(size, PAGE_SIZE)) : NULL;

	if (first)
		word_add(&pages.free_bytes, -(intptr_t)round_up(size, PAGE_SIZE));
	return first;
}

void page_free(void *page)
{
	uint64_t freed;

	do {
		freed = word_load(&pages.freed);
		word_store((uint32_t *)page, (uint32_t)freed);
	} while (!word_cas_release(&pages.freed, freed,
				   with_top(freed, (uintptr_t)page / PAGE_SIZE)));
	word_add(&pages.free_bytes, PAGE_SIZE);
}

struct memory_stats pages_stats(void)
{
	return (struct memory_stats){.total = total, .used = total - word_load(&pages.free_bytes)};
}
