#include "sched/netpoll.h"
#include "sched/waitq.h"
#include "sched/woken.h"

bool poll_wait(struct poll_event *event, int64_t deadline)
{
	hart_mask();
	spin_lock(&event->lock);

	bool signalled = event->signalled;

	if (signalled || (deadline != FOREVER && deadline <= time_now())) {
		event->signalled = false;
		spin_unlock(&event->lock);
	} else {
		count_outside_wait(1);
		signalled = waitq_wait(&event->waiters, &event->lock, G_IO_WAIT, deadline);
		count_outside_wait(-1);
	}
	hart_unmask();
	return signalled;
}

void poll_signal_in_interrupt(struct poll_event *event)
{
	spin_lock(&event->lock);

	waiter_t *w = waitq_take(&event->waiters);

	event->signalled = !w;
	spin_unlock(&event->lock);
	if (w) {
		wake(w->g);
		count_up(&this_m()->stats.device_wakes, 1);
	}
}

void poll_signal(struct poll_event *event)
{
	hart_mask();
	poll_signal_in_interrupt(event);
	deliver_woken(this_m());
	hart_unmask();
}
