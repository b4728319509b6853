/* Actors contend for locks that lie on the stack of a waiting G, and fidget while they hold them.
 */
#include "torture.h"

#include <pthread.h>

#define MUTEXES 3

/* What a lock guards. Its accesses are plain ones. */
struct guarded {
	volatile int holder;
	long visits;
};

static void visit(struct guarded *guarded, int index)
{
	CHECK(!guarded->holder, "a lock has one holder");
	guarded->holder = index + 1;
	guarded->visits++;
	step();
	CHECK(guarded->holder == index + 1, "a lock has one holder");
	guarded->holder = 0;
}

static int some_actors(void)
{
	return ONE_OF(2, 3, 5, MAX_ACTORS);
}

/* Mutexes, held several at a time so that ranks are lent along chains. */

struct mutex_scene {
	struct mutex mutexes[MUTEXES];
	struct guarded guarded[MUTEXES];
	int turns;
};

static void lock_from(struct mutex_scene *scene, int first, int index)
{
	int chosen = between(first, MUTEXES - 1);
	struct mutex *m = &scene->mutexes[chosen];

	if (mood.has_deadlines && one_in(4))
		KEEP_TRYING(mutex_lock_until, m);
	else
		OP(mutex_lock(m));
	if (chosen < MUTEXES - 1 && one_in(3))
		lock_from(scene, chosen + 1, index);
	else
		visit(&scene->guarded[chosen], index);
	OP(mutex_unlock(m));
}

static void use_mutexes(void *arg, int index)
{
	struct mutex_scene *scene = arg;

	for (int i = 0; i < scene->turns; i++, step())
		lock_from(scene, 0, index);
}

void play_mutexes(int size)
{
	int actors = some_actors();
	struct mutex_scene scene = {.turns = size / 3 / actors};
	long visits = 0;

	run_actors(actors, use_mutexes, &scene);
	for (int i = 0; i < MUTEXES; i++)
		visits += scene.guarded[i].visits;
	CHECK(visits == scene.turns * actors, "a holder sees what the last one wrote");
}

/* A read-write lock */

struct rwmutex_scene {
	struct rwmutex lock;
	struct guarded guarded;
	int turns, write_rarity;
};

static void use_rwmutex(void *arg, int index)
{
	struct rwmutex_scene *scene = arg;

	for (int i = 0; i < scene->turns; i++, step()) {
		if (one_in(scene->write_rarity)) {
			KEEP_TRYING(rwmutex_lock_until, &scene->lock);
			visit(&scene->guarded, index);
			OP(rwmutex_unlock(&scene->lock));
			continue;
		}
		KEEP_TRYING(rwmutex_read_lock_until, &scene->lock);

		long visits = scene->guarded.visits;

		step();
		CHECK(!scene->guarded.holder && scene->guarded.visits == visits,
		      "a reader keeps writers out");
		OP(rwmutex_read_unlock(&scene->lock));
	}
}

void play_rwmutex(int size)
{
	int actors = some_actors();
	struct rwmutex_scene scene = {.turns = size / 2 / actors,
				      .write_rarity = ONE_OF(2, 10, 100)};

	run_actors(actors, use_rwmutex, &scene);
	CHECK(OP(rwmutex_lock_until(&scene.lock, NO_WAIT)), "a lock that nobody holds is free");
}

/* A semaphore */

struct semaphore_scene {
	struct sync_sema semaphore;
	atomic_int inside;
	int permits, turns;
};

static void use_semaphore(void *arg, int index)
{
	struct semaphore_scene *scene = arg;

	if (index == 0)
		OP(sync_sema_release(&scene->semaphore, scene->permits));
	for (int i = 0; i < scene->turns; i++, step()) {
		KEEP_TRYING(sync_sema_acquire_until, &scene->semaphore);
		CHECK(++scene->inside <= scene->permits, "a permit has one holder");
		step();
		scene->inside--;
		OP(sync_sema_release(&scene->semaphore, 1));
	}
}

void play_semaphore(int size)
{
	int actors = some_actors();
	struct semaphore_scene scene = {.turns = size / 2 / actors, .permits = between(1, 4)};

	run_actors(actors, use_semaphore, &scene);
	CHECK(sync_sema_permits(&scene.semaphore) == scene.permits, "no permit is lost");
}

