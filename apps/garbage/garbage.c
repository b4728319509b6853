/*
 * Garbage collection as a cause of scheduling: docs/lessons/6-collection.md. Workers build trees
 * and drop them, while main tries to wake every 100 µs. An argument sets gc_set_percent().
 */
#include <hartgo/gc.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#define WORKERS 4
#define TREES 120
#define DEPTH 10
#define TICK (100 * MICROSECOND)

struct tree {
	struct tree *left, *right;
};

static atomic_int working = WORKERS, damaged;

/* NOLINTBEGIN(misc-no-recursion) */
static struct tree *grow(int depth)
{
	struct tree *tree = gc_alloc(sizeof(*tree));

	if (!tree) {
		perror("garbage");
		exit(1);
	}
	if (depth > 1)
		*tree = (struct tree){grow(depth - 1), grow(depth - 1)};
	return tree;
}

static int size_of(const struct tree *tree)
{
	return tree ? 1 + size_of(tree->left) + size_of(tree->right) : 0;
}
/* NOLINTEND(misc-no-recursion) */

static void work(void *unused)
{
	const struct tree *kept = grow(DEPTH); /* only this G's stack or registers point to it */

	(void)unused;
	for (int i = 0; i < TREES; i++)
		grow(DEPTH);
	damaged += size_of(kept) != (1 << DEPTH) - 1;
	working--;
}

int main(int argc, char **argv)
{
	int64_t worst_delay = 0;
	char *end = "";
	long percent = argc > 1 ? strtol(argv[1], &end, 10) : 100;

	if (*end || percent < 1 || percent > 10000) {
		fprintf(stderr, "garbage: \"%s\" is no percentage from 1 to 10000\n", argv[1]);
		return 1;
	}
	gc_set_percent((int)percent);
	gc_set_trace(true);
	for (int i = 0; i < WORKERS; i++)
		if (go(work, NULL))
			return 1;
	while (working) {
		int64_t due = time_now() + TICK;

		g_sleep_until(due);

		int64_t delay = time_now() - due;

		worst_delay = delay > worst_delay ? delay : worst_delay;
	}

	struct gc_stats stats = gc_stats();

	printf("%lu collections, longest pause %ld us\n", stats.collections,
	       stats.longest_pause / MICROSECOND);
	printf("the ticking G was late by up to %ld us\n", worst_delay / MICROSECOND);
	printf("%d of %d kept trees are whole\n", WORKERS - damaged, WORKERS);
	return damaged;
}
