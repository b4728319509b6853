/*
 * When to collect. Once the heap reaches its goal, a new G named "gc" does it and ends, so between
 * collections there is no G to wake or to wait for. If that G gets no turn and the heap grows on,
 * or memory runs out, the G that is allocating collects for itself.
 */
#include "lib/gc/mark.h"
#include "lib/gc/roots.h"
#include "lib/gc/span.h"
#include "sched/g.h"
#include "sched/world.h"

#include <hartgo/gc.h>

#define USUAL_GROWTH ((size_t)4 << 20) /* a smaller heap may still grow by this much */
#define LEAST_GROWTH ((size_t)64 << 10)

/* They change only while the world is stopped. */
static struct gc_stats stats;
static size_t root_bytes;

static long percent = 100;
static bool is_traced;
static size_t goal, limit; /* 0 until the first allocation */
static uintptr_t g_is_on_its_way;

/* Garbage may fill only half of the free memory, because malloc and go do not collect. */
static void set_goal(void)
{
	struct memory_stats memory = pages_stats();
	long factor = word_load(&percent);
	size_t growth = MAX(stats.live_bytes + root_bytes, USUAL_GROWTH) / 100 * factor;

	growth = MAX(MIN(growth, (memory.total - memory.used) / 2), LEAST_GROWTH);
	word_store(&limit, factor < 0 ? SIZE_MAX : stats.live_bytes + growth + growth / 2);
	word_store(&goal, factor < 0 ? SIZE_MAX : stats.live_bytes + growth);
}

struct pause {
	bool was_stopped, was_blocking;
	int64_t began;
	size_t bytes_before;
	bool has_collected;
};

/* Any G may allocate: one that has stopped the world itself, and one in a blocking call. */
static struct pause begin_pause(void)
{
	struct pause pause = {.was_stopped = has_stopped_world(this_g()),
			      .was_blocking = word_load(&this_g()->traits) & G_BLOCKING};

	if (pause.was_blocking)
		blocking_end();
	if (!pause.was_stopped)
		world_stop();
	pause.began = pause.was_stopped ? time_now() : world_stop_time();
	pause.bytes_before = spans_bytes_in_use();
	return pause;
}

static void collect(struct pause *pause)
{
	root_bytes = mark_roots();
	mark_the_rest();
	stats.live_objects = spans_sweep();
	stats.live_bytes = spans_bytes_in_use();
	stats.collections++;
	set_goal();
	pause->has_collected = true;
}

static void end_pause(const struct pause *pause)
{
	if (pause->has_collected) {
		stats.last_pause = time_now() - pause->began;
		stats.longest_pause = MAX(stats.longest_pause, stats.last_pause);
		stats.total_pause += stats.last_pause;
	}

	struct gc_stats now = stats;

	if (!pause->was_stopped)
		world_start();
	if (pause->has_collected && word_load(&is_traced))
		log_line(
			"gc %lu @%ldms by G%lu: pause %ld us, heap %lu -> %lu KiB, %lu objects live",
			now.collections, pause->began / MILLISECOND, g_id(),
			now.last_pause / MICROSECOND, pause->bytes_before >> 10,
			now.live_bytes >> 10, now.live_objects);
	if (pause->was_blocking)
		blocking_begin();
}

void gc_collect(void)
{
	struct pause pause = begin_pause();

	collect(&pause);
	end_pause(&pause);
}

static void collect_if_still_due(void)
{
	struct pause pause = begin_pause();

	if (spans_bytes_in_use() >= word_load(&goal))
		collect(&pause);
	end_pause(&pause);
}

static void run_collector(void *unused)
{
	(void)unused;
	collect_if_still_due();
	word_store(&g_is_on_its_way, false);
}

static NOINLINE void goal_reached(void)
{
	if (!word_load(&goal))
		set_goal();
	else if (spans_bytes_in_use() >= word_load(&limit))
		collect_if_still_due();
	else if (!word_load(&g_is_on_its_way) && !word_swap(&g_is_on_its_way, true) &&
		 go_with_traits((struct g_options){.name = "gc"}, G_SYSTEM, run_collector, NULL))
		word_store(&g_is_on_its_way, false);
}

/* It allocates before the world goes on, or other Gs could take the room that it has made. */
static void *collect_and_allocate(size_t size, bool has_pointers)
{
	struct pause pause = begin_pause();
	void *object = spans_alloc(size, has_pointers);

	if (!object) {
		collect(&pause);
		object = spans_alloc(size, has_pointers);
	}
	end_pause(&pause);
	return object;
}

static NOINLINE void *make_room_and_allocate(size_t size, bool has_pointers)
{
	void *object = NULL;

	for (int tries = 0; !object && shortage_make_room(size, &tries);)
		object = spans_alloc(size, has_pointers);
	return object ?: collect_and_allocate(size, has_pointers);
}

static void *allocate(size_t size, bool has_pointers)
{
	void *object = NULL;

	if (unlikely(spans_bytes_in_use() >= word_load(&goal)))
		goal_reached();
	/* A byte more, so that a pointer just past its end, as a loop may keep, is still inside. */
	if (size <= PAGE_SIZE || size < pages_stats().total)
		object = spans_alloc(size + 1, has_pointers)
				 ?: make_room_and_allocate(size + 1, has_pointers);
	if (!object)
		errno = ENOMEM;
	return object;
}

void *gc_alloc(size_t size)
{
	return allocate(size, true);
}

void *gc_alloc_data(size_t size)
{
	return allocate(size, false);
}

int gc_set_percent(int new_percent)
{
	hart_mask(); /* so that no collection comes between */

	long old = word_swap(&percent, new_percent);

	set_goal();
	hart_unmask();
	return (int)old;
}

void gc_set_trace(bool on)
{
	word_store(&is_traced, on);
}

struct gc_stats gc_stats(void)
{
	hart_mask();

	struct gc_stats copy = stats;

	copy.heap_bytes = spans_bytes_in_use();
	hart_unmask();
	return copy;
}
