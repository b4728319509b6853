#include "kernel/pool.h"
#include "kernel/pack.h"
#include "kernel/shortage.h"
#include "kernel/vm.h"

#define DESTROY_PORTION 4

static struct pool pools[MAX_POOLS];
static bool reclaimed; /* memory ran out, and has not been plentiful since */

/* A drain begins an epoch, and is over when each hart has given its caches up within it. */
static uint64_t drain_epoch, drained_in[MAX_HARTS];

void pool_init(enum pool_id id, struct pool pool)
{
	pools[id] = pool;
}

bool pools_are_reclaimed(void)
{
	if (unlikely(word_load(&reclaimed)) && pages_are_plentiful())
		word_store(&reclaimed, false);
	return word_load(&reclaimed);
}

/* A word at a time, because pool_cached() reads them from another hart. */
static void set_cache(struct pool_cache *cache, struct pool_cache value)
{
	word_store(&cache->items, value.items);
	word_store(&cache->room, value.room);
	word_store(&cache->spare, value.spare);
}

static struct pooled *depot_take(struct pool *pool)
{
	if (!word_load(&pool->depot))
		return NULL;
	spin_lock(&pool->lock);

	struct pooled *batch = pool->depot;

	if (batch) {
		word_store(&pool->depot, batch->next_batch);
		pool->depot_room++;
	}
	spin_unlock(&pool->lock);
	return batch;
}

static bool depot_give(struct pool *pool, struct pooled *batch)
{
	spin_lock(&pool->lock);

	bool fits = pool->depot_room > 0;

	if (fits) {
		batch->next_batch = pool->depot;
		word_store(&pool->depot, batch);
		pool->depot_room--;
	}
	spin_unlock(&pool->lock);
	return fits;
}

/* Up to three more, to end on a cache line: the next items may go to another hart. */
static bool wants_spare(const struct pool *pool, const struct pool_cache *cache)
{
	long lacking = pool->spares - (pool->batch_size - cache->room);

	return lacking > 0 || (lacking > -3 && (uintptr_t)cache->items % CACHE_LINE);
}

/* The hart's cache is empty. */
static void create_spares(struct pool *pool, enum pool_id id)
{
	struct pool_cache cache = {.room = pool->batch_size};

	for (struct pooled *item;
	     wants_spare(pool, &cache) && (item = pool->create(id, NEED_ORDINARY)); cache.room--) {
		item->next = cache.items;
		cache.items = item;
	}
	set_cache(&this_hart()->caches[id], cache);
}

void *pool_refill_and_get(enum pool_id id, enum need need)
{
	struct pool *pool = &pools[id];
	struct pool_cache *cache = &this_hart()->caches[id];
	struct pooled *batch = cache->spare ?: depot_take(pool);

	if (batch) {
		set_cache(cache, (struct pool_cache){.items = batch});
		return pool_try_get(id);
	}

	void *item = pool->create(id, need);

	if (item) {
		if (pool->spares && !pools_are_reclaimed())
			create_spares(pool, id);
		return item;
	}
	pool_reclaim();
	while (!(item = pool->create(id, need)) && need == NEED_STACK && pool_destroy_portion())
		;
	return item;
}

/* Not a whole batch, which would hold interrupts off for too long. The cache is full. */
static NOINLINE void destroy_with_cached(enum pool_id id, void *item)
{
	for (long i = pools[id].batch_size / 2; i > 0; i--)
		pools[id].destroy(id, pool_try_get(id));
	pools[id].destroy(id, item);
}

void pool_spill_and_put(enum pool_id id, void *item)
{
	struct pool *pool = &pools[id];
	struct pool_cache *cache = &this_hart()->caches[id];

	if (pools_are_reclaimed()) {
		pool->destroy(id, item);
		return;
	}
	if (cache->spare && !depot_give(pool, cache->spare))
		return destroy_with_cached(id, item);
	set_cache(cache, (struct pool_cache){.room = pool->batch_size, .spare = cache->items});
	pool_try_put(id, item);
}

