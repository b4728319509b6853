/*
 * One entry of a trace. The numbers are part of the format that docs/tracing.md describes and
 * tools/hartgo/trace reads, so a change to them needs a new TRACE_VERSION.
 */
#pragma once

#include <stdint.h>

#define TRACE_VERSION 1

enum trace_kind {
	TRACE_CREATE,
	TRACE_NAME,
	TRACE_QUEUE,
	TRACE_RUN,
	TRACE_BLOCK,
	TRACE_YIELD,
	TRACE_PREEMPT,
	TRACE_END,
	TRACE_CALL_BEGIN,
	TRACE_CALL_END,
	TRACE_P_ACQUIRE,
	TRACE_P_RELEASE,
	TRACE_M_SPIN,
	TRACE_M_SLEEP,
	TRACE_M_WAKE,
	TRACE_INTERRUPT,
	TRACE_WORLD_STOP,
	TRACE_WORLD_START,
	TRACE_M_HALT,
	TRACE_M_RESUME,
	TRACE_GOMAXPROCS,
	TRACE_KINDS
};

/* tools/hartgo/trace/events.py says what each means. */
enum trace_cause {
	WHY_NONE,
	WHY_NOTED = WHY_NONE, /* by trace_cause() and the like */
	WHY_BOOT,
	WHY_NEW,
	WHY_BY_G,
	WHY_TIMER,
	WHY_DEVICE,
	WHY_IPI,
	WHY_YIELDED,
	WHY_PREEMPTED,
	WHY_CALL_RETURNED,
	WHY_STOLEN,
	WHY_DISPLACED,
	WHY_OVERFLOW,
	WHY_GLOBAL_BATCH,
	WHY_SLICE_ENDED,
	WHY_OUTRANKED,
	WHY_DISMISSED,
	WHY_EVACUATED,
	WHY_BALANCED,
	WHY_RERANKED,
	WHY_GLOBAL_TURN,
	WHY_RESUMED,
	WHY_WOKEN_G,
	WHY_REALTIME_G,
	WHY_FAVOUR_SPENT,
	WHY_WORLD_STOP,
	WHY_TURN_ENDED,
	WHY_NO_WORK,
	WHY_HAND_OFF,
	WHY_RETIRED,
	WHY_CHAN_RECEIVE,
	WHY_CHAN_SEND,
	WHY_NIL_CHAN_RECEIVE,
	WHY_NIL_CHAN_SEND,
	WHY_SELECT,
	WHY_SLEEP,
	WHY_IO_WAIT,
	WHY_MUTEX,
	WHY_WAITGROUP,
	WHY_RWMUTEX_READ,
	WHY_RWMUTEX_WRITE,
	WHY_COND,
	WHY_SEMA,
};

enum trace_queue {
	QUEUE_REALTIME = 1,
	QUEUE_WOKEN,
	QUEUE_PINNED,
	QUEUE_FOLLOWERS,
	QUEUE_INTERRUPTED,
	QUEUE_RUNNEXT,
	QUEUE_RING,
	QUEUE_GLOBAL,
	QUEUE_POLICY,
	QUEUE_KINDS = 16
};

/* In the value of a TRACE_CREATE, above its nice + 20. */
#define TRACE_IS_SYSTEM 64
#define TRACE_IS_REALTIME 128

struct trace_record {
	uint64_t number : 51; /* counts the records of all Ms */
	uint64_t kind : 5;
	uint64_t cause : 8;
	int64_t time;
	uint64_t g, other;
	int64_t value;
	uint32_t place; /* a P, or a queue's kind + QUEUE_KINDS * (its owner + 1) */
};
