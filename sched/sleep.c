/* Sleeping: a wait that only its deadline ends. */
#include "sched/waitq.h"

/* As park_until(), but nothing else can win, so there is no timer left to cancel. */
ALWAYS_INLINE void sleep_until(int64_t deadline)
{
	hart_mask();
	set_waiting(G_SLEEP);
	word_store(&this_g()->winner, NULL);
	timer_wake_at(this_g(), deadline);
	park();
	hart_unmask();
}

void g_sleep(int64_t duration)
{
	if (duration > 0)
		sleep_until(time_after(time_now(), duration));
}

void g_sleep_until(int64_t deadline)
{
	if (deadline > time_now())
		sleep_until(deadline);
}