long pool_cached(const struct hart *hart, enum pool_id id)
{
	const struct pool_cache *cache = &hart->caches[id];
	long batch_size = pools[id].batch_size;

	return (word_load(&cache->items) ? batch_size - word_load(&cache->room) : 0) +
	       (word_load(&cache->spare) ? batch_size : 0);
}

/* Giving memory back */

static void add_surplus(struct pool *pool, struct pooled *batch)
{
	if (!batch)
		return;
	spin_lock(&pool->lock);
	batch->next_batch = pool->surplus;
	word_store(&pool->surplus, batch);
	spin_unlock(&pool->lock);
}

static struct pooled *take_surplus(struct pool *pool)
{
	spin_lock(&pool->lock);

	struct pooled *item = pool->surplus;

	if (item && item->next)
		item->next->next_batch = item->next_batch;
	if (item)
		word_store(&pool->surplus, item->next ?: item->next_batch);
	spin_unlock(&pool->lock);
	return item;
}

static void give_up_depot(struct pool *pool)
{
	if (!word_load(&pool->depot))
		return;
	spin_lock(&pool->lock);

	struct pooled **end = &pool->depot;

	for (; *end; end = &(*end)->next_batch)
		pool->depot_room++;
	word_store(end, pool->surplus);
	word_store(&pool->surplus, pool->depot);
	word_store(&pool->depot, NULL);
	spin_unlock(&pool->lock);
}

static void give_up_own_caches(void)
{
	for (enum pool_id id = 0; id < MAX_POOLS; id++) {
		struct pool_cache cache = this_hart()->caches[id];

		set_cache(&this_hart()->caches[id], (struct pool_cache){0});
		add_surplus(&pools[id], cache.items);
		add_surplus(&pools[id], cache.spare);
	}
}

void pool_drain_caches(void)
{
	uint64_t epoch = word_load_acquire(&drain_epoch);

	give_up_own_caches();
	word_store_release(&drained_in[this_hart()->id], epoch);
}

static void begin_drain(void)
{
	word_add(&drain_epoch, 1);
	hart_request_of_others(HART_DRAIN_CACHES);
	pool_drain_caches();
	for (struct pool *pool = pools; pool < pools + MAX_POOLS; pool++)
		give_up_depot(pool);
}

/* In order of their ids: a destroyed G goes to the heap's pools. */
bool pool_destroy_portion(void)
{
	int left = DESTROY_PORTION;

	for (enum pool_id id = 0; id < MAX_POOLS && left; id++) {
		struct pool *pool = &pools[id];

		for (struct pooled *item;
		     left && word_load(&pool->surplus) && (item = take_surplus(pool)); left--)
			pool->destroy(id, item);
		if (id == POOL_GS && left < DESTROY_PORTION)
			give_up_own_caches();
	}
	return left < DESTROY_PORTION;
}

void pool_reclaim(void)
{
	if (!pools_are_reclaimed()) {
		word_store(&reclaimed, true);
		begin_drain();
	}
	pool_destroy_portion();
	shortage_request_portion();
}

void pool_finish_reclaim(void)
{
	uint64_t epoch = word_load(&drain_epoch);

	for (int id = 0; id < hart_count; id++) {
		for (unsigned rounds = 0; word_load_acquire(&drained_in[id]) < epoch;) {
			hart_mask();
			hart_pause(&rounds);
			hart_unmask();
		}
	}
	for (bool more = true; more;) {
		hart_mask();
		more = pool_destroy_portion();
		hart_unmask();
	}
}

struct memory_stats memory_stats(void)
{
	shortage_finish_packing();
	hart_mask();
	begin_drain();
	hart_unmask();
	pool_finish_reclaim();
	vm_trim();

	struct memory_stats stats = pages_stats();

	stats.packs = pack_counts().packs;
	return stats;
}
