/* A futex. As it stands, a waiter keeps looking at the word, and nobody is ever woken. */
#include "labs/primitive/futex.h"
#include "sched/park.h"

/* TODO: a queue of the waiting Gs, and a spinlock_t that guards it */

int futex_wait(atomic_int *word, int expected)
{
	if (*word != expected)
		return -EAGAIN;
	/* TODO: join the queue and park, in place of this loop */
	while (*word == expected)
		g_sleep(MILLISECOND);
	return 0;
}

int futex_wake(atomic_int *word, int most)
{
	(void)word;
	(void)most;
	return 0; /* TODO: take Gs off the queue, and ready them */
}
