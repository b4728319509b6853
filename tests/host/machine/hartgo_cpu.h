/*
 * The host's counterpart of include/hartgo/riscv64/hartgo_cpu.h. Each access has just the order
 * that it has there, so ThreadSanitizer checks the orders that the scheduler really asks for.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define HARTGO_INLINE static inline __attribute__((always_inline))

/* Calls, because a compiler would keep a thread-local's address while the G moves to another. */
void *host_hart(void);
void *host_context(void);
#define hart_pointer host_hart()
#define hart_thread_pointer host_context()

uint64_t hart_ticks(void);
void hart_mask(void);
void hart_unmask(void); /* the only place where an interrupt reaches a G */
#define hart_call_saving_nothing(function) function()

/* Now and then holds this hart up, so that the others get into windows of a few instructions. */
void host_stumble(void);

#define word_load(word) (host_stumble(), __atomic_load_n(word, __ATOMIC_RELAXED))
#define word_load_acquire(word) (host_stumble(), __atomic_load_n(word, __ATOMIC_ACQUIRE))
#define word_load_before_stores(word) word_load(word)
#define word_store(word, value) __atomic_store_n(word, value, __ATOMIC_RELAXED)
#define word_fence() __atomic_thread_fence(__ATOMIC_SEQ_CST)

#define word_store_release(word, value)                                                            \
	(__atomic_store_n(word, value, __ATOMIC_RELEASE), host_stumble())

/* The scheduler relies on these as full fences, which C's are not on arm64. */
#define HOST_FENCED(operation)                                                                     \
	({                                                                                         \
		__auto_type result_ = (host_stumble(), operation);                                 \
		word_fence();                                                                      \
		result_;                                                                           \
	})

#define word_swap(word, value) HOST_FENCED(__atomic_exchange_n(word, value, __ATOMIC_SEQ_CST))
#define word_add(word, value) HOST_FENCED(__atomic_fetch_add(word, value, __ATOMIC_SEQ_CST))
#define word_and(word, value) HOST_FENCED(__atomic_fetch_and(word, value, __ATOMIC_SEQ_CST))
#define word_or(word, value) HOST_FENCED(__atomic_fetch_or(word, value, __ATOMIC_SEQ_CST))
#define word_swap_acquire(word, value)                                                             \
	(host_stumble(), __atomic_exchange_n(word, value, __ATOMIC_ACQUIRE))

#define word_take(word) word_swap_acquire(word, 0)
#define word_take_unopposed(word) word_take(word)

#define HOST_CAS(word, expected, value, order, order_on_failure)                                   \
	({                                                                                         \
		__typeof__(*(word)) expected_ = (__typeof__(*(word)))(expected);                   \
		host_stumble();                                                                    \
		__atomic_compare_exchange_n(word, &expected_, (__typeof__(*(word)))(value), false, \
					    order, order_on_failure);                              \
	})

#define word_cas(word, expected, value)                                                            \
	HOST_FENCED(HOST_CAS(word, expected, value, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
#define word_cas_acquire(word, expected, value)                                                    \
	HOST_CAS(word, expected, value, __ATOMIC_ACQUIRE, __ATOMIC_ACQUIRE)
#define word_cas_release(word, expected, value)                                                    \
	HOST_CAS(word, expected, value, __ATOMIC_RELEASE, __ATOMIC_RELAXED)
