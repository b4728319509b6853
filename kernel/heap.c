/*
 * Blocks come in size classes, each with a pool in front, as in Go's allocator. A block's address
 * tells where it came from, so it needs no header:
 *
 *	1, 2 or 4 KiB       at a KiB of RAM        a piece of a page, whose note gives the class
 *	other small sizes   inside a page of RAM   cut from a slab, whose header does
 *	above a page        above VM_BASE          a range, so it needs no pages in a row
 *
 * Every page goes back to the page allocator, where stacks can use it too.
 */
#include "kernel/heap.h"
#include "kernel/pagetable.h"
#include "kernel/panic.h"
#include "kernel/pool.h"
#include "kernel/shortage.h"
#include "kernel/split.h"
#include "kernel/vm.h"

#define BATCH_BYTES (32 << 10)
#define MAX_BATCH 32
#define DEPOT_BATCHES 32

/* The odd sizes are the largest of which so many fit in a slab. */
static const uint32_t class_sizes[] = {
	16,   32,   48,	  64,	 80,	96,    112,   128,   160,   192,   224,
	256,  288,  336,  400,	 448,	512,   576,   672,   800,   1024,  1344,
	2048, 4096, 8192, 12288, 16384, 20480, 24576, 32768, 40960, 49152, 65536,
};

#define CLASSES ARRAY_SIZE(class_sizes)
#define LARGEST_CLASS 65536
_Static_assert(POOL_HEAP + CLASSES <= MAX_POOLS, "each class needs a pool");

static struct slab_class slab_classes[CLASSES] CACHE_ALIGNED;
static uint8_t class_by_granules[PAGE_SIZE / HEAP_ALIGNMENT + 1];

static void *create_range(size_t size, enum need need)
{
	void *start = pages_can_spare(size, need) ? vm_reserve(size, VM_HEAP, need) : NULL;

	if (!start || vm_populate(start, size, need))
		return start;
	vm_release(start);
	return NULL;
}

ALWAYS_INLINE bool is_known_by_note(const void *block)
{
	return unlikely((uintptr_t)block % SMALLEST_PIECE == 0);
}

static void *create_block(enum pool_id id, enum need need)
{
	size_t size = class_sizes[id - POOL_HEAP];

	if (size > PAGE_SIZE)
		return create_range(size, need);

	struct slab_class *class = &slab_classes[id - POOL_HEAP];
	void *block = size % SMALLEST_PIECE ? slab_alloc(class, need)
		      : size < PAGE_SIZE    ? split_alloc(class, need)
					    : page_alloc(need);

	if (is_known_by_note(block) && block) /* as is a slab's block, now and then */
		page_note(block)->class = id - POOL_HEAP;
	return block;
}

static void destroy_block(enum pool_id id, void *block)
{
	size_t size = class_sizes[id - POOL_HEAP];

	if (size % SMALLEST_PIECE)
		slab_free(block);
	else if (size < PAGE_SIZE)
		split_free(&slab_classes[id - POOL_HEAP], block);
	else if (size == PAGE_SIZE)
		page_free(block);
	else
		vm_release(block);
}

void heap_init(void)
{
	size_t granules = 0;

	for (size_t class = 0; class < CLASSES; class ++) {
		size_t size = class_sizes[class];

		slab_class_init(&slab_classes[class], size);
		pool_init(POOL_HEAP + class,
			  (struct pool){.create = create_block,
					.destroy = destroy_block,
					.batch_size =
						MAX(MIN((long)(BATCH_BYTES / size), MAX_BATCH), 1),
					.depot_room = DEPOT_BATCHES,
					.spares = size <= PAGE_SIZE / 8 ? MAX_BATCH / 2 : 0});
		while (granules < sizeof(class_by_granules) && granules * HEAP_ALIGNMENT <= size)
			class_by_granules[granules++] = class;
	}
}

/* `size` is at most LARGEST_CLASS. */
ALWAYS_INLINE size_t class_for(size_t size)
{
	if (likely(size <= PAGE_SIZE))
		return class_by_granules[(size + HEAP_ALIGNMENT - 1) / HEAP_ALIGNMENT];

	size_t class = class_by_granules[PAGE_SIZE / HEAP_ALIGNMENT];

	while (class_sizes[class] < size)
		class ++;
	return class;
}

