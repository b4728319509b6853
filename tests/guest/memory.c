/* Stacks and the heap. */
#include "check.h"

#include <malloc.h>

/* Uses `size` bytes of stack below `top`, and checks on the way back that they are unchanged. */
static OPAQUE void descend(const char *top, size_t size)
{
	volatile uintptr_t frame[100];

	frame[0] = frame[99] = (uintptr_t)frame;
	if ((size_t)(top - (char *)frame) + 2 * sizeof(frame) < size)
		descend(top, size);
	else
		g_yield();
	CHECK(frame[0] == (uintptr_t)frame && frame[99] == (uintptr_t)frame);
}

static void use_stack(void *size)
{
	descend(__builtin_frame_address(0), (size_t)size);
}

CASE(main_has_8_mib)
{
	use_stack((void *)(8 * MIB));
}

CASE(g_can_use_all_of_its_limit)
{
	for (int i = 0; i < 100; i++)
		go(use_stack, (void *)(64 * KIB));
	for (size_t limit = 5000; limit < 40 * MIB; limit *= 3)
		CHECK(!go_with((struct g_options){.stack_limit = limit}, use_stack, (void *)limit));
	CHECK(!go_with((struct g_options){.stack_limit = G_STACK_MAX}, use_stack, (void *)MIB));
}

static void use_large_frame(UNUSED void *arg)
{
	volatile char frame[63 * KIB];

	frame[0] = 1;
	g_yield();
	CHECK_EQUAL(frame[0], 1);
}

CASE(one_frame_may_fill_the_stack)
{
	run_gs(10, use_large_frame);
}

static volatile char *shared_frame;

static void write_own_column(void *column)
{
	for (size_t offset = 0; offset < 4 * MIB; offset += 4 * KIB)
		shared_frame[offset + (long)column] = 1 + (long)column;
}

static void lend_frame(UNUSED void *arg)
{
	volatile char frame[4 * MIB];

	shared_frame = frame;
	start_gs(4, write_own_column);
	while (g_count() > 2)
		g_sleep(MILLISECOND);
	for (size_t offset = 0; offset < sizeof(frame); offset += 4 * KIB)
		for (int column = 0; column < 4; column++)
			CHECK_EQUAL(frame[offset + column], 1 + column);
	shared_frame = NULL;
}

CASE(other_gs_may_write_to_a_stack)
{
	go_with((struct g_options){.stack_limit = 8 * MIB}, lend_frame, NULL);
}

static bool holds_only(const unsigned char *block, size_t size, unsigned char byte)
{
	return !size || (block[0] == byte && !memcmp(block, block + 1, size - 1));
}

CASE(blocks_of_every_size_are_aligned_and_apart)
{
	for (size_t size = 0; size < 3 * MIB; size += size < 4200 ? 1 : size / 7) {
		unsigned char *blocks[3];

		for (int i = 0; i < 3; i++) {
			blocks[i] = malloc(size); /* NOLINT(*UnixAPI): 0 is a size too */
			CHECK(blocks[i] && (uintptr_t)blocks[i] % 16 == 0);
			CHECK(malloc_usable_size(blocks[i]) >= size);
			memset(blocks[i], i + 1, malloc_usable_size(blocks[i]));
		}
		for (int i = 0; i < 3; i++) {
			CHECK(holds_only(blocks[i], size, i + 1));
			free(blocks[i]);
		}
		blocks[0] = calloc(size, 1);
		CHECK(holds_only(blocks[0], size, 0));
		free(blocks[0]);
	}
}

static void check_aligned(void *volatile block, size_t alignment, size_t size)
{
	CHECK(block && (uintptr_t)block % alignment == 0 && malloc_usable_size(block) >= size);
	block = realloc(memset(block, 5, size), 2 * size + 1);
	CHECK(holds_only(block, size, 5));
	free(block);
}

