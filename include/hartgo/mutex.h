/* A mutex that no other G wants. The rest is sched/mutex.c. Part of <hartgo.h>. */
#pragma once

void hartgo_mutex_lock(struct mutex *m);
void hartgo_mutex_unlock(struct mutex *m);

HARTGO_INLINE bool hartgo_mutex_try_lock(struct mutex *m)
{
	return word_cas_acquire(&m->owner, 0, hart_thread_pointer);
}

/* False if there may be waiters, or if the caller is not the G that locked it. */
HARTGO_INLINE bool hartgo_mutex_try_unlock(struct mutex *m)
{
	return word_cas_release(&m->owner, hart_thread_pointer, 0);
}

HARTGO_INLINE void mutex_lock(struct mutex *m)
{
	if (!hartgo_mutex_try_lock(m))
		hartgo_mutex_lock(m);
}

HARTGO_INLINE void mutex_unlock(struct mutex *m)
{
	if (!hartgo_mutex_try_unlock(m))
		hartgo_mutex_unlock(m);
}
