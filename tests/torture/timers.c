/* Timers, tickers and cancel scopes. No check here depends on how fast the machine is. */
#include "torture.h"

#define MAX_SLOTS 8
#define DAY (86400 * SECOND)

/* Timers pass from actor to actor, and so from P to P. */

struct slot {
	struct mutex mutex;
	struct timer timer;
	enum {
		STOPPED,
		FAR,
		NEAR
	} state;
	int64_t deadline;
	atomic_bool may_fire;
	struct sync_sema fired;
};

struct timer_scene {
	struct slot slots[MAX_SLOTS];
	struct timer shared; /* has no lock. All move it, and only actor 0 stops it */
	int slot_count, turns, near_rarity;
};

static int64_t far_deadline(void)
{
	return one_in(16) ? FOREVER : (DAY + random_bits()) << below(12);
}

static void fire(void *arg)
{
	struct slot *slot = arg;

	CHECK(slot && atomic_exchange(&slot->may_fire, false), "a stopped timer never fires");
	CHECK(time_now() >= slot->deadline, "no timer fires early");
	sync_sema_release(&slot->fired, 1);
}

static void start_or_move(struct slot *slot, bool is_near)
{
	slot->state = is_near ? NEAR : FAR;
	slot->deadline = is_near ? time_now() + short_time() - MICROSECOND : far_deadline();
	atomic_store_explicit(&slot->may_fire, is_near, memory_order_relaxed);
	OP(timer_start(&slot->timer, slot->deadline));
}

static void stop_or_await(struct slot *slot)
{
	bool was_stopped = !(slot->state == NEAR && one_in(2)) && OP(timer_stop(&slot->timer));

	if (slot->state != NEAR)
		CHECK(was_stopped == (slot->state == FAR), "a stop tells whether it was pending");
	else if (was_stopped)
		CHECK(atomic_exchange(&slot->may_fire, false), "a stopped timer never fires");
	else
		OP(sync_sema_acquire(&slot->fired));
	slot->state = STOPPED;
}

static void use_timers(void *arg, int index)
{
	struct timer_scene *scene = arg;

	for (int i = 0; i < scene->turns; i++, step()) {
		struct slot *slot = &scene->slots[below(scene->slot_count)];

		OP(timer_start(&scene->shared, far_deadline()));
		OP(mutex_lock(&slot->mutex));
		if (slot->state == NEAR || one_in(3))
			stop_or_await(slot);
		else
			start_or_move(slot, one_in(scene->near_rarity));
		OP(mutex_unlock(&slot->mutex));
		if (index == 0)
			CHECK(OP(timer_stop(&scene->shared)),
			      "a stop finds a timer that is being moved");
	}
}

void play_timers(int size)
{
	int actors = ONE_OF(1, 2, 4, 8);
	struct timer_scene scene = {.slot_count = between(1, MAX_SLOTS),
				    .turns = size / 5 / actors};

	scene.near_rarity = size <= 3000 ? 2 : 40;
	OP(timer_init(&scene.shared, fire, NULL));
	for (int i = 0; i < scene.slot_count; i++)
		OP(timer_init(&scene.slots[i].timer, fire, &scene.slots[i]));
	run_actors(actors, use_timers, &scene);
	OP(timer_stop(&scene.shared));
	for (int i = 0; i < scene.slot_count; i++)
		stop_or_await(&scene.slots[i]);
}

/* A ticker */

static void check_ticks(struct time_ticker *ticker, int64_t period, int64_t started)
{
	int64_t last = 0, tick;

	for (int left = below(4); left; left--, last = tick, step()) {
		OP(chan_recv(time_ticker_chan(ticker), &tick));
		CHECK(tick >= started + period, "no tick from before a reset is received");
		CHECK(tick <= time_now(), "no timer fires early");
		CHECK(!last || (tick > last && (tick - last) % period == 0),
		      "ticks fall on whole periods");
	}
}

void play_ticker(int size)
{
	struct time_ticker *ticker;

	UNTIL_MEMORY_ALLOWS(ticker = time_ticker_make(MILLISECOND));
	for (int i = 0; i <= size / 2000; i++, step()) {
		int64_t period = 50 * MICROSECOND + short_time(), started = time_now();
		struct select_case tick = case_recv(time_ticker_chan(ticker), NULL, NULL);

		OP(time_ticker_reset(ticker, period));
		check_ticks(ticker, period, started);
		if (one_in(2)) {
			OP(time_ticker_stop(ticker));
			CHECK(OP(chan_select(&tick, 1, time_now() + period)) < 0,
			      "a stopped timer never fires");
		}
	}
	OP(time_ticker_free(ticker));
}

/* Scopes: each actor hangs a chain from the root, and one cancels the root. */

#define CAUSE 1000
#define MAX_CHAIN 4

static void await_cancellation(void *root, int index)
{
	struct cancel_scope *chain[MAX_CHAIN], *last = root;
	int length = between(1, MAX_CHAIN);

	for (int i = 0; i < length; last = chain[i++], step())
		UNTIL_MEMORY_ALLOWS(chain[i] = cancel_scope_make(last, some_deadline()));
	if (index == 0)
		OP(cancel_scope_cancel(root, CAUSE));
	OP(chan_recv(cancel_scope_done(last), NULL));

	int cause = cancel_scope_cause(last);

	CHECK(cause == CAUSE || cause == ETIMEDOUT, "a scope ends with its cause");
	in_time(cause == CAUSE, cancel_scope_deadline(last));
	for (int i = 0, first = below(length); i < length; i++, step())
		OP(cancel_scope_free(chain[(first + i) % length]));
}

void play_scopes(int size)
{
	for (int i = 0; i <= size / 500; i++) {
		struct cancel_scope *root;

		UNTIL_MEMORY_ALLOWS(root = cancel_scope_make(NULL, some_deadline()));
		run_actors(between(1, 6), await_cancellation, root);
		OP(cancel_scope_free(root));
	}
}
