/*
 * Where a trace is kept until the machine stops. Each M fills pages of its own. When they have used
 * up the trace's size, its first half stays, and the second half holds the latest records.
 */
#pragma once

#include "sched/trace_record.h"
#include "sched/types.h"

/* An M's part of the trace. */
struct m_trace {
	link_t pages;			/* the oldest first */
	struct trace_page *page;	/* the last of them, while that has room */
	uint64_t finished;		/* records that it has numbered and is done with */
	uint64_t batch_next, batch_end; /* numbers that it has taken ahead */

	/* The interrupt that it is handling. */
	enum trace_cause interrupt;
	unsigned irq;

	struct runq loot; /* see trace_steal_half() */
} CACHE_ALIGNED;

/* Sets each M's `trace`. */
void trace_buffer_start(size_t size);

/* Gives the record its number and its time. */
void trace_buffer_add(struct trace_record *record);

/* Keeps other Ms' records from coming between this M's next `count`. */
void trace_buffer_begin_batch(size_t count);

/* Takes no more records. Returns how many there have been, the lost ones included. */
uint64_t trace_buffer_close(void);

/* Then returns those that were kept, in order, with each one's M. NULL after the last. */
const struct trace_record *trace_buffer_next(int *m_id);
