/* A copy of each inline path that has an ordered access. test_ordering.py disassembles it. */
#include <hartgo.h>

void use_channel(struct chan *c)
{
	long value = 0;

	chan_send(c, &value);
	chan_recv(c, &value);
}

void use_locks(struct mutex *m, struct rwmutex *rw, struct sync_sema *s)
{
	mutex_lock(m);
	mutex_unlock(m);
	rwmutex_lock(rw);
	rwmutex_unlock(rw);
	rwmutex_read_lock(rw);
	rwmutex_read_unlock(rw);
	sync_sema_acquire(s);
	sync_sema_release(s, 1);
}

void use_timer_and_once(struct timer *t, struct sync_once *o, void (*fn)(void *))
{
	timer_start(t, FOREVER);
	timer_stop(t);
	sync_once_do(o, fn, NULL);
}
