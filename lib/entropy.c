/* getentropy, and through it arc4random: ChaCha20's stream, keyed by the boot loader's seed. */
#include "drivers/devicetree.h"
#include "kernel/base.h"

#include <reent.h>
#include <string.h>

#define MAX_REQUEST 256 /* POSIX's limit */
#define KEY_SIZE 32
#define BLOCK_WORDS 16
#define DOUBLE_ROUNDS 10

static void mix(uint32_t *sum, uint32_t addend, uint32_t *rotated, int bits)
{
	*sum += addend;
	*rotated ^= *sum;
	*rotated = *rotated << bits | *rotated >> (32 - bits);
}

/* Works down from word `a` of the 4 by 4 block: a column, or with a slant of 1 a diagonal. */
static void quarter_round(uint32_t *x, int a, int slant)
{
	int b = 4 + (a + slant) % 4, c = 8 + (a + 2 * slant) % 4, d = 12 + (a + 3 * slant) % 4;

	mix(&x[a], x[b], &x[d], 16);
	mix(&x[c], x[d], &x[b], 12);
	mix(&x[a], x[b], &x[d], 8);
	mix(&x[c], x[d], &x[b], 7);
}

static void next_block(uint32_t *block, const void *key)
{
	static uint64_t blocks_made;
	uint64_t number = word_add(&blocks_made, 1);
	uint32_t input[BLOCK_WORDS] = {[12] = number, number >> 32};
	static const char constant[16] = "expand 32-byte k";

	memcpy(input, constant, sizeof(constant));
	memcpy(input + 4, key, KEY_SIZE);
	memcpy(block, input, sizeof(input));
	for (int i = 0; i < DOUBLE_ROUNDS * 8; i++)
		quarter_round(block, i % 4, i / 4 % 2);
	for (int i = 0; i < BLOCK_WORDS; i++)
		block[i] += input[i];
}

/* Without a seed it fails: bytes that only look random would be worse. */
int _getentropy_r(struct _reent *reent, void *buffer, size_t size)
{
	int seed_size;
	const void *seed = fdt_getprop(device_tree, dt_path("/chosen"), "rng-seed", &seed_size);
	uint32_t block[BLOCK_WORDS];

	if (size > MAX_REQUEST || !seed || seed_size < KEY_SIZE) {
		reent->_errno = size > MAX_REQUEST ? EINVAL : ENOSYS;
		return -1;
	}
	for (size_t done = 0; done < size; done += sizeof(block)) {
		next_block(block, seed);
		memcpy((char *)buffer + done, block, MIN(size - done, sizeof(block)));
	}
	return 0;
}
