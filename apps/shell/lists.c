/* The commands gs, ps, ms and g. */
#define _GNU_SOURCE
#include "shell.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define ROWS 50
#define MAX_PS 256
#define MAX_MS 64

void print_settings(void)
{
	struct sched_info info = inspect_sched();

	printf("policy=%s preempt=%s slice=%s gomaxprocs=%d harts=%d\n", info.policy, info.preempt,
	       duration_text(info.slice), gomaxprocs(0), num_cpu());
}

const char *label_of(const struct g_info *g)
{
	return *g->name ? g->name : g->function;
}

bool visit_gs(void (*visit)(const struct g_info *g, void *arg), void *arg)
{
	if (inspect_gs(visit, arg) == 0)
		return true;
	printf("there is no memory left to look at the Gs; stop a workload\n");
	return false;
}

/* A column that names a G, a P or an M, or none if `id` is negative. */
static void print_id(char kind, int64_t id, int width)
{
	if (id < 0)
		printf("%-*s", width, "-");
	else
		printf("%c%-*ld", kind, width - 1, id);
}

/* The Gs with the lowest ids are kept, in order, so a million need no more memory than a few. */
struct listing {
	char filter[LINE_SIZE];
	bool prints_all;
	size_t matches;
	struct g_info rows[ROWS + 1];
};

static void print_g(const struct g_info *g)
{
	print_id('G', (int64_t)g->id, 9);
	printf("%-20s ", g->state_words);
	print_id('M', g->m, 4);
	printf("%4d %9.1f %9.1f  %s\n", g->nice, (double)g->stats.run_time / MILLISECOND,
	       (double)g->stats.wait_time / MILLISECOND, label_of(g));
}

static bool matches(const struct g_info *g, const char *filter)
{
	return !*filter || strcasestr(g->state_words, filter) || strcasestr(label_of(g), filter) ||
	       (g->state == G_STATE_WAITING && !strcmp(filter, "waiting"));
}

static void consider(const struct g_info *g, void *arg)
{
	struct listing *listing = arg;
	size_t place = listing->matches < ROWS ? listing->matches : ROWS;

	if (!matches(g, listing->filter))
		return;
	listing->matches++;
	if (listing->prints_all)
		return print_g(g);
	for (; place && listing->rows[place - 1].id > g->id; place--)
		listing->rows[place] = listing->rows[place - 1];
	if (place < ROWS)
		listing->rows[place] = *g;
}

void list_gs(char **words)
{
	static struct listing listing;

	listing.matches = 0;
	listing.filter[0] = '\0';
	listing.prints_all = false;
	for (; *words; words++) {
		if (!strcmp(*words, "all")) {
			listing.prints_all = true;
			continue;
		}
		strlcat(listing.filter, *listing.filter ? " " : "", LINE_SIZE);
		strlcat(listing.filter, *words, LINE_SIZE);
	}
	printf("G        STATE                M   NICE    RUN ms   WAIT ms  NAME\n");
	if (!visit_gs(consider, &listing))
		return;
	for (size_t i = 0; !listing.prints_all && i < listing.matches && i < ROWS; i++)
		print_g(&listing.rows[i]);
	if (!listing.prints_all && listing.matches > ROWS)
		printf("... and %zu more; add \"all\" to see them\n", listing.matches - ROWS);
	if (!listing.matches)
		printf("no G has \"%s\" in its state or name\n", listing.filter);
}

void list_ps(char **words)
{
	static const char *const states[] = {"idle", "running", "blocking", "stopped", "dead"};
	static struct p_info ps[MAX_PS];
	int count = inspect_ps(ps, MAX_PS);

	(void)words;
	printf("P     STATE     M     QUEUED   TIMERS      SLICES\n");
	for (const struct p_info *p = ps; p < ps + count; p++) {
		print_id('P', p->id, 6);
		printf("%-10s",
		       p->state == P_STATE_RUNNING && p->m < 0 ? "wants M" : states[p->state]);
		print_id('M', p->m, 4);
		printf("%8zu %8zu %11lu\n", p->queued_gs, p->timers, p->slices);
	}
	printf("the global queue has %zu\n", inspect_sched().global_queue);
}

void list_ms(char **words)
{
	static struct m_info ms[MAX_MS];
	int count = inspect_ms(ms, MAX_MS);

	(void)words;
	printf("M     STATE     P     G           STEALS  PREEMPTIONS  INTERRUPTS\n");
	for (const struct m_info *m = ms; m < ms + count; m++) {
		print_id('M', m->id, 6);
		printf("%-10s", m->idle ? "idle" : m->spinning ? "spinning" : "running");
		print_id('P', m->p, 6);
		print_id('G', m->g ? (int64_t)m->g : -1, 9);
		printf("%9lu %12lu %11lu\n", m->steals, m->preemptions, m->interrupts);
	}
}

void show_g(char **words)
{
	static char report[16384];
	long id;

	if (!read_count(words[0] + (words[0][0] == 'g' && words[0][1]), LONG_MAX / 100, &id))
		return;
	if (inspect_report(id, report, sizeof(report)) < 0)
		printf("there is no G%ld; gs lists them\n", id);
	else
		fputs(report, stdout);
}
