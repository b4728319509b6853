/*
 * Park against ready (sched/park.h, kernel/context.h). A G joins a wait queue and parks. Another M
 * takes it off the queue, readies it and picks it, perhaps before it has left its hart. It must be
 * resumed, on one hart at a time, with the registers that it saved and the value that it was sent.
 */
#define STATUS_FIRST 1	/* in join_and_unlock: set_waiting() comes before the unlock */
#define LOCK_RELEASE 2	/* in spin_unlock: and is seen before it */
#define READY_RELEASE 3 /* in runq_push_next: whoever picks the G sees what it was sent */
#define SP_RELEASE 4	/* in the switch: sp is stored after the other registers */
#define SP_ACQUIRE 5	/* in context_claim: and read before them */
#define WAIT_FOR_SP 6	/* in run: an M that finds no sp waits for one */

#define HARTS 3
#define WORDS 7
#define LOCK 0
#define IS_QUEUED 1
#define STATUS 2
#define VALUE 3
#define RUNNEXT 4
#define SP 5
#define PC 6
#include "memory.pml"

#define ACTIVE 0
#define WAITING 1

bool is_on_its_hart = true, is_resumed;

inline spin_lock() {
	atomic { memory[LOCK] == 0 -> memory[LOCK] = 1 }
}

inline spin_unlock() {
	fence_if(HAS(LOCK_RELEASE));
	store(LOCK, 0)
}

active proctype parker() {
	spin_lock();
	store(IS_QUEUED, true);
	either_order(HAS(STATUS_FIRST), store(STATUS, WAITING), spin_unlock());

	store(PC, 1); /* context_switch */
	is_on_its_hart = false;
	fence_if(HAS(SP_RELEASE));
	store(SP, 1)
}

active proctype waker() {
	byte displaced;

	load(IS_QUEUED);
	spin_lock();
	store(IS_QUEUED, false);
	spin_unlock();

	store(VALUE, 1); /* chan_try_send */
	store(STATUS, ACTIVE);
	fence_if(HAS(READY_RELEASE));
	swap(RUNNEXT, 1, displaced)
}

#define claim load(SP) || !HAS(WAIT_FOR_SP); swap(SP, 0, sp)
#define read_registers pc = load(PC)

active proctype picker() {
	byte sp, pc;

	load(RUNNEXT);
	either_order(HAS(SP_ACQUIRE), claim, read_registers);
	assert(!is_on_its_hart && sp && pc && load(VALUE));
	is_resumed = true
}

DRAIN_BUFFERS

active proctype at_the_end() {
	timeout -> assert(is_resumed && memory[STATUS] == ACTIVE)
}
