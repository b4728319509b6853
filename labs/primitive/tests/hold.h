/* Races between two harts. Masking keeps interrupts out, but not another hart. */
#pragma once

#include "labs/harness/harness.h"
#include "sched/park.h"

void probed_spin_lock(spinlock_t *lock, const char *place);
void probed_spin_unlock(spinlock_t *lock, const char *place);
void probed_hart_unmask(const char *place);
void probed_set_waiting(enum g_status reason, const char *place);
void probed_park(const char *place);
void probed_ready(struct g *g, const char *place);

/*
 * Runs the race once for each probe that `work` passes, up to where it returns or first parks. Its
 * hart is held there while `intrude` runs on the other. `check` may find `work` still waiting.
 */
void race_at_each_probe(struct race race);
