/* malloc, the collector and <string.h>. */
#include "width.h"

#include <hartgo/gc.h>
#include <stdlib.h>
#include <string.h>

#define BLOCK_BYTES                                                                                \
	"bytes",                                                                                   \
	{                                                                                          \
		16, 2048, 100000, 10000000                                                         \
	}
#define TEXT_BYTES                                                                                 \
	"bytes",                                                                                   \
	{                                                                                          \
		8, 100, 4096, 65536                                                                \
	}
#define MOST_BLOCKS 1000000
#define MOST_TEXT 65536

static void *volatile block;
static void **blocks;

static void allocate(long size)
{
	MUST(block = malloc(size));
	free(block);
}

static void allocate_zeroed(long size)
{
	MUST(block = calloc(size, 1));
	free(block);
}

static void allocate_aligned(long size)
{
	MUST(block = aligned_alloc(256, size));
	free(block);
}

static void make_room(long count)
{
	free((void *)blocks);
	blocks = NULL;
	if (count != NOTHING)
		MUST(blocks = malloc(MOST_BLOCKS * sizeof(*blocks)));
}

static void allocate_many(long count)
{
	for (long i = 0; i < count; i++)
		MUST(blocks[i] = malloc(16 + i % 8 * 24));
	for (long i = 0; i < count; i++)
		free(blocks[i]);
}

static void grow_by_steps(long steps)
{
	block = NULL;
	for (long i = 1; i <= steps; i++)
		MUST(block = realloc(block, i * 64));
	free(block);
}

/* The figure is no time: it is the memory that blocks take, as a percentage of their size. */
static double percent_used(const struct job *job, long size)
{
	const long count = 1000;
	size_t before = memory_stats().used;

	(void)job;
	for (long i = 0; i < count; i++)
		MUST(blocks[i] = malloc(size));

	size_t used = memory_stats().used - before;

	for (long i = 0; i < count; i++)
		free(blocks[i]);
	return 100.0 * (double)used / (double)(count * size);
}

static void collect_list(long length)
{
	for (long i = 0; i < length; i++) {
		void **node = gc_alloc(128);

		MUST(node);
		*node = block;
		block = (void *)node;
	}
	block = NULL;
}

/* Strings. A pointer in a variable keeps the compiler from knowing their alignment. */

static _Alignas(64) char texts[2][MOST_TEXT + 64];
static char *volatile left = texts[0], *volatile right = texts[1];

static void write_texts(long length)
{
	memset(texts, 'x', sizeof(texts));
	if (length != NOTHING)
		left[length] = right[length] = '\0';
}

static void copy(long size)
{
	memcpy(left, right, size);
}

static void copy_unaligned(long size)
{
	memcpy(left + 1, right + 4, size);
}

static void move_up(long size)
{
	memmove(texts[0] + 8, left, size);
}

static void fill(long size)
{
	memset(left, 'x', size);
}

static void compare(long size)
{
	result = memcmp(left, right, size);
}

static void compare_unaligned(long size)
{
	result = memcmp(left + 1, right, size - 1);
}

static void search(long size)
{
	result = (long)memchr(left, 'y', size);
}

static void measure_string(long unused)
{
	(void)unused;
	result = (long)strlen(left);
}

static void compare_strings(long unused)
{
	(void)unused;
	result = strcmp(left, right);
}

static void search_string(long unused)
{
	(void)unused;
	result = (long)strstr(left, "xxy");
}

const struct job memory_jobs[] = {
	{"malloc", BLOCK_BYTES, per_call, allocate, NULL, LINEAR},
	{"calloc", BLOCK_BYTES, per_call, allocate_zeroed, NULL, LINEAR},
	{"aligned_alloc", BLOCK_BYTES, per_call, allocate_aligned, NULL, LINEAR},
	{"malloc_many",
	 "blocks",
	 {10, 30000, 100000, MOST_BLOCKS},
	 per_item,
	 allocate_many,
	 make_room,
	 CONSTANT},
	{"malloc_percent",
	 "bytes",
	 {1024, 2048, 5000, 40000},
	 percent_used,
	 NULL,
	 make_room,
	 CONSTANT},
	{"realloc_step",
	 "steps",
	 {10, 1000, 10000, 100000},
	 per_item,
	 grow_by_steps,
	 NULL,
	 CONSTANT},
	{"gc_alloc",
	 "objects",
	 {10, 10000, 100000, 300000},
	 per_item,
	 collect_list,
	 NULL,
	 CONSTANT},
	{"memcpy", TEXT_BYTES, per_call, copy, write_texts, LINEAR},
	{"memcpy_unaligned", TEXT_BYTES, per_call, copy_unaligned, write_texts, LINEAR},
	{"memmove", TEXT_BYTES, per_call, move_up, write_texts, LINEAR},
	{"memset", TEXT_BYTES, per_call, fill, write_texts, LINEAR},
	{"memcmp", TEXT_BYTES, per_call, compare, write_texts, LINEAR},
	{"memcmp_unaligned", TEXT_BYTES, per_call, compare_unaligned, write_texts, LINEAR},
	{"memchr", TEXT_BYTES, per_call, search, write_texts, LINEAR},
	{"strlen", TEXT_BYTES, per_call, measure_string, write_texts, LINEAR},
	{"strcmp", TEXT_BYTES, per_call, compare_strings, write_texts, LINEAR},
	{"strstr", TEXT_BYTES, per_call, search_string, write_texts, LINEAR},
	{0},
};
