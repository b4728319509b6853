/*
 * memcpy, memmove and memcmp for RISC-V. Newlib's go byte by byte unless both sides are aligned
 * alike, and its memmove does when they overlap. Those for ARM are assembly, and need no help.
 *
 * Cores may trap on a misaligned access, so a misaligned word is joined from two aligned ones. That
 * reads a few bytes too many, but never in another page.
 */
#include "lib/libc.h"

#include <string.h>

#ifdef __riscv

typedef uint64_t __attribute__((may_alias)) word_t;

#define WORD sizeof(word_t)
#define BLOCK 8			/* words in a round of a loop */
#define FEW (2 * WORD)		/* for fewer bytes, aligning them is not worth it */
#define MANY (BLOCK * WORD * 2) /* nor, for fewer than these, is a loop of blocks */

enum direction {
	UP = 1,
	DOWN = -1
};

ALWAYS_INLINE size_t misalignment(const void *address)
{
	return (uintptr_t)address % WORD;
}

/* Reads words one after another, from an address that is not aligned. */
struct reader {
	const word_t *place;
	word_t held; /* *place */
	unsigned shift;
};

ALWAYS_INLINE struct reader reader_at(const unsigned char *first_word, enum direction direction)
{
	const word_t *place = (const word_t *)round_down((uintptr_t)first_word, WORD);

	place += direction == DOWN;
	return (struct reader){place, *place, 8 * misalignment(first_word)};
}

ALWAYS_INLINE word_t read_word(struct reader *reader, enum direction direction)
{
	word_t earlier = reader->held;

	reader->place += direction;
	reader->held = *reader->place;

	word_t low = direction == UP ? earlier : reader->held;
	word_t high = direction == UP ? reader->held : earlier;

	return low >> reader->shift | high << (64 - reader->shift);
}

/* `to` and `from` point to the first word to copy, which going down is the highest. */
ALWAYS_INLINE void copy_aligned(word_t *to, const word_t *from, size_t count,
				enum direction direction)
{
	/* All loads come first, so that no store waits for its own. */
	for (word_t block[BLOCK]; count >= BLOCK; count -= BLOCK) {
		for (int i = 0; i < BLOCK; i++, from += direction)
			block[i] = *from;
		for (int i = 0; i < BLOCK; i++, to += direction)
			*to = block[i];
	}
	for (; count > 0; count--, to += direction, from += direction)
		*to = *from;
}

ALWAYS_INLINE void copy_words(word_t *to, const unsigned char *from, size_t count,
			      enum direction direction)
{
	if (!misalignment(from))
		return copy_aligned(to, (const word_t *)from, count, direction);

	struct reader reader = reader_at(from, direction);

	for (; count >= BLOCK; count -= BLOCK)
		for (int i = 0; i < BLOCK; i++, to += direction)
			*to = read_word(&reader, direction);
	for (const word_t *end = to + (ptrdiff_t)count * direction; to != end; to += direction)
		*to = read_word(&reader, direction);
}

/* These return `start`, and take at least FEW bytes. */

static NOINLINE void *copy_up(unsigned char *start, const unsigned char *from, size_t size)
{
	unsigned char *to = start, *end = start + size;

	while (misalignment(to))
		*to++ = *from++;
	size = round_down(end - to, WORD);
	copy_words((word_t *)to, from, size / WORD, UP);
	for (to += size, from += size; to != end;)
		*to++ = *from++;
	return start;
}

static NOINLINE void *copy_down(unsigned char *start, const unsigned char *from, size_t size)
{
	unsigned char *to = start + size;

	for (from += size; misalignment(to);)
		*--to = *--from;
	size = round_down(to - start, WORD);
	copy_words((word_t *)to - 1, from - WORD, size / WORD, DOWN);
	for (to -= size, from -= size; to != start;)
		*--to = *--from;
	return start;
}

/* The destination may overlap the source from below. */
ALWAYS_INLINE void *copy(void *start, const unsigned char *from, size_t size)
{
	unsigned char *to = start, *end = to + size;

	if (!(misalignment(to) | misalignment(from)) && size < MANY) {
		for (unsigned char *stop = to + round_down(size, WORD); to != stop;
		     to += WORD, from += WORD)
			*(word_t *)to = *(const word_t *)from;
	} else if (size >= FEW) {
		return copy_up(start, from, size);
	}
	while (to != end)
		*to++ = *from++;
	return start;
}

REPLACEABLE void *memcpy(void *restrict to, const void *restrict from, size_t size)
{
	return copy(to, from, size);
}

REPLACEABLE void *memmove(void *to, const void *from, size_t size)
{
	if ((uintptr_t)to - (uintptr_t)from >= size)
		return copy(to, from, size);
	if (size >= FEW)
		return copy_down(to, from, size);
	while (size-- > 0)
		((unsigned char *)to)[size] = ((const unsigned char *)from)[size];
	return to;
}

/* How many bytes agree, counting whole words. `left` is aligned. */
ALWAYS_INLINE size_t equal_words(const word_t *left, const unsigned char *right, size_t count)
{
	const word_t *word = left, *end = left + count;

	if (misalignment(right)) {
		struct reader reader = reader_at(right, UP);

		while (word != end && *word == read_word(&reader, UP))
			word++;
	} else {
		for (const word_t *other = (const word_t *)right; word != end && *word == *other;)
			word++, other++;
	}
	return (word - left) * WORD;
}

REPLACEABLE int memcmp(const void *first, const void *second, size_t size)
{
	const unsigned char *left = first, *right = second, *end = left + size;

	if (size >= WORD) {
		for (; misalignment(left); left++, right++)
			if (*left != *right)
				return *left - *right;
		size = equal_words((const word_t *)left, right, (end - left) / WORD);
		left += size;
		right += size;
	}
	for (; left != end; left++, right++)
		if (*left != *right)
			return *left - *right;
	return 0;
}

#endif
