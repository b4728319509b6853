/*
 * What a G waits for. To keep waits cheap, a G only notes the queue that it joins, or its select's
 * cases, in g->awaited. Its status says what kind of object that queue is a part of.
 */
#pragma once

#include "sched/types.h"

/* These two read only the descriptor, so other harts may run. */
const void *awaited_object(const struct g *g, enum g_status status); /* or NULL */
int64_t wait_deadline(const struct g *g);			     /* or FOREVER */

/* A line for each thing that g waits for. The other harts are frozen or halted. */
void write_awaited(struct text *to, const struct g *g);
