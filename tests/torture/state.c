/* Fidgets that leave something in registers, on the stack, on the heap or in the C library. */
#include "torture.h"

#include <stdio.h>

#define LANES 12
#define FRAME_WORDS 160
#define STRIDE 251 /* between the bytes of a block that are marked */

/* The lanes stay in registers, where only an interrupt can disturb them. */
static __attribute__((noipa)) uint64_t churn(uint64_t seed, int rounds)
{
	double reals[LANES], sum = 0;
	uint64_t wholes[LANES], result = 0;

#pragma GCC unroll 12
	for (int i = 0; i < LANES; i++)
		reals[i] = (double)(wholes[i] = seed + i);
	while (rounds--) {
#pragma GCC unroll 12
		for (int i = 0; i < LANES; i++) {
			reals[i] += reals[(i + 1) % LANES] / 1000;
			wholes[i] += wholes[(i + 1) % LANES] >> 3;
		}
	}
#pragma GCC unroll 12
	for (int i = 0; i < LANES; i++) {
		sum += reals[i];
		result ^= wholes[i];
	}
	return result ^ (union {
				double real;
				uint64_t bits;
			}) {
		sum
	}.bits;
}

void compute(void)
{
	uint64_t seed = random_bits();
	int rounds = below(1 << between(1, 7));
	uint64_t first = churn(seed, rounds);

	CHECK(churn(seed, rounds) == first, "registers survive preemption");
}

static __attribute__((noinline)) void descend(int depth)
{
	volatile uint64_t frame[FRAME_WORDS];
	uint64_t mark = random_bits();

	for (int i = 0; i < FRAME_WORDS; i += 8)
		frame[i] = mark + i;
	if (depth)
		descend(depth - 1);
	if (!depth || one_in(8))
		OP(one_in(2) ? g_yield() : g_sleep(short_time()));
	for (int i = 0; i < FRAME_WORDS; i += 8)
		CHECK(frame[i] == mark + i, "a stack keeps what is on it");
}

void use_deep_stack(void)
{
	descend(below(1 << below(5)));
}

struct block {
	size_t size;
	uint8_t mark, bytes[];
};

static struct block *_Atomic kept[32];

static void check_and_free(struct block *block)
{
	for (size_t i = 0; block && i < block->size; i += STRIDE)
		CHECK(block->bytes[block->size - 1 - i] == block->mark, "blocks do not overlap");
	OP(free(block));
}

/* Another actor frees it, perhaps on another hart. */
void pass_block(void)
{
	size_t size = below(1 << between(3, 15));
	struct block *block = OP(malloc(sizeof(*block) + size));

	if (block) {
		block->size = size;
		block->mark = random_bits();
		for (size_t i = 0; i < size; i += STRIDE)
			block->bytes[size - 1 - i] = block->mark;
	}
	check_and_free(atomic_exchange(&kept[below(COUNT_OF(kept))], block));
}

void free_kept_blocks(void)
{
	for (size_t i = 0; i < COUNT_OF(kept); i++)
		if (kept[i])
			check_and_free(atomic_exchange(&kept[i], NULL));
}

/* Both conversions allocate state for the G, which must be freed when it ends. */
void format_number(void)
{
	double number = below(1000000) / 8.0;
	int error = between(1, 100);
	char text[32];

	snprintf(text, sizeof(text), "%.3f", number);
	errno = error;
	OP(g_yield());
	CHECK(errno == error, "errno follows its G");
	CHECK(strtod(text, NULL) == number, "the C library's state follows its G");
}
