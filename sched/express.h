/* How an interrupt ends. */
#pragma once

#include "sched/types.h"

/* `was_asked`: another hart, or this one, has sent a request. It may switch to another G. */
void finish_interrupt(bool was_asked);

/* For g0: sleeps until an interrupt. Returns a G that it has woken, which m may run, or NULL. */
struct g *rest(struct m *m);