/* Conditions: even actors fill a shelf, and odd ones empty it. A lost signal stops both. */

struct condition_scene {
	struct mutex mutex;
	struct sync_cond has_work_for[2];
	struct guarded guarded;
	int stock, room, turns;
};

static void use_condition(void *arg, int index)
{
	struct condition_scene *scene = arg;
	int side = index % 2;

	for (int i = 0; i < scene->turns; i++, step()) {
		struct sync_cond *others = &scene->has_work_for[!side];
		bool signals_inside = one_in(2);

		OP(mutex_lock(&scene->mutex));
		while (scene->stock == (side ? 0 : scene->room)) {
			int64_t deadline = some_deadline();

			in_time(OP(sync_cond_wait_until(&scene->has_work_for[side], &scene->mutex,
							deadline)),
				deadline);
		}
		visit(&scene->guarded, index);
		scene->stock += side ? -1 : 1;
		if (signals_inside)
			OP(sync_cond_signal(others));
		OP(mutex_unlock(&scene->mutex));
		if (!signals_inside)
			OP(one_in(8) ? sync_cond_broadcast(others) : sync_cond_signal(others));
	}
}

void play_condition(int size)
{
	int actors = ONE_OF(2, 4, 10);
	struct condition_scene scene = {.turns = size / 4 / actors, .room = ONE_OF(1, 4, 50)};

	run_actors(actors, use_condition, &scene);
	CHECK(scene.stock == 0, "a holder sees what the last one wrote");
}

/* Phases: in each, one actor runs a function for all, and all meet at a wait group. */

struct phase {
	struct sync_once once;
	struct waitgroup meeting;
	int runs;
	atomic_int arrived;
};

struct phases_scene {
	struct phase *phases;
	int count, actors;
};

static void open_phase(void *arg)
{
	struct phase *phase = arg;

	step();
	phase->runs++;
}

static void go_through_phases(void *arg, int index)
{
	const struct phases_scene *scene = arg;

	(void)index;
	for (struct phase *phase = scene->phases; phase < scene->phases + scene->count; phase++) {
		KEEP_TRYING(sync_once_do_until, &phase->once, open_phase, phase);
		CHECK(phase->runs == 1, "a once has run once when it returns");
		phase->arrived++;
		OP(waitgroup_done(&phase->meeting));
		step();
		OP(waitgroup_wait(&phase->meeting));
		CHECK(phase->arrived == scene->actors, "a wait group waits for all");
	}
}

void play_phases(int size)
{
	struct phases_scene scene = {.actors = some_actors()};

	scene.count = size / 12 / scene.actors + 1;
	UNTIL_MEMORY_ALLOWS(scene.phases = calloc(scene.count, sizeof(struct phase)));
	for (int i = 0; i < scene.count; i++)
		OP(waitgroup_add(&scene.phases[i].meeting, scene.actors));
	run_actors(scene.actors, go_through_phases, &scene);
	OP(free(scene.phases));
}

/* POSIX's locks: the actors take turns, in order. */

struct posix_scene {
	pthread_mutex_t mutex;
	pthread_cond_t moved_on;
	struct guarded guarded;
	int actors, turns;
};

static void take_turns(void *arg, int index)
{
	struct posix_scene *scene = arg;

	for (int i = 0; i < scene->turns; i++, step()) {
		OP(pthread_mutex_lock(&scene->mutex));
		while (scene->guarded.visits % scene->actors != index)
			OP(pthread_cond_wait(&scene->moved_on, &scene->mutex));
		visit(&scene->guarded, index);
		OP(pthread_cond_broadcast(&scene->moved_on));
		CHECK(!OP(pthread_mutex_unlock(&scene->mutex)), "a lock has one holder");
	}
}

void play_posix_locks(int size)
{
	struct posix_scene scene = {.mutex = PTHREAD_MUTEX_INITIALIZER,
				    .moved_on = PTHREAD_COND_INITIALIZER,
				    .actors = between(2, 4)};

	scene.turns = size / 16 / scene.actors;
	run_actors(scene.actors, take_turns, &scene);
}
