#include "sched/gate.h"
#include "sched/chan.h"
#include "sched/woken.h"

bool gates_exist;

void gate_init(struct chan *gate)
{
	chan_init(gate, 0, 0);
	gate->last_tail = HARTGO_CHAN_UNBUFFERED;
	gate->is_gate = true;
	word_store(&gates_exist, true);
}

void gate_set(struct chan *gate, bool lets_through)
{
	chan_lock(gate);
	for (waiter_t *w; lets_through && (w = waitq_take(&gate->receivers));)
		wake(w->g);
	chan_unlock(gate, lets_through ? HARTGO_CHAN_CLOSED : HARTGO_CHAN_UNBUFFERED);
}
