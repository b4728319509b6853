/* Pairing Ps with Ms, and waking them when there is work. sched/idle.c has the reasoning. */
#pragma once

#include "sched/types.h"

#define SPINNER_WEIGHT (2 * MAX_PS)

static inline int spinning_count(void)
{
	return (int)((MAX_PS - word_load(&sched.wake_balance)) / SPINNER_WEIGHT);
}

static inline int idle_p_count(void)
{
	return (int)(word_load(&sched.wake_balance) & (SPINNER_WEIGHT - 1));
}

HIDDEN void wake_idle_p(void);

/* Call it after queueing a G, with a full fence in between. */
ALWAYS_INLINE void wake_p_if_needed(void)
{
	if (unlikely(word_load(&sched.wake_balance) > 0))
		rare_call(wake_idle_p, 0);
}

/* The same, with the fence. */
ALWAYS_INLINE void announce_work(void)
{
	word_fence();
	wake_p_if_needed();
}

/* The second look, after a change to wake_balance. That change is the fence. */
void wake_p_if_work_is_queued(void);

/* Whether a G waits in one of p's queues, and whether one waits anywhere. */
bool p_has_work(const struct p *p);
bool work_is_queued(void);

/* False if enough Ps are spinning already. */
bool start_spinning(struct p *p);
void stop_spinning(struct p *p);

/* Starts an idle P on an idle M, and empties `gs` into it. False if there is no such pair. */
bool start_idle_p_with(struct g_list *gs);
/* For an idle M: takes the P that another has woken it with, if any. */
bool m_accept_offer(struct m *m);

/* For an idle M: takes an idle P. False if there is none, or if it has been offered one. */
bool leave_idleness(struct m *m);

/* The steps for sched/turns.c. sched.lock is held. */

static inline bool m_is_idle(const struct m *m)
{
	return word_load(&sched.idle_ms) & BIT(m->hart.id);
}

/* This M if it is idle, or else another. NULL if all are busy. */
struct m *choose_idle_m(void);
/* NULL if there is none. */
struct p *take_idle_p(const struct m *m);
void make_p_idle(struct p *p);
/* m is idle, or is this M without a P. */
void offer_p(struct p *p, struct m *m);
/* Releases sched.lock, and wakes the Ms that have been offered a P under it. */
void unlock_and_wake(void);
