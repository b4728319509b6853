/*
 * The network's share of the heap: at most half of RAM. Long before that, or before the heap itself
 * runs out, memory counts as short. Then new connections are refused and each old one may queue
 * only a segment each way, which leaves enough for all of them to go on.
 */
#include "kernel/heap.h"
#include "kernel/pool.h"
#include "kernel/shortage.h"
#include "lib/net/net.h"

#include <string.h>

#define HEADROOM ((size_t)512 << 10)
#define SMALL_SIZE ((size_t)248)
#define MAX_SPARES 64

static size_t used, limit;

void net_memory_start(void)
{
	limit = pages_stats().total / 2;
}

struct block {
	union {
		size_t size;
		struct block *next; /* while it is a spare */
	};
	char bytes[];
};

/* Each packet takes and frees small blocks. Under our lock, a list is cheaper than the heap. */
static struct block *spares;
static size_t spare_count;

static NOINLINE void *alloc_from_heap(size_t size)
{
	size = sizeof(struct block) + MAX(size, SMALL_SIZE);

	struct block *block = used + size <= limit ? heap_alloc(size, NEED_ORDINARY) : NULL;

	if (!block)
		return NULL;
	used += block->size = size;
	return block->bytes;
}

void *net_alloc(size_t size)
{
	struct block *block = spares;

	if (size > SMALL_SIZE || !block)
		return alloc_from_heap(size);
	spares = block->next;
	spare_count--;
	block->size = sizeof(struct block) + SMALL_SIZE;
	return block->bytes;
}

void *net_alloc_zeroed(size_t count, size_t size)
{
	void *block = __builtin_mul_overflow(count, size, &size) ? NULL : net_alloc(size);

	return block ? memset(block, 0, size) : NULL;
}

void net_free(void *bytes)
{
	struct block *block = container_of(bytes, struct block, bytes);

	if (block->size == sizeof(struct block) + SMALL_SIZE && spare_count < MAX_SPARES) {
		block->next = spares;
		spares = block;
		spare_count++;
	} else {
		used -= block->size;
		heap_free(block);
	}
}

void net_memory_free_spares(void)
{
	for (struct block *block; (block = spares); spare_count--) {
		spares = block->next;
		used -= sizeof(struct block) + SMALL_SIZE;
		heap_free(block);
	}
}

bool net_memory_is_short(void)
{
	return used > limit / 2 || !pages_can_spare(HEADROOM, NEED_ORDINARY);
}

/* Full windows alone keep no client out, so the bar is higher here. */
bool net_memory_admits_connection(void)
{
	if (!pages_can_spare(HEADROOM, NEED_ORDINARY)) { /* it may only be lying in caches */
		hart_mask();
		pool_reclaim();
		hart_unmask();
		shortage_make_room(HEADROOM, &(int){0});
	}
	return used < limit - limit / 4 && pages_can_spare(HEADROOM / 2, NEED_ORDINARY);
}