/* Only a caller that holds no lock can wait for stacks to be packed. */
static NOINLINE void *refill_and_alloc(size_t class, enum need need, bool was_masked)
{
	void *block = pool_refill_and_get(POOL_HEAP + class, need);

	hart_restore_mask(was_masked);
	for (int tries = 0;
	     !block && !was_masked && shortage_make_room(class_sizes[class], &tries);) {
		hart_mask();
		block = pool_get(POOL_HEAP + class, need);
		hart_unmask();
	}
	return block;
}

ALWAYS_INLINE void *alloc_in_class(size_t class, enum need need)
{
	bool was_masked = hart_save_mask();
	void *block = pool_try_get(POOL_HEAP + class);

	if (unlikely(!block))
		return refill_and_alloc(class, need, was_masked);
	hart_restore_mask(was_masked);
	return block;
}

static NOINLINE void *alloc_large(size_t size, enum need need)
{
	if (size > PTRDIFF_MAX)
		return NULL;

	void *block = create_range(round_up(size, PAGE_SIZE), need);

	if (block)
		return block;

	bool was_masked = hart_save_mask();

	pool_reclaim();
	hart_restore_mask(was_masked);
	for (int tries = 0; !(block = create_range(round_up(size, PAGE_SIZE), need)) &&
			    !was_masked && shortage_make_room(size, &tries);)
		;
	return block;
}

void *heap_alloc(size_t size, enum need need)
{
	if (unlikely(size > LARGEST_CLASS))
		return alloc_large(size, need);
	return alloc_in_class(class_for(size), need);
}

void *heap_alloc_aligned(size_t size, size_t alignment, enum need need)
{
	if (alignment <= HEAP_ALIGNMENT)
		return heap_alloc(size, need);
	if (size > PTRDIFF_MAX / 2 || alignment > PTRDIFF_MAX / 2)
		return NULL;
	if (alignment > PAGE_SIZE) /* a range can be freed by any address in it */
		return (void *)round_up((uintptr_t)heap_alloc(size + alignment, need), alignment);
	if (size > PAGE_SIZE)
		return heap_alloc(size, need);

	size_t class = class_for(size);

	while (class_sizes[class] & (alignment - 1))
		class ++;
	return alloc_in_class(class, need);
}

/* GCC would give the callers a frame if it knew that this does not return. */
static __attribute__((noipa)) void not_a_block(const void *block)
{
	panic("free or realloc of %p, which is freed already or not from malloc", block);
}

static struct vm_range range_of(const void *block)
{
	struct vm_range range;

	if (!vm_find((uintptr_t)block, &range) || range.kind != VM_HEAP)
		not_a_block(block);
	return range;
}

/* For a block below VM_BASE. CLASSES or more, most often, if it is no block. */
ALWAYS_INLINE size_t class_of_small(const void *block)
{
	if (!is_known_by_note(block))
		return slab_of(block)->class - slab_classes;

	const struct page_note *note = page_note(block);

	return note ? note->class : CLASSES;
}

static NOINLINE void spill_and_free(size_t class, void *block, bool was_masked)
{
	pool_spill_and_put(POOL_HEAP + class, block);
	hart_restore_mask(was_masked);
}

/* Its calls all come last, so the common case needs no frame. */
ALWAYS_INLINE void free_in_class(size_t class, void *block)
{
	if (unlikely(class >= CLASSES))
		return not_a_block(block);

	bool was_masked = hart_save_mask();

	if (unlikely(this_hart()->caches[POOL_HEAP + class].items == block))
		return not_a_block(block);
	if (!pool_try_put(POOL_HEAP + class, block))
		return spill_and_free(class, block, was_masked);
	hart_restore_mask(was_masked);
}

static NOINLINE void free_range(void *block)
{
	struct vm_range range = range_of(block);

	if (range.size <= LARGEST_CLASS)
		free_in_class(class_for(range.size), (void *)range.start);
	else
		vm_release((void *)range.start);
}

static NOINLINE void free_by_note(void *block)
{
	free_in_class(class_of_small(block), block);
}

void heap_free(void *block)
{
	if (unlikely((uintptr_t)block >= VM_BASE))
		free_range(block);
	else if (!is_known_by_note(block))
		free_in_class(class_of_small(block), block);
	else if (block)
		free_by_note(block);
}

size_t heap_usable_size(const void *block)
{
	if ((uintptr_t)block >= VM_BASE) {
		struct vm_range range = range_of(block);

		return range.start + range.size - (uintptr_t)block;
	}

	size_t class = class_of_small(block);

	if (class >= CLASSES)
		not_a_block(block);
	return class_sizes[class];
}

bool memory_is_readable(const void *address)
{
	return pagetable_is_mapped((uintptr_t)address);
}
