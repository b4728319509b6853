/* memcpy, memmove and memcmp, at every alignment and overlap, against loops of bytes. */
#include "check.h"

#define LONGEST 160
#define OFFSETS 24

static void *(*volatile copy)(void *, const void *, size_t) = memcpy;
static void *(*volatile move)(void *, const void *, size_t) = memmove;
static int (*volatile compare)(const void *, const void *, size_t) = memcmp;

static unsigned char area[2 * (LONGEST + OFFSETS)];

static unsigned char pattern(size_t index)
{
	return index * 7 % 251;
}

static void check_copy(void *(*how)(void *, const void *, size_t), size_t to, size_t from,
		       size_t size)
{
	for (size_t i = 0; i < sizeof(area); i++)
		area[i] = pattern(i);
	CHECK(how(area + to, area + from, size) == area + to);
	for (size_t i = 0; i < sizeof(area); i++)
		CHECK_EQUAL(area[i], pattern(i - to < size ? i - to + from : i));
}

CASE(copies_change_just_their_bytes)
{
	for (size_t size = 0; size <= LONGEST; size += size < 34 ? 1 : 9) {
		for (size_t to = 0; to < OFFSETS; to++) {
			for (size_t from = 0; from < OFFSETS; from += from < 8 ? 1 : 5) {
				check_copy(move, to, from, size);
				if (to < 8)
					check_copy(copy, to, LONGEST + OFFSETS + from, size);
			}
		}
	}
}

CASE(the_first_difference_decides_a_comparison)
{
	for (size_t size = 0; size < 40; size++) {
		for (size_t offsets = 0; offsets < 64; offsets++) {
			unsigned char *left = area + offsets % 8, *right = area + 64 + offsets / 8;

			memset(area, 0x7f, sizeof(area));
			left[size] = 0; /* past the end */
			CHECK_EQUAL(compare(left, right, size), 0);
			for (size_t i = size; i-- > 0;) {
				left[i] = i % 2 ? 0x80 : 0x7e;
				CHECK(i % 2 ? compare(left, right, size) > 0
					    : compare(left, right, size) < 0);
			}
		}
	}
}

/* A block of this size has unmapped pages on both sides. */
CASE(nothing_is_read_beyond_a_page)
{
	const size_t whole = 128 * KIB;
	unsigned char *block = calloc(whole, 1), *end = block + whole;

	for (size_t size = 0; size < 100; size++) {
		for (size_t offset = 0; offset < 9; offset++) {
			move(end - size - offset, end - size, size);
			move(block + offset, block, size);
			copy(block + offset, end - size, size);
			CHECK_EQUAL(compare(block + offset, end - size, size), 0);
		}
	}
	free(block);
}
