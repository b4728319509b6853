/*
 * A pool keeps freed items of one kind for reuse: G descriptors, stacks, blocks of the heap.
 *
 * Each hart holds up to two batches, which it uses without a lock. Whole batches pass between harts
 * through a bounded depot, and what does not fit there is destroyed. When memory runs out, all of
 * it becomes surplus, which is destroyed a few items at a time so that interrupts are not held off.
 * Nothing more is kept until memory is plentiful again.
 *
 * All of this is called masked.
 */
#pragma once

#include "kernel/pages.h"
#include "kernel/spinlock.h"

enum pool_id {
	POOL_GS,
	POOL_STACKS,
	POOL_LARGE_STACKS,
	POOL_HEAP, /* and on: one for each size class */
};

/* Lies over the start of an item while the pool has it. */
struct pooled {
	struct pooled *next;
	struct pooled *next_batch;
};

struct pool {
	void *(*create)(enum pool_id id, enum need need); /* NULL without memory */
	void (*destroy)(enum pool_id id, void *item);
	long batch_size;
	long depot_room; /* in batches */
	long spares;	 /* to create along with one that is asked for; at most half a batch */

	spinlock_t lock;
	struct pooled *depot, *surplus; /* lists of batches; those of the depot are full */
} CACHE_ALIGNED;

void pool_init(enum pool_id id, struct pool pool);

void *pool_refill_and_get(enum pool_id id, enum need need);
void pool_spill_and_put(enum pool_id id, void *item);

/* An item from this hart's cache, or NULL. */
ALWAYS_INLINE void *pool_try_get(size_t id)
{
	struct pool_cache *cache = &this_hart()->caches[id];
	struct pooled *item = cache->items;

	if (likely(item)) {
		word_store(&cache->items, item->next);
		count_up(&cache->room, 1);
	}
	return item;
}

/* NULL without memory. */
ALWAYS_INLINE void *pool_get(size_t id, enum need need)
{
	return pool_try_get(id) ?: pool_refill_and_get(id, need);
}

/* Puts an item in this hart's cache if there is room. No other hart can get it before an unmask. */
ALWAYS_INLINE bool pool_try_put(size_t id, void *item)
{
	struct pool_cache *cache = &this_hart()->caches[id];

	if (unlikely(!cache->room))
		return false;
	count_up(&cache->room, -1);
	((struct pooled *)item)->next = cache->items;
	word_store(&cache->items, item);
	return true;
}

ALWAYS_INLINE void pool_put(size_t id, void *item)
{
	if (!pool_try_put(id, item))
		pool_spill_and_put(id, item);
}

/* How many items a hart has, roughly if it is another one. */
long pool_cached(const struct hart *hart, enum pool_id id);

/* Makes what this hart's caches hold surplus. */
void pool_drain_caches(void);
/* Destroys some of the surplus. False if there is none. */
bool pool_destroy_portion(void);
/* For an allocator that has failed, before its second try. Other harts drain a moment later. */
void pool_reclaim(void);
/* Waits for them, and destroys all of the surplus. Called unmasked. */
void pool_finish_reclaim(void);
/* Whether memory has run out, and not been plentiful since. */
bool pools_are_reclaimed(void);
