/*
 * Fails each allocation of a call in turn. tests/test_allocations.py links a kernel whose calls to
 * its allocators come here first, so the kernel that users run has no trace of this.
 */
#pragma once

#include "check.h"

#include <sys/param.h>

#define NEED_STACK 2 /* of enum need. An accepted G has been promised its stack */
#define MAX_REFUSALS 10000

static long allocations_to_go = -1, blocks_in_use;
static bool failure_lasts, has_failed;

static bool is_granted(int need)
{
	if (need == NEED_STACK || allocations_to_go < 0)
		return true;
	if (allocations_to_go > 0) {
		allocations_to_go--;
		return true;
	}
	has_failed = true;
	allocations_to_go = failure_lasts ? 0 : -1;
	return false;
}

#define FAILING(type, name, blocks, parameters, ...)                                               \
	type name parameters;                                                                      \
	type __wrap_##name parameters                                                              \
	{                                                                                          \
		type result = is_granted(need) ? name(__VA_ARGS__) : 0;                            \
                                                                                                   \
		blocks_in_use += result ? (blocks) : 0;                                            \
		return result;                                                                     \
	}

FAILING(void *, heap_alloc, 1, (size_t size, int need), size, need)
FAILING(void *, heap_alloc_aligned, 1, (size_t size, size_t unit, int need), size, unit, need)
FAILING(void *, page_alloc, 0, (int need), need)
FAILING(void *, pages_alloc_in_a_row, 0, (size_t size, int need), size, need)
FAILING(void *, pool_refill_and_get, 0, (int pool, int need), pool, need)
FAILING(void *, vm_reserve, 0, (size_t size, int kind, int need), size, kind, need)
FAILING(bool, vm_populate, 0, (void *start, size_t size, int need), start, size, need)

/* A mapping is never released, so it counts as a block. It has no need of its own. */
static const int need = 0;
FAILING(void *, vm_map_device, 1, (uintptr_t physical, size_t size), physical, size)

void heap_free(void *block), net_lock(void), net_unlock(void), net_memory_free_spares(void);

void __wrap_heap_free(void *block)
{
	blocks_in_use -= block != NULL;
	heap_free(block);
}

struct usage {
	long blocks, bytes;
};

static bool uses_network;

/* Lets all that is under way end, and empties the caches, so that the next call must allocate. */
static struct usage settled_usage(void)
{
	g_sleep(uses_network ? 200 * SECOND : MILLISECOND);
	if (uses_network) {
		net_lock();
		net_memory_free_spares();
		net_unlock();
	}

	long bytes = (long)memory_stats().used;

	return (struct usage){blocks_in_use, bytes};
}

/* An attempt checks its own errors, undoes what it did, and returns whether all of it worked. */
typedef bool attempt_t(void);

static bool try_failing(attempt_t *attempt, long granted)
{
	has_failed = false;
	allocations_to_go = granted;

	bool has_worked = attempt();

	allocations_to_go = -1;
	CHECK(has_worked || has_failed);
	return has_worked;
}

/* First each fails alone, and then with all that follow it. */
static inline void fail_each(attempt_t *attempt)
{
	long refusals = 0;

	CHECK(attempt());

	struct usage before = settled_usage();

	for (int pass = 0; pass < 2; pass++) {
		long granted = 0;

		failure_lasts = pass;
		do {
			refusals += !try_failing(attempt, granted++);
			CHECK_EQUAL(settled_usage().blocks, before.blocks);
			CHECK(attempt());
			CHECK_RANGE(settled_usage().bytes, 0, before.bytes);
		} while (has_failed);
	}
	CHECK(refusals);
}

static bool is_unhindered;

CASE(unhindered)
{
	is_unhindered = true;
}

/*
 * For a first call, which starts something for good. Each attempt may get a step further. After
 * the case "unhindered" it fails nothing, which tells how much it should hold in the end.
 */
static inline void fail_each_of_first(attempt_t *attempt)
{
	long refusals = 0, held = blocks_in_use;

	failure_lasts = true;
	for (long granted = is_unhindered ? -1 : 0; !try_failing(attempt, granted); refusals++) {
		CHECK(refusals < MAX_REFUSALS); /* or it takes more at every try */
		granted = blocks_in_use > held ? 0 : granted + 1;
		held = MAX(held, blocks_in_use);
	}

	struct usage after = settled_usage();

	printf("refused %ld, holds %ld blocks and %ld bytes\n", refusals, after.blocks,
	       after.bytes);
}
