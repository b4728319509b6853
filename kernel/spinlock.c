#include "kernel/spinlock.h"

void spin_lock_contended(spinlock_t *lock)
{
	unsigned rounds = 0;

	count_up(&this_hart()->lock_waits, 1);
	/* Read before trying: a write would take the cache line from the holder each time. */
	while (word_load(&lock->held) || !spin_try_lock(lock))
		hart_pause(&rounds);
}
