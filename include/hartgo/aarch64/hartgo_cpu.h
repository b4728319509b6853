/*
 * What C cannot say on AArch64: masking interrupts, and every ordered memory access.
 * Programs include <hartgo.h>; this is here for its inline fast paths.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#ifndef __hartgo__
#error "hartgo has its own calling convention: build this file with hartgo's make"
#endif

#define HARTGO_INLINE static inline __attribute__((always_inline))

/* x18 stays with the hart and TPIDR_EL0 with the G. Reading through x18 is safe only while masked.
 */
register void *hart_pointer __asm__("x18");
#define hart_thread_pointer __builtin_thread_pointer()

/*
 * Holds off interrupts, and with them preemption. Does not nest.
 *
 * It only sets a flag in the hart, which is cheaper than writing DAIF. An interrupt that finds the
 * flag set turns interrupts off for real, notes that it did, and returns.
 */
HARTGO_INLINE void hart_mask(void)
{
	__asm__ volatile("str x18, [x18]" : "+r"(hart_pointer) : : "memory");
}

/* Clears the flag. If an interrupt was turned away meanwhile, it arrives now. */
HARTGO_INLINE void hart_unmask(void)
{
	uintptr_t turned_away;

	__asm__ volatile("str xzr, [x18]\n"
			 "ldr %1, [x18, 8]\n"
			 "cbz %1, 1f\n"
			 "str xzr, [x18, 8]\n"
			 "msr daifclr, 6\n" /* interrupts, and errors from the bus */
			 "1:"
			 : "+r"(hart_pointer), "=r"(turned_away)
			 :
			 : "memory");
}

HARTGO_INLINE uint64_t hart_ticks(void)
{
	uint64_t ticks;

	/* Without the fence, the counter may be read early and time seem to go back. */
	__asm__ volatile("isb; mrs %0, cntvct_el0" : "=r"(ticks) : : "memory");
	return ticks;
}

#define HARTGO_VECTOR_REGISTERS                                                                    \
	"v0", "v1", "v2", "v3", "v4", "v5", "v6", "v7", "v8", "v9", "v10", "v11", "v12", "v13",    \
		"v14", "v15", "v16", "v17", "v18", "v19", "v20", "v21", "v22", "v23", "v24",       \
		"v25", "v26", "v27", "v28", "v29", "v30", "v31"

/* Every register that a call may change, and x19 to x28. */
#define HARTGO_CLOBBERS_BESIDE_X0_X1                                                               \
	"x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12", "x13", "x14", "x15",  \
		"x16", "x17", "x19", "x20", "x21", "x22", "x23", "x24", "x25", "x26", "x27",       \
		"x28", "x30", HARTGO_VECTOR_REGISTERS, "cc", "memory"

/* Calls a function that keeps only sp and x29, so that the compiler saves just what is live. */
#define hart_call_saving_nothing(function)                                                         \
	__asm__ volatile("bl " #function                                                           \
			 : "+r"(hart_pointer)                                                      \
			 :                                                                         \
			 : "x0", "x1", HARTGO_CLOBBERS_BESIDE_X0_X1)

/*
 * Atomic accesses. All but the loads and the plain store take 64-bit words. One with no order in
 * its name is a full fence if it reads and writes, and relaxed otherwise. They are written out
 * because the compiler's strongest order lets a later plain load pass the store. They use exclusive
 * pairs, as the Cortex-A53 and A72 have nothing newer.
 */
#define word_load(word) (*(volatile __typeof__(*(word)) *)(word))
#define word_store(word, value) ((void)(*(volatile __typeof__(*(word)) *)(word) = (value)))
#define word_fence() __asm__ volatile("dmb ish" : : : "memory")
#define word_load_acquire(word)                                                                    \
	__extension__({                                                                            \
		__typeof__(*(word)) loaded_ = __atomic_load_n(word, __ATOMIC_ACQUIRE);             \
		loaded_;                                                                           \
	})

/* An acquire for the stores that a test of its result guards. Harts never store on a guess. */
#define word_load_before_stores(word) word_load(word)

#define word_store_release(word, value)                                                            \
	__extension__({                                                                            \
		__typeof__(*(word)) stored_ = (value);                                             \
		_Static_assert(sizeof(__typeof__(stored_)) == 8, "not a 64-bit word");             \
		__asm__ volatile("stlr %x1, %0" : "=Q"(*(word)) : "rZ"(stored_) : "memory");       \
	})