CASE(alignment_is_honoured)
{
	void *block;

	for (size_t alignment = 8; alignment <= 2 * MIB; alignment *= 2) {
		for (size_t size = 0; size < 200 * KIB; size = size * 5 + 1) {
			check_aligned(aligned_alloc(alignment, size), alignment, size);
			CHECK_EQUAL(posix_memalign(&block, alignment, size), 0);
			check_aligned(block, alignment, size);
		}
	}
	check_aligned(valloc(10), 4096, 10);
	check_aligned(pvalloc(5000), 4096, 8192);
	CHECK_EQUAL(posix_memalign(&block, 24, 8), EINVAL);
	CHECK(!memalign(24, 8) && errno == EINVAL);
}

CASE(realloc_keeps_contents)
{
	unsigned char *block = NULL;
	size_t size = 0;

	for (size_t next = 1; next < 4 * MIB; size = next, next += next / 3 + 1) {
		block = realloc(block, next);
		CHECK(block && holds_only(block, size, 7));
		memset(block, 7, next);
	}
	for (; size; size /= 3) {
		block = realloc(block, size);
		CHECK(block && holds_only(block, size, 7));
	}
	free(block);
}

CASE(impossible_sizes_fail_and_keep_the_block)
{
	static const volatile size_t sizes[] = {SIZE_MAX, SIZE_MAX - 4095, SIZE_MAX / 2, MIB * MIB};
	char *volatile block = strdup("kept");

	for (size_t i = 0; i < COUNT_OF(sizes); i++) {
		errno = 0;
		CHECK(!malloc(sizes[i]) && errno == ENOMEM);
		CHECK(!calloc(sizes[i], sizes[i]) && !aligned_alloc(8192, sizes[i]));
		CHECK(!realloc(block, sizes[i]) && !strcmp(block, "kept"));
	}
	free(block);
}

static size_t *_Atomic exchange[200];

/* A block starts with its size, and the size's low byte fills the rest. */
static void check_and_free(size_t *block)
{
	CHECK(!block || holds_only((unsigned char *)(block + 1), *block, *block));
	free(block);
}

static void trade_blocks(UNUSED void *arg)
{
	for (int i = 0; i < 5000; i++) {
		size_t size = rand() % (i % 50 ? 8UL << rand() % 10 : 150 * KIB);
		size_t *block = malloc(sizeof(*block) + size);

		*block = size;
		memset(block + 1, (int)size, size);
		check_and_free(atomic_exchange(&exchange[rand() % COUNT_OF(exchange)], block));
	}
}

CASE(blocks_freed_on_other_harts_come_back)
{
	size_t before = memory_stats().used;

	run_gs(6, trade_blocks);
	for (size_t i = 0; i < COUNT_OF(exchange); i++)
		check_and_free(exchange[i]);
	CHECK_RANGE(memory_stats().used, 0, before + 64 * KIB);
}

CASE(halves_and_quarters_of_pages_waste_nothing)
{
	static void *blocks[1000];

	for (size_t size = KIB; size <= 4 * KIB; size *= 2) {
		size_t before = memory_stats().used, all = size * COUNT_OF(blocks);

		for (size_t i = 0; i < COUNT_OF(blocks); i++)
			CHECK((blocks[i] = malloc(size)) && malloc_usable_size(blocks[i]) == size);
		CHECK_RANGE(memory_stats().used - before, all - 16 * KIB, all + 16 * KIB);
		for (size_t i = 0; i < COUNT_OF(blocks); i++)
			free(blocks[i * 7 % COUNT_OF(blocks)]);
		CHECK_RANGE(memory_stats().used, 0, before + 16 * KIB);
	}
}

/* Sizes just above it fail late, when their page tables have taken the last of the room. */
CASE(the_search_for_the_largest_block_leaks_nothing)
{
	struct memory_stats before = memory_stats();
	size_t fits = 0;

	for (size_t step = before.total / 2; step >= 64 * KIB; step /= 2) {
		void *volatile block = malloc(fits + step);

		fits += block ? step : 0;
		free(block);
	}
	CHECK_RANGE(fits, (before.total - before.used) / 8 * 7, before.total);
	CHECK_RANGE(memory_stats().used, 0, before.used + 64 * KIB);
}

CASE(mallinfo_follows_use)
{
	size_t before = mallinfo().uordblks;
	void *volatile block = malloc(MIB);

	CHECK_RANGE(mallinfo().uordblks - before, MIB - 32 * KIB, MIB + 32 * KIB);
	free(block);
}
