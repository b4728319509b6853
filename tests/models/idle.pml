/*
 * Ms going to sleep (sched/idle.c, sched/m.c). A busy M queues two Gs and never gets to them. Two
 * other Ms look for work, sleep if they find none, and keep running the G that they do find. No G
 * may be left in the queue while an M sleeps.
 */
#define QUEUE_FENCE 1 /* in announce_work: the G is queued before wake_balance is read */
#define IDLE_FENCE 2  /* in change_idle_count: wake_balance changes before the second look */
#define SECOND_LOOK 3 /* in m_give_up_p: a G may have come while this M counted as spinning */
#define PASS_ON 4     /* in stop_spinning: the M that finds a G wakes the next */

#define HARTS 3
#define WORDS 1
#define TAIL 0
#include "memory.pml"

#define GS 2
#define SPINNER_WEIGHT 4

byte head;
short wake_balance = -SPINNER_WEIGHT + 1; /* M1 spins, and M2's P is idle */
byte idle_ms = 1 << 2;

#define is_idle (idle_ms & 1 << _pid)
#define work_is_queued (load(TAIL) > head)

/* All under sched.lock. The woken M starts out spinning. */
inline wake_idle_p() {
	atomic {
		if
		:: wake_balance > 0 ->
			idle_ms = (is_idle -> idle_ms & ~(1 << _pid) : idle_ms & idle_ms - 1);
			wake_balance = wake_balance - 1 - SPINNER_WEIGHT
		:: else
		fi
	}
}

active proctype busy_m() {
	byte tail;

	do
	:: tail < GS ->
		tail++;
		store(TAIL, tail);
		fence_if(HAS(QUEUE_FENCE));
		if :: wake_balance > 0 -> wake_idle_p() :: else fi
	:: else -> break
	od
}

#define look has_work = work_is_queued
#define stop_spinning wake_balance = wake_balance + SPINNER_WEIGHT
#define make_p_idle atomic { idle_ms = idle_ms | 1 << _pid; stop_spinning + 1 }

inline wake_p_if(is_kept) {
	if :: is_kept && has_work && wake_balance > 0 -> wake_idle_p() :: else fi
}

active [2] proctype other_m() {
	bool has_work;

end_asleep:
	!is_idle;
	if
	:: atomic { work_is_queued -> head++ } /* steal_work */
		stop_spinning;
		look;
		wake_p_if(HAS(PASS_ON))
	:: else ->
		either_order(HAS(IDLE_FENCE), make_p_idle, look);
		wake_p_if(HAS(SECOND_LOOK));
		goto end_asleep
	fi
}

DRAIN_BUFFERS

active proctype at_the_end() {
	timeout -> assert(head == GS)
}
