/*
 * Tickers. A timer starts a short G for each tick, which sends it and starts the timer again.
 * Its functions are called unmasked.
 *
 * A stop can come too late to prevent that G. So the G checks that a tick is still due, and it
 * counts as a user of the ticker, which the last user frees.
 */
#include "kernel/heap.h"
#include "sched/types.h"

struct time_ticker {
	struct chan *ticks;
	struct mutex mutex; /* for the rest */
	struct timer timer;
	int64_t period;
	int64_t due; /* FOREVER while stopped */
	int users;   /* the owner, and each start of the timer until it is stopped or has run */
};

/* t->mutex is held for these three. */

static void schedule(struct time_ticker *t, int64_t due)
{
	t->users -= timer_stop(&t->timer);
	t->due = due;
	if (due != FOREVER) {
		t->users++;
		timer_start(&t->timer, due);
	}
}

static void start_afresh(struct time_ticker *t, int64_t due)
{
	struct select_case stale_tick = case_recv(t->ticks, NULL, NULL);

	chan_select(&stale_tick, 1, NO_WAIT);
	schedule(t, due);
}

static void leave_and_unlock(struct time_ticker *t)
{
	bool is_last = --t->users == 0;

	mutex_unlock(&t->mutex);
	if (is_last)
		heap_free(t);
}

static void tick(void *arg)
{
	struct time_ticker *t = arg;

	mutex_lock(&t->mutex);

	int64_t now = time_now(), due = t->due;

	if (due <= now) {
		if (!chan_length(t->ticks)) /* there is no other sender, so this cannot wait */
			chan_send(t->ticks, &due);
		/* Whole periods from the last one, however late this is. */
		schedule(t, time_after(now, t->period - (now - due) % t->period));
	}
	leave_and_unlock(t);
}

struct time_ticker *time_ticker_make(int64_t period)
{
	struct time_ticker *t = heap_alloc(sizeof(*t), NEED_ORDINARY);
	struct chan *ticks = t ? chan_make(sizeof(int64_t), 1) : NULL;

	if (!ticks) {
		heap_free(t);
		return NULL;
	}
	*t = (struct time_ticker){.ticks = ticks, .due = FOREVER, .users = 1};
	timer_init(&t->timer, tick, t);
	time_ticker_reset(t, period);
	return t;
}

struct chan *time_ticker_chan(const struct time_ticker *t)
{
	return t->ticks;
}

void time_ticker_reset(struct time_ticker *t, int64_t period)
{
	if (period <= 0)
		panic("non-positive period for a ticker");
	mutex_lock(&t->mutex);
	t->period = period;
	start_afresh(t, time_after(time_now(), period));
	mutex_unlock(&t->mutex);
}

void time_ticker_stop(struct time_ticker *t)
{
	mutex_lock(&t->mutex);
	start_afresh(t, FOREVER);
	mutex_unlock(&t->mutex);
}

void time_ticker_free(struct time_ticker *t)
{
	if (!t)
		return;
	mutex_lock(&t->mutex);
	schedule(t, FOREVER);
	chan_free(t->ticks);
	leave_and_unlock(t);
}