#define HARTGO_SWAP(load, store, fence, word, value)                                               \
	__extension__({                                                                            \
		__typeof__(*(word)) old_, operand_ = (value);                                      \
		uint32_t lost_;                                                                    \
		_Static_assert(sizeof(__typeof__(old_)) == 8, "not a 64-bit word");                \
		__asm__ volatile("1: " load " %0, %2\n" store " %w1, %x3, %2\n"                    \
				 "cbnz %w1, 1b\n" fence                                            \
				 : "=&r"(old_), "=&r"(lost_), "+Q"(*(word))                        \
				 : "rZ"(operand_)                                                  \
				 : "memory");                                                      \
		old_;                                                                              \
	})

/* NOLINTBEGIN(bugprone-macro-parentheses): `operand` is a constraint */
#define HARTGO_UPDATE(instruction, operand, word, value)                                           \
	__extension__({                                                                            \
		__typeof__(*(word)) old_, new_, operand_ = (value);                                \
		uint32_t lost_;                                                                    \
		_Static_assert(sizeof(__typeof__(old_)) == 8, "not a 64-bit word");                \
		__asm__ volatile("1: ldxr %0, %3\n" instruction " %1, %0, %4\n"                    \
				 "stlxr %w2, %1, %3\n"                                             \
				 "cbnz %w2, 1b\n"                                                  \
				 "dmb ish"                                                         \
				 : "=&r"(old_), "=&r"(new_), "=&r"(lost_), "+Q"(*(word))           \
				 : operand(operand_)                                               \
				 : "memory");                                                      \
		old_;                                                                              \
	})
/* NOLINTEND(bugprone-macro-parentheses) */

/* These return the old value. */
#define word_swap(word, value) HARTGO_SWAP("ldxr", "stlxr", "dmb ish", word, value)
#define word_swap_acquire(word, value) HARTGO_SWAP("ldaxr", "stxr", "", word, value)
#define word_add(word, value) HARTGO_UPDATE("add", "r", word, value)
#define word_and(word, value) HARTGO_UPDATE("and", "rL", word, value)
#define word_or(word, value) HARTGO_UPDATE("orr", "rL", word, value)

/* As word_swap_acquire(word, 0). */
#define word_take(word)                                                                            \
	__extension__({                                                                            \
		__label__ is_zero_;                                                                \
		__typeof__(*(word)) taken_, result_ = 0;                                           \
		uint32_t lost_;                                                                    \
		__asm__ volatile goto("1: ldaxr %0, [%2]\n"                                        \
				      "cbz %0, %l[is_zero_]\n"                                     \
				      "stxr %w1, xzr, [%2]\n"                                      \
				      "cbnz %w1, 1b"                                               \
				      : "=&r"(taken_), "=&r"(lost_)                                \
				      : "r"(word)                                                  \
				      : "memory"                                                   \
				      : is_zero_);                                                 \
		result_ = taken_ ?: (__builtin_unreachable(), taken_);                             \
is_zero_:                                                                                          \
		result_;                                                                           \
	})

/* The same, where no other hart can write the word unless it is 0. */
#define word_take_unopposed(word)                                                                  \
	__extension__({                                                                            \
		__typeof__(*(word)) own_ = word_load_acquire(word);                                \
		if (own_)                                                                          \
			word_store(word, 0);                                                       \
		own_;                                                                              \
	})

#define HARTGO_CAS(load, store, fence, word, expected, value)                                      \
	__extension__({                                                                            \
		__label__ differs_;                                                                \
		uintptr_t scratch_;                                                                \
		bool swapped_ = false;                                                             \
		_Static_assert(sizeof(__typeof__(*(word))) == 8, "not a 64-bit word");             \
		__asm__ volatile goto("1: " load " %0, [%1]\n"                                     \
				      ".ifnc %x2, xzr; eor %0, %0, %x2; .endif\n"                  \
				      "cbnz %0, %l[differs_]\n" store " %w0, %x3, [%1]\n"          \
				      "cbnz %w0, 1b\n" fence                                       \
				      : "=&r"(scratch_)                                            \
				      : "r"(word), "rZ"((uintptr_t)(expected)),                    \
					"rZ"((uintptr_t)(value))                                   \
				      : "memory"                                                   \
				      : differs_);                                                 \
		swapped_ = true;                                                                   \
differs_:                                                                                          \
		__builtin_expect(swapped_, true);                                                  \
	})

/* Compare-and-swap: true if *word held `expected` and now holds `value`. */
#define word_cas(word, expected, value)                                                            \
	HARTGO_CAS("ldaxr", "stlxr", "dmb ish", word, expected, value)
#define word_cas_acquire(word, expected, value)                                                    \
	HARTGO_CAS("ldaxr", "stxr", "", word, expected, value)
#define word_cas_release(word, expected, value)                                                    \
	HARTGO_CAS("ldxr", "stlxr", "", word, expected, value)
