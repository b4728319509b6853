/* Independent work: a worker for each hart, and two on one hart. The workers share nothing. */
#include "bench.h"

#include <stdlib.h>

#define BLOCKS 200

static void share_out(void (*work)(long), long operations)
{
	int workers = num_cpu() > 2 ? num_cpu() : 2;

	in_parallel(workers, work, operations / workers);
}

static void compute(long steps)
{
	uint64_t state = 1;

	for (; steps > 0; steps--)
		for (int i = 0; i < 100; i++)
			state = (state ^ state >> 29) * 6364136223846793005U + 1;
	__asm__ volatile("" : : "r"(state));
}

static void spawn_tens(long operations)
{
	spawn_in_batches(operations, 10);
}

static void allocate(long operations)
{
	void *volatile blocks[BLOCKS];

	for (; operations > 0; operations -= BLOCKS) {
		for (int i = 0; i < BLOCKS; i++)
			require((blocks[i] = malloc(16 + i % 8 * 40)), "memory for a block");
		for (int i = 0; i < BLOCKS; i++)
			free(blocks[i]);
	}
}

static void apart_compute(long operations)
{
	share_out(compute, operations);
}

static void apart_spawn(long operations)
{
	share_out(spawn_tens, operations);
}

static void apart_channels(long operations)
{
	share_out(chan_pingpong, operations);
}

static void apart_malloc(long operations)
{
	share_out(allocate, operations);
}

const struct workload apart_workloads[] = {
	{"apart_compute", apart_compute, 1000000, NULL},
	{"apart_spawn", apart_spawn, 2000000, NULL},
	{"apart_channels", apart_channels, 1000000, NULL},
	{"apart_malloc", apart_malloc, 3000000, NULL},
	{0},
};
