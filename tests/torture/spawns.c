/* Gs that come and go: in trees, in crowds, and one at a time. */
#include "torture.h"

#define FAN_OUT 4
#define POISON 0xdb

static void keep_yielding(void *turns, int index)
{
	(void)index;
	for (int i = 0; i < *(int *)turns; i++, step())
		OP(g_yield());
}

void play_yields(int size)
{
	int actors = between(1, MAX_ACTORS), turns = size / actors;

	run_actors(actors, keep_yielding, &turns);
}

/* A tree of actors, which counts its leaves. */

struct branch {
	int leaves_wanted;
	int leaves[FAN_OUT];
};

static int grow(int leaves_wanted);

static void grow_part(void *arg, int index)
{
	struct branch *branch = arg;

	step();
	branch->leaves[index] += grow((branch->leaves_wanted + index) / FAN_OUT);
}

static int grow(int leaves_wanted)
{
	struct branch branch = {.leaves_wanted = leaves_wanted};
	int leaves = 0;

	if (leaves_wanted <= 1)
		return leaves_wanted;
	run_actors(FAN_OUT, grow_part, &branch);
	for (int i = 0; i < FAN_OUT; i++)
		leaves += branch.leaves[i];
	return leaves;
}

void play_tree(int size)
{
	int leaves = size / (mood.traits ? 300 : 50) + 2;

	CHECK(grow(leaves) == leaves, "each G runs once");
}

/*
 * A crowd waits in one place, and is let go at once. It overflows the rings, is woken in portions,
 * and on a small machine fits only with its stacks packed.
 */

struct crowd {
	enum {
		AT_CHANNEL,
		IN_SELECT,
		AT_WAITGROUP,
		AT_SEMAPHORE,
		ASLEEP,
		PLACES
	} place;
	struct chan *channel;
	struct waitgroup gate, present;
	struct sync_sema semaphore;
	int64_t deadline;
	atomic_bool is_let_go;
	atomic_int gone;
};

static void wait_in_crowd(void *arg)
{
	struct crowd *crowd = arg;
	volatile uint64_t mark = g_id();
	uint64_t value = mark;

	if (crowd->place == AT_CHANNEL || crowd->place == IN_SELECT) {
		struct select_case closing = case_recv(crowd->channel, &value, NULL);

		if (crowd->place == AT_CHANNEL || chan_select(&closing, 1, crowd->deadline) < 0)
			chan_recv(crowd->channel, &value);
		CHECK(!value, "only a closed channel gives no value");
	} else if (crowd->place == AT_WAITGROUP) {
		waitgroup_wait(&crowd->gate);
	} else if (crowd->place == AT_SEMAPHORE) {
		sync_sema_acquire(&crowd->semaphore);
	} else {
		g_sleep_until(crowd->deadline);
	}
	CHECK(crowd->place == ASLEEP || crowd->is_let_go, "nothing wakes a G without a cause");
	CHECK(mark == g_id(), "a stack keeps what is on it");
	crowd->gone++;
	waitgroup_done(&crowd->present);
}

void play_crowd(int size)
{
	struct crowd crowd = {.place = below(PLACES)};
	int wanted = size / ONE_OF(8, 40, 40), count = 0;

	crowd.deadline = time_now() + wanted * (int64_t)below(4 * MICROSECOND);
	UNTIL_MEMORY_ALLOWS(crowd.channel = chan_make(sizeof(uint64_t), 0));
	OP(waitgroup_add(&crowd.gate, 1));
	OP(waitgroup_add(&crowd.present, wanted));
	for (; count < wanted && OP(go(wait_in_crowd, &crowd)) == 0; step())
		count++;
	OP(waitgroup_add(&crowd.present, count - wanted));
	OP(g_sleep(short_time()));

	crowd.is_let_go = true;
	OP(chan_close(crowd.channel));
	OP(waitgroup_done(&crowd.gate));
	OP(sync_sema_release(&crowd.semaphore, count));
	OP(waitgroup_wait(&crowd.present));
	CHECK(crowd.gone == count, "each G runs once");
	operations += 2L * count; /* each has waited, and said that it is done */
	OP(chan_free(crowd.channel));
}

/* An object may be freed once the last wait on it has returned, with the waker still in its call.
 */

struct parting {
	enum {
		MUTEX,
		RWMUTEX,
		WAITGROUP,
		SEMAPHORE,
		TIMER,
		KINDS
	} kind;
	union {
		struct mutex mutex;
		struct rwmutex rwmutex;
		struct waitgroup waitgroup;
		struct sync_sema semaphore;
		struct timer timer;
		uint8_t bytes[64];
	} object;
	struct sync_sema is_held;
};

static void do_nothing(void *arg)
{
	(void)arg;
}

static void hold_and_release(struct parting *parting)
{
	switch (parting->kind) {
	case MUTEX:
		OP(mutex_lock(&parting->object.mutex));
		break;
	case RWMUTEX:
		OP(rwmutex_read_lock(&parting->object.rwmutex));
		break;
	case WAITGROUP:
		OP(waitgroup_add(&parting->object.waitgroup, 1));
		break;
	case TIMER:
		OP(timer_init(&parting->object.timer, do_nothing, NULL));
		OP(timer_start(&parting->object.timer, time_now() + short_time() / 8));
		break;
	default:
		break;
	}
	OP(sync_sema_release(&parting->is_held, 1));
	one_in(2) ? OP(g_yield()) : step();
	if (parting->kind == MUTEX)
		OP(mutex_unlock(&parting->object.mutex));
	else if (parting->kind == RWMUTEX)
		OP(rwmutex_read_unlock(&parting->object.rwmutex));
	else if (parting->kind == WAITGROUP)
		OP(waitgroup_done(&parting->object.waitgroup));
	else if (parting->kind == SEMAPHORE)
		OP(sync_sema_release(&parting->object.semaphore, 1));
}

static void wait_and_poison(struct parting *parting)
{
	OP(sync_sema_acquire(&parting->is_held));
	step();
	if (parting->kind == MUTEX)
		OP(mutex_lock(&parting->object.mutex));
	else if (parting->kind == RWMUTEX)
		OP(rwmutex_lock(&parting->object.rwmutex));
	else if (parting->kind == WAITGROUP)
		OP(waitgroup_wait(&parting->object.waitgroup));
	else if (parting->kind == SEMAPHORE)
		OP(sync_sema_acquire(&parting->object.semaphore));
	else
		OP(timer_stop(&parting->object.timer));
	if (parting->kind == MUTEX)
		OP(mutex_unlock(&parting->object.mutex));
	memset(&parting->object, POISON, sizeof(parting->object));
}

static void part(void *parting, int index)
{
	index ? hold_and_release(parting) : wait_and_poison(parting);
}

void play_last_touch(int size)
{
	for (int i = 0; i <= size / (mood.traits ? 500 : 50); i++) {
		struct parting parting;

		memset(&parting, 0, sizeof(parting));
		parting.kind = below(KINDS);
		run_actors(2, part, &parting);
		for (size_t at = 0; at < sizeof(parting.object); at++)
			CHECK(parting.object.bytes[at] == POISON, "a freed object is not touched");
	}
}
