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

typedef const struct select_case case_t;

ALWAYS_INLINE waitq_t *partners(struct chan *c, bool sends)
{
	return sends ? &c->receivers : &c->senders;
}

/* A closed channel needs none either, and nor, it seems, does one that another G has locked. */
ALWAYS_INLINE bool needs_no_partner(const struct chan *c, bool sends, uintptr_t tail)
{
	return tail != HARTGO_CHAN_UNBUFFERED &&
	       (sends ? tail <= HARTGO_CHAN_LOCKED || !chan_is_full(c, tail)
		      : !chan_is_empty(c, tail));
}

/* Without the lock, so it is only a hint. */
ALWAYS_INLINE bool looks_ready(struct chan *c, bool sends)
{
	return word_load(&partners(c, sends)->first) ||
	       needs_no_partner(c, sends, word_load(&c->tail));
}

/* `end` if no case from sc on looks ready. */
ALWAYS_INLINE case_t *find_ready(case_t *sc, case_t *end)
{
	for (; sc != end; sc++)
		if (likely(sc->chan) && unlikely(sc->sends ? looks_ready(sc->chan, true)
							   : looks_ready(sc->chan, false)))
			break;
	return sc;
}

/* The value has been moved, unless the channel is closed. */
ALWAYS_INLINE void finish_case(case_t *sc, bool ok)
{
	if (unlikely(!ok && sc->sends))
		refuse_send_on_closed();
	if (sc->ok)
		*sc->ok = ok;
}

static uintptr_t receive_from_closed(case_t *sc)
{
	return chan_recv_leftover(sc->chan, sc->value);
}

ALWAYS_INLINE bool try_case(case_t *sc)
{
	struct chan *c = sc->chan;
	uintptr_t tail = chan_lock(c);

	if (unlikely(tail == HARTGO_CHAN_CLOSED)) {
		finish_case(sc, !sc->sends && rare_call(receive_from_closed, sc));
	} else if (sc->sends ? chan_try_send(c, sc->value, tail)
			     : chan_try_recv(c, sc->value, tail)) {
		finish_case(sc, true);
	} else {
		chan_unlock(c, tail);
		return false;
	}
	return true;
}

/* c is locked. A select cannot be its own partner. False, and w is not queued, if it is ready. */
ALWAYS_INLINE bool join_queue(struct chan *c, bool sends, uintptr_t tail, waiter_t *w)
{
	for (waiter_t *partner = partners(c, sends)->first; unlikely(partner);
	     partner = partner->next)
		if (partner->g != this_g())
			return false;
	if (unlikely(needs_no_partner(c, sends, tail)))
		return false;
	chan_shut_out_partner(c, sends, tail);
	waitq_append(partners(c, !sends), w);
	return true;
}

/* Each case has a waiter. Returns the first case that it finds ready on the way, or `end`. */
ALWAYS_INLINE case_t *join_queues(case_t *sc, case_t *end, waiter_t *w)
{
	for (; sc != end; sc++, w++) {
		struct chan *c = sc->chan;

		if (unlikely(!c))
			continue;
		w->g = this_g();
		w->value = sc->value;
		w->contested = true;
		w->closed = false;

		uintptr_t tail = chan_lock(c);
		bool joined =
			sc->sends ? join_queue(c, true, tail, w) : join_queue(c, false, tail, w);

		chan_unlock(c, tail);
		if (unlikely(!joined))
			break;
	}
	return sc;
}

/* Returns the winner's case, or NULL. */
ALWAYS_INLINE case_t *leave_queues(case_t *sc, case_t *end, waiter_t *w, const waiter_t *winner)
{
	case_t *won = NULL;

	for (; sc != end; sc++, w++) {
		struct chan *c = sc->chan;

		if (w == winner) {
			won = sc;
		} else if (likely(c)) {
			uintptr_t tail = chan_lock(c);

			waitq_remove(partners(c, !sc->sends), w);
			chan_unlock(c, tail);
		}
	}
	return won;
}

/* A device can end a wait at a gate, so that wait is no part of a deadlock. */
static NOINLINE waiter_t *park_among_gates(case_t *sc, case_t *end, int64_t deadline)
{
	bool at_gate = false;

	for (; sc != end; sc++)
		at_gate |= sc->chan && sc->chan->is_gate;
	count_outside_wait(at_gate);

	waiter_t *winner = park_until(deadline);

	count_outside_wait(-at_gate);
	return winner;
}

/*
 * A select past its deadline joins the queues too. Only then has it seen all its cases unready at
 * one moment, and not merely each at a different one.
 */
static NOINLINE int wait_for_case(case_t *cases, size_t count, int64_t deadline)
{
	waiter_t waiters[count + 1], *winner = WITHDRAWN;

	word_store(&this_g()->winner, NULL);
	word_store(&this_g()->awaited, cases);
	this_g()->waiter.case_count = (int)count;
	set_waiting(G_SELECT);

	case_t *end = join_queues(cases, cases + count, waiters);
	bool joined_all = end == cases + count;

	if (likely(joined_all && !deadline_has_passed(deadline)))
		winner = unlikely(word_load(&gates_exist))
				 ? park_among_gates(cases, cases + count, deadline)
				 : park_until(deadline);
	else if (word_cas(&this_g()->winner, NULL, WITHDRAWN))
		word_store(&this_g()->status, G_ACTIVE);
	else /* too late: a partner has won, and is about to ready this G */
		winner = park_until(FOREVER);

	case_t *sc = leave_queues(cases, end, waiters, winner);

	hart_unmask();
	if (!sc)
		return joined_all ? NONE : START_OVER;
	if (unlikely(winner->closed && !sc->sends))
		chan_zero(sc->chan, sc->value);
	finish_case(sc, !winner->closed);
	return (int)(sc - cases);
}

int chan_select(struct select_case *cases, size_t count, int64_t deadline)
{
	if (unlikely(count > MAX_CASES))
		panic("select with %zu cases: the limit is %d", count, MAX_CASES);
	for (case_t *end = cases + count;;) {
		hart_mask();

		case_t *chosen = find_ready(cases, end);

		if (chosen == end) {
			int index = wait_for_case(cases, count, deadline);

			if (likely(index != START_OVER))
				return index;
			continue;
		}
		/* The nth that is ready takes over one time in n, so each is as likely. */
		uint32_t n = 1;

		for (case_t *sc = chosen; (sc = find_ready(sc + 1, end)) != end;)
			if (m_random(this_m(), ++n) == 0)
				chosen = sc;

		bool done = try_case(chosen);

		hart_unmask();
		if (likely(done))
			return (int)(chosen - cases);
	}
}
