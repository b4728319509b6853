/* The heap behind malloc. It can be called from anywhere, masked or not, interrupts included. */
#pragma once

#include "kernel/pages.h"

#define HEAP_ALIGNMENT 16

void heap_init(void);

/* NULL without memory. `alignment` is a power of two. A block of up to a page has its physical
 * address. */
void *heap_alloc(size_t size, enum need need);
void *heap_alloc_aligned(size_t size, size_t alignment, enum need need);
void heap_free(void *block);
size_t heap_usable_size(const void *block);

/* Whether a word can be read at `address`, which may lie in a block that has been freed. */
bool memory_is_readable(const void *address);
