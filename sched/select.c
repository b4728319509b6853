/*
 * Select. Go locks all the channels at once, which means sorting them. Here it holds one at a time:
 * first it looks for a case that is ready, and if there is none it joins each queue in turn. A case
 * that becomes ready behind it finds its waiter; one that it finds ready on the way starts it over.
 */
#include "sched/chan.h"
#include "sched/gate.h"

#define MAX_CASES 65536
#define NONE (-1)
#define START_OVER (-2)
/* What g->winner holds when the G has ended its own wait. */
#define WITHDRAWN ((waiter_t *)2)

ALWAYS_INLINE waitq_t *own_queue(const struct select_case *sc)
{
	return sc->sends ? &sc->chan->senders : &sc->chan->receivers;
}

ALWAYS_INLINE waitq_t *partner_queue(const struct select_case *sc)
{
	return sc->sends ? &sc->chan->receivers : &sc->chan->senders;
}

ALWAYS_INLINE bool needs_no_partner(const struct select_case *sc, size_t length)
{
	return length != (sc->sends ? sc->chan->capacity : 0) || word_load(&sc->chan->closed);
}

/* Without the lock, so it is only a hint. A locked channel looks ready. */
ALWAYS_INLINE bool looks_ready(const struct select_case *sc)
{
	return sc->chan && (word_load(&partner_queue(sc)->first) ||
			    needs_no_partner(sc, word_load(&sc->chan->length)));
}

/* The channel is locked. A select cannot be its own partner. */
ALWAYS_INLINE bool is_ready(const struct select_case *sc, size_t length)
{
	for (waiter_t *w = partner_queue(sc)->first; w; w = w->next)
		if (w->g != this_g())
			return true;
	return needs_no_partner(sc, length);
}

/* The value has been moved, unless the channel is closed. */
ALWAYS_INLINE void finish_case(const struct select_case *sc, bool ok)
{
	if (unlikely(!ok)) {
		if (sc->sends)
			refuse_send_on_closed();
		chan_zero(sc->chan, sc->value);
	}
	if (sc->ok)
		*sc->ok = ok;
}

static NOINLINE bool try_case(const struct select_case *sc)
{
	struct chan *c = sc->chan;
	size_t length = chan_lock(c);

	if (sc->sends ? !c->closed && chan_try_send(c, sc->value, length)
		      : chan_try_recv(c, sc->value, length, c->closed)) {
		finish_case(sc, true);
		return true;
	}

	bool closed = c->closed;

	chan_unlock(c, length);
	if (closed)
		finish_case(sc, false);
	return closed;
}

/* One of the cases that look ready, each as likely as the others. */
ALWAYS_INLINE int choose_ready_case(const struct select_case *cases, int count)
{
	int chosen = NONE;
	uint32_t ready_count = 0;

	for (int i = 0; i < count; i++)
		if (looks_ready(&cases[i]) &&
		    (++ready_count == 1 || m_random(this_m(), ready_count) == 0))
			chosen = i;
	return chosen;
}

/* Returns how many cases it got through before it met one that is ready. */
ALWAYS_INLINE int join_queues(const struct select_case *cases, waiter_t *waiters, int count)
{
	for (int i = 0; i < count; i++) {
		const struct select_case *sc = &cases[i];

		if (!sc->chan)
			continue;

		size_t length = chan_lock(sc->chan);

		if (unlikely(is_ready(sc, length))) {
			chan_unlock(sc->chan, length);
			return i;
		}
		waiters[i].g = this_g();
		waiters[i].value = sc->value;
		waiters[i].contested = waiters[i].ok = true;
		waitq_append(own_queue(sc), &waiters[i]);
		chan_unlock(sc->chan, length);
	}
	return count;
}

ALWAYS_INLINE void leave_queues(const struct select_case *cases, waiter_t *waiters, int count,
				const waiter_t *winner)
{
	for (int i = 0; i < count; i++) {
		const struct select_case *sc = &cases[i];

		if (!sc->chan || &waiters[i] == winner)
			continue;

		size_t length = chan_lock(sc->chan);

		waitq_remove(own_queue(sc), &waiters[i]);
		chan_unlock(sc->chan, length);
	}
}

/* A device can end a wait at a gate, so that wait is no part of a deadlock. */
static NOINLINE waiter_t *park_among_gates(const struct select_case *cases, int count,
					   int64_t deadline)
{
	bool at_gate = false;

	for (int i = 0; i < count; i++)
		at_gate |= cases[i].chan && cases[i].chan->is_gate;
	count_outside_wait(at_gate);

	waiter_t *winner = park_until(deadline);

	count_outside_wait(-at_gate);
	return winner;
}

/*
 * A select past its deadline joins the queues too. Only then has it seen all its cases unready at
 * one moment, and not merely each at a different one.
 */
static NOINLINE int wait_for_case(const struct select_case *cases, int count, int64_t deadline)
{
	struct g *g = this_g();
	waiter_t waiters[count + 1], *winner = WITHDRAWN;

	word_store(&g->winner, NULL);
	word_store(&g->awaited, cases);
	g->waiter.case_count = count;
	set_waiting(G_SELECT);

	int joined = join_queues(cases, waiters, count);

	if (joined == count && (deadline == FOREVER || deadline > clock_now()))
		winner = unlikely(word_load(&gates_exist))
				 ? park_among_gates(cases, count, deadline)
				 : park_until(deadline);
	else if (word_cas(&g->winner, NULL, WITHDRAWN))
		word_store(&g->status, G_ACTIVE);
	else /* too late: a partner has won, and is about to ready this G */
		winner = park_until(FOREVER);
	leave_queues(cases, waiters, joined, winner);

	if (winner == WITHDRAWN || winner == TIMED_OUT)
		return joined < count ? START_OVER : NONE;
	finish_case(&cases[winner - waiters], winner->ok);
	return (int)(winner - waiters);
}

int chan_select(struct select_case *cases, size_t count, int64_t deadline)
{
	int index;

	if (unlikely(count > MAX_CASES))
		panic("select with %zu cases: the limit is %d", count, MAX_CASES);
	do {
		hart_mask();
		index = choose_ready_case(cases, (int)count);
		if (index == NONE)
			index = wait_for_case(cases, (int)count, deadline);
		else if (unlikely(!try_case(&cases[index])))
			index = START_OVER;
		hart_unmask();
	} while (unlikely(index == START_OVER));
	return index;
}
