/* Spinlocks. They are held only while masked, so a holder is never preempted. */
#pragma once

#include "kernel/hart.h"

typedef struct hartgo_spinlock spinlock_t;

HIDDEN void spin_lock_contended(spinlock_t *lock);

ALWAYS_INLINE bool spin_try_lock(spinlock_t *lock)
{
	/* Any value but 0 will do, and this one is in a register already. */
	return likely(!word_swap_acquire(&lock->held, (uintptr_t)lock));
}

ALWAYS_INLINE void spin_lock(spinlock_t *lock)
{
	if (!spin_try_lock(lock))
		rare_call(spin_lock_contended, lock);
}

ALWAYS_INLINE void spin_unlock(spinlock_t *lock)
{
	word_store_release(&lock->held, 0);
}
