/*
 * Holds every other hart inside an interrupt. Unlike a stop of the world this needs no G and no
 * preemption, so it works on a stuck program. A hart takes interrupts only while it holds no
 * spinlock, so whatever a spinlock guards is whole.
 */
#pragma once

#include "kernel/hart.h"

/*
 * Calls fn while the others are frozen. The caller is masked, and holds no spinlock. A hart that
 * has not answered after `patience` is left as it is.
 */
void with_harts_frozen(void (*fn)(void *), void *arg, int64_t patience);

/* For that fn: where a hart stands, this one included. NULL if it did not answer. */
const struct frame *frozen_at(const struct hart *hart);

/* Serves HART_FREEZE. */
void freeze_this_hart(void);
