/* The heap is malloc, which the sanitizers watch. There are no pages to count, and no TLBs. */
#include "host.h"
#include "kernel/tlb.h"

#include <sanitizer/asan_interface.h>
#include <stdlib.h>
#include <string.h>

bool host_heap_is_full;

void *heap_alloc_aligned(size_t size, size_t alignment, enum need need)
{
	void *block;

	(void)need;
	if (word_load(&host_heap_is_full))
		return NULL;
	return posix_memalign(&block, MAX(alignment, (size_t)HEAP_ALIGNMENT), size) ? NULL : block;
}

void *heap_alloc(size_t size, enum need need)
{
	return heap_alloc_aligned(size, HEAP_ALIGNMENT, need);
}

void heap_free(void *block)
{
	free(block);
}

void *page_alloc(enum need need)
{
	return heap_alloc(PAGE_SIZE, need);
}

bool pages_are_plentiful(void)
{
	return !word_load(&host_heap_is_full);
}

struct memory_stats pages_stats(void)
{
	return (struct memory_stats){0};
}

bool stack_promise(void)
{
	return true;
}

void stack_withdraw_promise(void)
{
}

/* No stack is ever packed. */

bool shortage_make_room(size_t size, int *tries) /* NOLINT(*non-const-parameter) */
{
	(void)size, (void)tries;
	return false;
}

void shortage_finish_packing(void)
{
}

void shortage_request_portion(void)
{
}

void shortage_serve_request(void)
{
}

struct pack_counts pack_counts(void)
{
	return (struct pack_counts){0};
}

bool stack_is_packed(const void *address)
{
	(void)address;
	return false;
}

bool stack_read(void *to, const void *from, size_t size)
{
	return memcpy(to, from, size);
}

void vm_trim(void)
{
}

void tlb_catch_up(void)
{
}

/* A G has no thread-local variables here: they belong to the hart's thread. */
void thread_locals_reset(void *descriptor, size_t descriptor_size)
{
	(void)descriptor, (void)descriptor_size;
}

/* Only ASan knows what has been freed. Without it, malloc's memory stays mapped. */
bool memory_is_readable(const void *address)
{
#ifdef __SANITIZE_ADDRESS__
	return !__asan_address_is_poisoned(address);
#else
	return address;
#endif
}
