/* Ranges of virtual addresses, each above an unmapped gap: stacks, large blocks and devices. */
#pragma once

#include "kernel/pages.h"

enum vm_kind {
	VM_STACK,
	VM_HEAP,
	VM_COLLECTED, /* see lib/gc/span.h */
	VM_DEVICE,
	VM_KINDS
};

struct vm_range {
	uintptr_t start;
	size_t size;
	enum vm_kind kind;
	size_t depth; /* nothing is mapped further below its end than this */
};

/* The page tables for what lies below it may be missing. */
static inline uintptr_t vm_lowest_page(const struct vm_range *range)
{
	return range->start + range->size - range->depth;
}

void vm_init(void);

/* A range of whole pages, with nothing mapped. NULL without memory. */
void *vm_reserve(size_t size, enum vm_kind kind, enum need need);
/* Maps new pages over part of a range. On failure some may be mapped. */
bool vm_populate(void *start, size_t size, enum need need);
/* Before a page of a stack is mapped, other than the top one. Takes no lock. False without memory.
 */
bool vm_grow_to(uintptr_t address);
/* Frees the pages below `address` of a large stack that is about to be released. May be unmasked.
 */
void vm_shrink_to(const void *stack, uintptr_t address);
/* Frees a range and its pages. */
void vm_release(void *start);
/* Frees the records and page tables of released ranges, after a flush. Called unmasked. */
void vm_trim(void);

/* Finds the range that has `address` in it or in the gap below it. Takes no lock. */
bool vm_find(uintptr_t address, struct vm_range *range);

/* Returns where a device's registers can be reached, or NULL without memory. */
void *vm_map_device(uintptr_t physical, size_t size);
