/*
 * A P's ring (sched/runq.h) and a thief (sched/thief.c). The owner pushes Gs 1 to 3 through a ring
 * of two slots, and pops when it likes. Each G must be taken exactly once.
 */
#define TAIL_RELEASE 1	  /* in runq_append: the slot is filled before tail shows it */
#define TAIL_ACQUIRE 2	  /* in runq_steal_half: tail is read before the slots */
#define HEAD_RELEASE 3	  /* in runq_steal_half: the slots are read before head frees them */
#define HEAD_CAS 4	  /* in runq_take_at: the owner too moves head by compare-and-swap */
#define LENGTH_CHECK 5	  /* in runq_steal_half: tail may have moved far since head was read */

#define SIZE 2
#define GS 3

#define HARTS 2
#define WORDS 4
#define HEAD 0
#define TAIL 1
#define SLOT(position) (2 + (position) % SIZE)
#include "memory.pml"

bool is_taken[GS + 1];

inline take(g) {
	atomic { assert(g != 0 && !is_taken[g]); is_taken[g] = true }
}

inline runq_pop() {
	head = load(HEAD);
	if
	:: head != tail ->
		g = load(SLOT(head));
		is_drained; /* a release */
		if
		:: HAS(HEAD_CAS) -> cas(HEAD, head, head + 1, won)
		:: else -> store(HEAD, head + 1); won = true
		fi;
		if :: won -> take(g) :: else fi
	:: else
	fi
}

active proctype owner() {
	byte head, tail, g;
	bool won;

	do
	:: tail < GS && tail - load(HEAD) < SIZE -> /* runq_push */
		store(SLOT(tail), tail + 1);
		fence_if(HAS(TAIL_RELEASE));
		store(TAIL, tail + 1);
		tail++
	:: load(HEAD) != tail -> runq_pop()
	:: tail == GS && load(HEAD) == tail -> break
	od
}

#define read_tail length = load(TAIL) - head
#define read_slot g = load(SLOT(head))
#define move_head cas(HEAD, head, head + 1, won)

/* runq_steal_half. Half of this ring, rounded up, is one G. */
active proctype thief() {
	byte head, length, g;
	bool won;

	do
	:: load(HEAD) < GS ->
		head = load(HEAD);
		either_order(HAS(TAIL_ACQUIRE), read_tail, read_slot);
		if
		:: length == 0 || length > SIZE && HAS(LENGTH_CHECK)
		:: else ->
			assert(length - length / 2 <= SIZE / 2); /* at most half a ring */
			move_head;
			if :: !HAS(HEAD_RELEASE) -> read_slot :: true fi; /* the load comes late */
			if :: won -> take(g) :: else fi
		fi
	:: load(HEAD) == GS -> break
	od
}

DRAIN_BUFFERS

active proctype at_the_end() {
	timeout -> assert(is_taken[1] && is_taken[2] && is_taken[3])
}
