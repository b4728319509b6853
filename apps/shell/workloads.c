/* The commands start, stop and workloads. */
#include "workload.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define MAX_COUNT 2000000

struct workload *workloads;
static long last_number;

static const char *kind_name(size_t index)
{
	return kinds[index].name;
}

void print_workload_kinds(void)
{
	printf("The kinds of workload:\n");
	for (const struct kind *kind = kinds; kind->name; kind++)
		printf("  %-9s %s\n", kind->name, kind->help);
}

static void print_workload(const char *verb, const struct workload *w)
{
	long gs = gs_in(w->kind, w->count);

	printf("%sworkload %ld: %s, %ld G%s, nice %d\n", verb, w->number, w->kind->name, gs,
	       gs == 1 ? "" : "s", w->nice);
}

/* Stopping */

static long unit_count(const struct workload *w)
{
	return w->kind->second ? w->count : 1;
}

static void tell_to_end(struct workload *w)
{
	w->is_over = true;
	chan_close(w->over);
	for (long i = 0; w->kind->release && i < unit_count(w); i++)
		w->kind->release(&w->units[i]);
}

/* Frees the workloads whose Gs have all ended. Returns whether any are still on their way. */
static bool clear_away(void)
{
	bool some_are_ending = false;

	for (struct workload **place = &workloads, *w; (w = *place);) {
		if (!w->is_over || w->gs_alive) {
			some_are_ending |= w->is_over;
			place = &w->next;
			continue;
		}
		*place = w->next;
		for (long i = 0; i < unit_count(w); i++)
			chan_free(w->units[i].chan);
		chan_free(w->over);
		free(w);
	}
	return some_are_ending;
}

/* A G must run in order to end, and a policy such as fifo may never let it. */
static void wait_for_ends(void)
{
	size_t gs_left = g_count();

	for (int64_t deadline = time_now() + PATIENCE; clear_away(); g_sleep(MILLISECOND)) {
		if (g_count() < gs_left) {
			gs_left = g_count();
			deadline = time_now() + PATIENCE;
		} else if (time_now() > deadline) {
			printf("some of the Gs have yet to be given a P, and will end when they are\n");
			return;
		}
	}
}

void stop_workloads(char **words)
{
	bool all = !strcmp(words[0], "all"), found = false;
	long number = 0;

	if (isdigit((unsigned char)*words[0]) ? !read_count(words[0], INT_MAX, &number)
					      : !all && choose(words[0], "workload", kind_name) < 0)
		return;
	for (struct workload *w = workloads; w; w = w->next) {
		if (!w->is_over &&
		    (all || w->number == number || !strcmp(w->kind->name, words[0]))) {
			tell_to_end(w);
			print_workload("stopped ", w);
			found = true;
		}
	}
	if (found)
		wait_for_ends();
	else
		printf("no such workload is running; workloads lists them\n");
}

void list_workloads(char **words)
{
	(void)words;
	clear_away();
	for (const struct workload *w = workloads; w; w = w->next)
		print_workload(w->is_over ? "ending " : "", w);
	if (!workloads)
		printf("there are no workloads; try: start spin 4\n");
}

/* Starting */

static bool read_nice(const char *word, int *nice)
{
	char *rest = NULL;
	long number = word ? strtol(word, &rest, 10) : 0;

	*nice = (int)number;
	if (word && !*rest && number >= -20 && number <= 19)
		return true;
	printf("nice takes a number from -20 to 19\n");
	return false;
}

static bool read_options(char **words, long *count, int *nice)
{
	if (*words && strcmp(*words, "nice") != 0 && !read_count(*words++, MAX_COUNT, count))
		return false;
	if (*words && (strcmp(words[0], "nice") != 0 || (words[1] && words[2]))) {
		printf("only \"nice N\" may follow the count\n");
		return false;
	}
	return !*words || read_nice(words[1], nice);
}

void start_workload(char **words)
{
	int index = choose(words[0], "workload", kind_name), nice = 0;
	long count = 1;

	if (index < 0 || !read_options(words + 1, &count, &nice))
		return;
	clear_away();

	const struct kind *kind = &kinds[index];

	if (count > room_for(kind)) {
		printf("there is memory for only %ld of them; a larger MEM gives more\n",
		       room_for(kind));
		return;
	}

	struct workload *w = calloc(1, sizeof(*w) + (kind->second ? count : 1) * sizeof(*w->units));
	struct chan *over = w ? chan_make(0, 0) : NULL;
	struct workload **last = &workloads;

	if (!over) {
		free(w);
		printf("there is not enough memory for that; a larger MEM gives more\n");
		return;
	}
	*w = (struct workload){.kind = kind, .count = count, .nice = nice, .over = over};
	while (*last)
		last = &(*last)->next;
	*last = w;
	w->number = ++last_number;

	long started = start_gs(w);

	if (started == count) {
		print_workload("started ", w);
		return;
	}
	printf("memory ran out after %ld, so none is kept; a larger MEM gives more\n", started);
	w->count = started + 1; /* half of a pair may have started */
	tell_to_end(w);
	wait_for_ends();
}
