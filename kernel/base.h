/* Small words that every file uses. */
#pragma once

#include <hartgo.h>

#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define assume_not_null(pointer) ((pointer) ?: (__builtin_unreachable(), NULL))
#define ALWAYS_INLINE HARTGO_INLINE
#define NOINLINE __attribute__((noinline))
#define PRINTF_LIKE(position) __attribute__((format(printf, position, (position) + 1)))
/* On an extern variable: it is in this image, so reach it directly and not through a table. */
#define HIDDEN __attribute__((visibility("hidden")))
/* Keeps what different harts write in different cache lines. */
#define CACHE_LINE 64
#define CACHE_ALIGNED __attribute__((aligned(CACHE_LINE)))

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define container_of(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))
#define BIT(index) (UINT64_C(1) << (index))

#define MIN(a, b)                                                                                  \
	({                                                                                         \
		__auto_type min_a_ = (a);                                                          \
		__auto_type min_b_ = (b);                                                          \
		min_a_ < min_b_ ? min_a_ : min_b_;                                                 \
	})
#define MAX(a, b)                                                                                  \
	({                                                                                         \
		__auto_type max_a_ = (a);                                                          \
		__auto_type max_b_ = (b);                                                          \
		max_a_ > max_b_ ? max_a_ : max_b_;                                                 \
	})

/* `unit` is a power of two. */
static inline uintptr_t round_down(uintptr_t value, uintptr_t unit)
{
	return value & ~(unit - 1);
}

static inline uintptr_t round_up(uintptr_t value, uintptr_t unit)
{
	return round_down(value + unit - 1, unit);
}

/* `bits` is not 0. Where the hart has no instruction for it, this beats the compiler's library. */
static inline int lowest_set_bit(uint64_t bits)
{
	/* Each six bits in a row of this de Bruijn sequence differ, so they tell its shift. */
	static const uint64_t sequence = 0x022fdd63cc95386d;
	static const uint8_t shifts[64] = {
		0,  1,	2,  53, 3,  7,	54, 27, 4,  38, 41, 8,	34, 55, 48, 28,
		62, 5,	39, 46, 44, 42, 22, 9,	24, 35, 59, 56, 49, 18, 29, 11,
		63, 52, 6,  26, 37, 40, 33, 47, 61, 45, 43, 21, 23, 58, 17, 10,
		51, 25, 36, 32, 60, 20, 57, 16, 50, 31, 19, 15, 30, 14, 13, 12,
	};

	return shifts[(bits & -bits) * sequence >> 58];
}

/* `duration` after `time`, or FOREVER if that does not fit. `time` is not negative. */
static inline int64_t time_after(int64_t time, int64_t duration)
{
	int64_t sum = (int64_t)((uint64_t)time + (uint64_t)duration);

	return unlikely(sum < 0 && duration > 0) ? FOREVER : sum;
}

/* A linear congruential generator's better half. Each `stream` of a seed starts far from the
 * others. */
static inline uint32_t random_next(uint64_t *state)
{
	return (*state = *state * 0x5851f42d4c957f2d + 1) >> 32;
}

static inline uint64_t random_seed(uint64_t seed, unsigned stream)
{
	uint64_t mixed = (seed * 1021 + stream + 1) * 0x9e3779b97f4a7c15;

	return mixed ^ mixed >> 29;
}

/* For a counter that one hart writes and others read. */
#define count_up(counter, amount) word_store(counter, *(counter) + (amount))
