/* Plays rounds until it has done enough operations. docs/guarantees.md is the manual. */
#include "torture.h"

#include <hartgo/inspect.h>
#include <stdio.h>

#define MAX_SCENES 5
#define ROUNDS_PER_WEIGHING 8
#define MEMORY_SLACK ((size_t)32 << 10) /* for page tables, and pages that are partly in use */

static const struct scene {
	const char *name;
	void (*play)(int size);
	int share;
} scenes[] = {
	{"channels", play_channels, 10},
	{"mutexes", play_mutexes, 3},
	{"rwmutex", play_rwmutex, 2},
	{"semaphore", play_semaphore, 1},
	{"condition", play_condition, 2},
	{"phases", play_phases, 1},
	{"posix", play_posix_locks, 1},
	{"timers", play_timers, 4},
	{"ticker", play_ticker, 1},
	{"scopes", play_scopes, 1},
	{"yields", play_yields, 2},
	{"pins", play_pins, 2},
	{"tree", play_tree, 2},
	{"crowd", play_crowd, 1},
	{"last_touch", play_last_touch, 1},
};

struct round {
	const struct scene *scenes[MAX_SCENES];
	int size;
};

void fail(const char *file, int line, const char *guarantee)
{
	static atomic_flag has_failed;

	while (atomic_flag_test_and_set(&has_failed))
		g_sleep(SECOND);
	printf("broken: %s (G%lu at %s:%d)\n", guarantee, g_id(), strrchr(file, '/') + 1, line);
	fflush(stdout);
	inspect_dump();
	exit(1);
}

static const struct scene *choose_scene(void)
{
	for (;;) {
		const struct scene *scene = &scenes[below(COUNT_OF(scenes))];

		if (below(scenes[0].share) < scene->share)
			return scene;
	}
}

static void play_scene(void *scene, int index)
{
	const struct round *round = scene;

	round->scenes[index]->play(round->size);
}

static void play_round(int number, long operations_left)
{
	struct round round = {.size = ONE_OF(300, 3000, 10000, 30000)};
	int count = between(1, MAX_SCENES);

	if (round.size > operations_left)
		round.size = (int)operations_left;
	mood.traits = one_in(2) ? 0 : random_bits();
	mood.fidgets = random_bits();
	mood.calm = round.size <= 300 ? ONE_OF(4, 30) : ONE_OF(100, 1000, 1000);
	mood.has_deadlines = one_in(2);
	printf("round %d:", number);
	for (int i = 0; i < count; i++) {
		round.scenes[i] = choose_scene();
		printf(" %s", round.scenes[i]->name);
	}
	printf("\n");
	run_actors(count, play_scene, &round);
}

/* An actor is still a G for a moment after it has said that it is done. */
static size_t memory_at_rest(void)
{
	while (g_count() > 1)
		g_sleep(50 * MICROSECOND);
	free_kept_blocks();
	return memory_stats().used;
}

static void check_memory(size_t allowed)
{
	size_t used = memory_at_rest();

	if (used > allowed)
		printf("%zu bytes too many are in use\n", used - allowed);
	CHECK(used <= allowed, "memory returns");
}

static bool read_number(const char *text, long *number)
{
	char *end;

	*number = strtol(text, &end, 10);
	return end != text && !*end && *number >= 0;
}

int main(int argc, char **argv)
{
	long seed, wanted, trace_size = 0;

	if (argc < 3 || !read_number(argv[1], &seed) || !read_number(argv[2], &wanted) ||
	    (argc > 3 && !read_number(argv[3], &trace_size))) {
		fprintf(stderr, "usage: SEED OPERATIONS [BYTES_OF_TRACE]\n");
		return 1;
	}
	printf("seed %ld\n", seed); /* stdout takes its buffer now */
	slice_at_boot = inspect_sched().slice;
	gomaxprocs(gomaxprocs(MOST_PS)); /* a P is never freed */

	size_t allowed = memory_at_rest() + trace_size + MEMORY_SLACK;

	for (int round = 1; total_operations < wanted; round++) {
		random_state = scramble(scramble(seed) + round);
		play_round(round, wanted - total_operations);
		report_operations();
		if (round % ROUNDS_PER_WEIGHING == 0)
			check_memory(allowed);
	}
	check_memory(allowed);

	struct sched_stats stats = sched_stats();

	printf("done: operations=%ld audits=%ld preemptions=%lu steals=%lu timer_wakes=%lu packs=%lu\n",
	       total_operations, audits, stats.preemptions, stats.steals, stats.timer_wakes,
	       memory_stats().packs);
	return 0;
}
