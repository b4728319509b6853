/*
 * Select (sched/select.c, sched/waitq.h). A G selects between receives on two unbuffered channels,
 * with a deadline or without, while another G sends on each. It holds one lock at a time.
 * Exactly one thing must end the select, and a send completes only if its value is received.
 */
#define WINNER_CAS 1   /* in waitq_take: only the first to set g->winner ends the wait */
#define TIMER_CAS 2    /* in timers_fire: the deadline competes in the same way */
#define WITHDRAW_CAS 3 /* in wait_for_case: and so does the G itself, to start over */
#define LOOK_AGAIN 4   /* in join_queue: a sender may have come since the first look */
#define LEAVE_QUEUES 5 /* in wait_for_case: the waiters lie on the G's stack */
#define LOCK_RELEASE 6 /* in chan_unlock: whoever finds a waiter sees g->winner cleared */

#define HARTS 4
#define WORDS 1
#define WINNER 0
#include "memory.pml"

#define NOBODY 0 /* and a channel's waiter is its number, 1 or 2 */
#define TIMED_OUT 3
#define WITHDRAWN 4

bool is_locked[3], has_sender[3], has_waiter[3], is_sent[3], timer_is_set, has_returned;
byte readied, received;

inline lock(c) {
	atomic { !is_locked[c] -> is_locked[c] = true }
}

inline unlock(c) {
	atomic { fence_if(HAS(LOCK_RELEASE)); is_locked[c] = false }
}

inline try_to_win(is_kept, who) {
	if
	:: is_kept -> cas(WINNER, NOBODY, who, won)
	:: else -> atomic { !is_buffered(_pid, WINNER) -> memory[WINNER] = who; won = true }
	fi
}

inline join_queue(c) {
	lock(c);
	joined = !has_sender[c] || !HAS(LOOK_AGAIN);
	has_waiter[c] = joined;
	unlock(c)
}

inline leave_queue(c) {
	lock(c); has_waiter[c] = has_waiter[c] && !HAS(LEAVE_QUEUES); unlock(c)
}

inline try_case(c) {
	lock(c); has_sender[c] = false; received = c; is_sent[c] = true; unlock(c)
}

inline park() {
	atomic { readied -> readied-- }
}

active proctype selector() {
	bool joined, won;

	memory[WINNER] = TIMED_OUT; /* from an earlier wait */
	do
	:: has_sender[1] -> try_case(1); break
	:: has_sender[2] -> try_case(2); break
	:: else -> /* wait_for_case */
		store(WINNER, NOBODY);
		join_queue(1);
		if :: joined -> join_queue(2) :: else fi;
		if
		:: joined ->
			if :: atomic { is_drained -> timer_is_set = true } :: skip fi;
			park();
			timer_is_set = false
		:: else ->
			try_to_win(HAS(WITHDRAW_CAS), WITHDRAWN);
			if :: !won -> park() :: else fi
		fi;
		leave_queue(1);
		leave_queue(2);
		if :: load(WINNER) != WITHDRAWN -> break :: else fi
	od;
	has_returned = true
}

/* chan_try_send, or else it joins the queue of senders. */
active [2] proctype sender() {
	bool won;

	lock(_pid);
	if
	:: has_waiter[_pid] ->
		assert(!has_returned);
		has_waiter[_pid] = false;
		try_to_win(HAS(WINNER_CAS), _pid)
	:: else
	fi;
	has_sender[_pid] = !won;
	unlock(_pid);
	if :: won -> received = _pid; is_sent[_pid] = true; readied++ :: else fi
}

/* One step, as it holds the wheel's lock, which timer_cancel takes too. */
active proctype timer() {
	bool won;

end:	atomic {
		timer_is_set -> try_to_win(HAS(TIMER_CAS), TIMED_OUT);
		readied = readied + won
	}
}

DRAIN_BUFFERS

active proctype at_the_end() {
	timeout ->
	assert(has_returned && !readied);
	assert(is_sent[1] + is_sent[2] == (memory[WINNER] == TIMED_OUT && !received -> 0 : 1));
	assert(!received || is_sent[received])
}
