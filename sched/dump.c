/*
 * The dump of all Gs. The program stands still while it is printed, and a serial line takes 20 ms
 * for each G. So a crowd of Gs that are all at one place is counted rather than printed in full.
 */
#include "sched/dump.h"
#include "sched/descriptor.h"
#include "sched/report.h"
#include "sched/schedtrace.h"

#include <string.h>

#define MAX_ALIKE 50
#define MAX_CROWDS 256
#define PATIENCE (5 * SECOND) /* with a hart that has interrupts held off */

static struct crowd {
	uint64_t likeness;
	const struct g *first;
	size_t size;
} crowds[MAX_CROWDS];

/* NULL if the table has no room for it. */
static struct crowd *crowd_of(const struct g *g)
{
	uint64_t likeness = g_likeness(g);

	for (struct crowd *crowd = crowds; crowd < crowds + MAX_CROWDS; crowd++) {
		if (!crowd->first)
			*crowd = (struct crowd){.likeness = likeness, .first = g};
		if (crowd->likeness == likeness)
			return crowd;
	}
	return NULL;
}

static void print_or_count(struct g *g, void *unused)
{
	struct crowd *crowd = crowd_of(g);

	(void)unused;
	if (!crowd || ++crowd->size <= MAX_ALIKE)
		write_g_report(TO_LOG, g);
}

static void print_dump(void *unused)
{
	(void)unused;
	memset(crowds, 0, sizeof(crowds));
	log_begin();
	log_printf("\n"); /* a terminal may have echoed the key */
	write_sched_line(TO_LOG);
	log_printf("\n");
	for_each_g(print_or_count, NULL, false);
	for (const struct crowd *crowd = crowds; crowd < crowds + MAX_CROWDS; crowd++)
		if (crowd->size > MAX_ALIKE)
			log_printf("... and %zu more Gs in the same calls as G%lu\n",
				   crowd->size - MAX_ALIKE, crowd->first->id);
	log_printf("end of the dump of %zu Gs\n", g_count());
	log_end();
}

void dump_all_gs(void)
{
	with_harts_frozen(print_dump, NULL, PATIENCE);
}
