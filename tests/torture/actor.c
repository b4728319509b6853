/* Starting actors of every kind, and what each of them keeps to itself. */
#include "torture.h"

#include <fenv.h>
#include <pthread.h>

#define FRESH 0x600d

struct actor {
	void (*act)(void *scene, int index);
	void *scene;
	int index;
	unsigned traits;
	uint64_t seed;
	int64_t start;
	struct waitgroup *running;
	pthread_t thread;
};

struct mood mood;
atomic_long total_operations;
_Thread_local long operations;
_Thread_local uint64_t random_state;

static _Thread_local struct {
	uint64_t id;
	int rounding;
	int pinned_to; /* or -1 */
} own = {.id = FRESH};

void report_operations(void)
{
	total_operations += operations;
	operations = 0;
}

int64_t short_time(void)
{
	return below(MICROSECOND << between(1, 8));
}

int64_t some_deadline(void)
{
	if (!mood.has_deadlines || one_in(2))
		return FOREVER;
	return one_in(2) ? NO_WAIT : time_now() + short_time();
}

bool in_time(bool succeeded, int64_t deadline)
{
	CHECK(succeeded || time_now() >= deadline, "no wait ends before its deadline");
	return succeeded;
}

void check_own_state(void)
{
	CHECK(own.id == g_id(), "thread-local variables follow their G");
	CHECK(own.rounding == fegetround(), "the rounding mode follows its G");
	CHECK(own.pinned_to < 0 || own.pinned_to == m_id(), "a pinned G stays on its M");
}

static void perform(const struct actor *actor)
{
	CHECK(own.id == FRESH && !operations, "a new G has new thread-local variables");
	CHECK(!actor->start || time_now() >= actor->start, "no G starts before its time");
	random_state = actor->seed;
	own.id = g_id();
	own.rounding = ONE_OF(FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO);
	fesetround(own.rounding);
	if (actor->traits & PINNED)
		OP(g_pin());
	own.pinned_to = actor->traits & PINNED ? m_id() : -1;
	steps_to_fidget = below(mood.calm);

	actor->act(actor->scene, actor->index);

	check_own_state();
	if (actor->traits & PINNED && one_in(2)) /* a G may also end pinned */
		OP(g_unpin());
}

static void *perform_as_thread(void *actor)
{
	perform(actor);
	report_operations();
	return actor;
}

static void perform_as_g(void *arg)
{
	const struct actor *actor = arg;

	perform(actor);
	operations++; /* the next call, after which the run may be over */
	report_operations();
	waitgroup_done(actor->running);
}

static void start_g(struct actor *actor)
{
	struct g_options options = {.realtime = actor->traits & REALTIME};

	if (actor->traits & NICE) {
		options.nice = between(-20, 19);
		options.burst = short_time();
	}
	if (actor->traits & OWN_STACK) {
		options.stack_limit = (size_t)ONE_OF(80, 256, 8192) << 10;
		options.name = "an actor with a name so long that a leak of it shows";
	}
	if (actor->traits & LATE)
		options.start = actor->start = time_now() + short_time();
	OP(waitgroup_add(actor->running, 1));
	UNTIL_MEMORY_ALLOWS(
		!(actor->traits ? go_with(options, perform_as_g, actor) : go(perform_as_g, actor)));
}

void run_actors(int count, void (*act)(void *scene, int index), void *scene)
{
	struct actor actors[count];
	struct waitgroup running = {0};

	for (int i = 0; i < count; i++) {
		struct actor *actor = &actors[i];

		*actor =
			(struct actor){.act = act, .scene = scene, .index = i, .running = &running};
		actor->seed = scramble(random_bits());
		actor->traits = mood.traits & random_bits();
		actor->traits &= below(2 * THREAD);
		if (actor->traits & THREAD)
			UNTIL_MEMORY_ALLOWS(
				!pthread_create(&actor->thread, NULL, perform_as_thread, actor));
		else
			start_g(actor);
	}
	OP(waitgroup_wait(&running));
	for (struct actor *actor = actors; actor < actors + count; actor++) {
		void *result;

		if (actor->traits & THREAD)
			CHECK(!OP(pthread_join(actor->thread, &result)) && result == actor,
			      "a thread's result reaches the one that joins it");
	}
}
