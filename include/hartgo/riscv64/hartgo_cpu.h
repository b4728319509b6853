/*
 * What C cannot say on RISC-V: masking interrupts, and every ordered memory access.
 * Programs include <hartgo.h>; this is here for its inline fast paths.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#ifndef __hartgo__
#error "hartgo has its own calling convention: build this file with hartgo's make"
#endif

#define HARTGO_INLINE static inline __attribute__((always_inline))

/* gp stays with the hart and tp with the G. Reading through gp is safe only while masked. */
register void *hart_pointer __asm__("gp");
register void *hart_thread_pointer __asm__("tp");

/*
 * Holds off interrupts, and with them preemption. Does not nest.
 *
 * It only sets a flag in the hart, which is far cheaper than writing sstatus. An interrupt that
 * finds the flag set turns interrupts off for real, notes that it did, and returns.
 */
HARTGO_INLINE void hart_mask(void)
{
	__asm__ volatile("sd gp, 0(gp)" : "+r"(hart_pointer) : : "memory");
}

/* Clears the flag. If an interrupt was turned away meanwhile, it arrives now. */
HARTGO_INLINE void hart_unmask(void)
{
	uintptr_t turned_away;

	__asm__ volatile("sd zero, 0(gp)\n"
			 "ld %1, 8(gp)\n"
			 "beqz %1, 1f\n"
			 "sd zero, 8(gp)\n"
			 "csrsi sstatus, 2\n"
			 "1:"
			 : "+r"(hart_pointer), "=r"(turned_away)
			 :
			 : "memory");
}

HARTGO_INLINE uint64_t hart_ticks(void)
{
	uint64_t ticks;

	__asm__ volatile("rdtime %0" : "=r"(ticks) : : "memory");
	return ticks;
}

/* Every register that a call may change, and s1 to s11. */
#define HARTGO_CLOBBERS_BESIDE_A0_A1                                                               \
	"ra", "t0", "t1", "t2", "t3", "t4", "t5", "t6", "a2", "a3", "a4", "a5", "a6", "a7", "s1",  \
		"s2", "s3", "s4", "s5", "s6", "s7", "s8", "s9", "s10", "s11", "f0", "f1", "f2",    \
		"f3", "f4", "f5", "f6", "f7", "f8", "f9", "f10", "f11", "f12", "f13", "f14",       \
		"f15", "f16", "f17", "f18", "f19", "f20", "f21", "f22", "f23", "f24", "f25",       \
		"f26", "f27", "f28", "f29", "f30", "f31", "memory"

/* Calls a function that keeps only sp and s0, so that the compiler saves just what is live. */
#define hart_call_saving_nothing(function)                                                         \
	__asm__ volatile("call " #function                                                         \
			 : "+r"(hart_pointer)                                                      \
			 :                                                                         \
			 : "a0", "a1", HARTGO_CLOBBERS_BESIDE_A0_A1)

/*
 * Atomic accesses. All but the plain loads and stores take 64-bit words. One with no order in its
 * name is sequentially consistent if it reads and writes, and relaxed otherwise. They are written
 * out because GCC 12 drops the release order of a compare-and-swap, and adds fences to the rest.
 */
#define word_load(word) (*(volatile __typeof__(*(word)) *)(word))
#define word_store(word, value) ((void)(*(volatile __typeof__(*(word)) *)(word) = (value)))
#define word_fence() __asm__ volatile("fence rw, rw" : : : "memory")

#define word_load_acquire(word)                                                                    \
	__extension__({                                                                            \
		__typeof__(*(word)) loaded_ = word_load(word);                                     \
		__asm__ volatile("fence r, rw" : : : "memory");                                    \
		loaded_;                                                                           \
	})

/* An acquire for the stores that a test of its result guards. Harts never store on a guess. */
#define word_load_before_stores(word) word_load(word)

#define HARTGO_AMO(instruction, word, value)                                                       \
	__extension__({                                                                            \
		__typeof__(*(word)) old_, operand_ = (value);                                      \
		_Static_assert(sizeof(__typeof__(old_)) == 8, "not a 64-bit word");                \
		__asm__ volatile(instruction " %0, %z2, %1"                                        \
				 : "=r"(old_), "+A"(*(word))                                       \
				 : "rJ"(operand_)                                                  \
				 : "memory");                                                      \
		old_;                                                                              \
	})

/* These return the old value. */
#define word_swap(word, value) HARTGO_AMO("amoswap.d.aqrl", word, value)
#define word_swap_acquire(word, value) HARTGO_AMO("amoswap.d.aq", word, value)
#define word_take(word) word_swap_acquire(word, 0)
#define word_take_unopposed(word) word_take(word)
#define word_add(word, value) HARTGO_AMO("amoadd.d.aqrl", word, value)
#define word_and(word, value) HARTGO_AMO("amoand.d.aqrl", word, value)
#define word_or(word, value) HARTGO_AMO("amoor.d.aqrl", word, value)
#define word_store_release(word, value) ((void)HARTGO_AMO("amoswap.d.rl", word, value))

#define HARTGO_CAS(load, store, word, expected, value)                                             \
	__extension__({                                                                            \
		__label__ differs_;                                                                \
		uintptr_t scratch_;                                                                \
		bool swapped_ = false;                                                             \
		_Static_assert(sizeof(__typeof__(*(word))) == 8, "not a 64-bit word");             \
		__asm__ volatile goto("1: " load " %0, (%1)\n"                                     \
				      "bne %0, %z2, %l[differs_]\n" store " %0, %z3, (%1)\n"       \
				      "bnez %0, 1b"                                                \
				      : "=&r"(scratch_)                                            \
				      : "r"(word), "rJ"((uintptr_t)(expected)),                    \
					"rJ"((uintptr_t)(value))                                   \
				      : "memory"                                                   \
				      : differs_);                                                 \
		swapped_ = true;                                                                   \
differs_:                                                                                          \
		__builtin_expect(swapped_, true);                                                  \
	})

/* Compare-and-swap: true if *word held `expected` and now holds `value`. */
#define word_cas(word, expected, value) HARTGO_CAS("lr.d.aqrl", "sc.d.aqrl", word, expected, value)
#define word_cas_acquire(word, expected, value) HARTGO_CAS("lr.d.aq", "sc.d", word, expected, value)
#define word_cas_release(word, expected, value) HARTGO_CAS("lr.d", "sc.d.rl", word, expected, value)
