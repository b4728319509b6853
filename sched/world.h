/* Stopping the world. Each other M switches to g0, keeps its P and its G, and waits at a gate. */
#pragma once

#include "sched/types.h"

/* The G that has stopped the world or is stopping it; else NULL. */
ALWAYS_INLINE struct g *world_stopper(void)
{
	return word_load(&sched.world_stopper);
}

ALWAYS_INLINE bool has_stopped_world(const struct g *g)
{
	return world_stopper() == g;
}

/* For the stopper: when it began to halt the others, after any wait for an earlier stop. */
int64_t world_stop_time(void);

/* Either the stopper sees this M past the gate and waits for it, or this M sees the stopper. */
static inline bool world_try_gate(struct m *m)
{
	word_swap(&m->is_past_gate, true);
	return !word_load_acquire(&sched.world_stopper); /* and what the last one wrote */
}

void world_wait_at_gate(struct m *m);

/* g0 passes the gate before it switches to a G, and comes back through it afterwards. */
static inline void world_pass_gate(struct m *m)
{
	if (unlikely(!world_try_gate(m)))
		world_wait_at_gate(m);
}

static inline void world_return_through_gate(struct m *m)
{
	word_store_release(&m->is_past_gate, false);
}

/* From an interrupt that may not preempt the running G: panics once that has taken too long. */
void world_check_patience(struct m *m);

/*
 * What the stopper must hold so that it can print: a G that is halted with it could not let go. It
 * is taken before the stop and released after the start, unmasked. lib/ sets it.
 */
extern HIDDEN void (*world_hold_output)(bool hold);
