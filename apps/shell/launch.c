/* Starting the Gs of a workload, within the memory that there is. */
#include "workload.h"

/* Roughly what a G takes. The page is for one that has yet to start, or that keeps running. */
#define G_BYTES 1200
#define PAGE_BYTES 4096

static atomic_long gs_yet_to_start;

static long bytes_for(const struct kind *kind, long count)
{
	return gs_in(kind, count) * (kind->stays_parked ? G_BYTES : G_BYTES + PAGE_BYTES);
}

/* Close to the end of memory, the kernel spends its time packing stacks. So this stays clear. */
static long bytes_to_spare(void)
{
	static long budget;
	long taken = 0;

	if (!budget) {
		struct memory_stats memory = memory_stats();

		budget = (long)(memory.total - memory.used) / 8 * 7;
	}
	for (const struct workload *w = workloads; w; w = w->next)
		taken += bytes_for(w->kind, w->count);
	return budget - taken;
}

long room_for(const struct kind *kind)
{
	return bytes_to_spare() / bytes_for(kind, 1);
}

/* A G that stays parked needs its page only until it has started. False if none is starting. */
static bool wait_for_pages(void)
{
	long most = bytes_to_spare() / PAGE_BYTES + 64;

	for (int64_t deadline = time_now() + PATIENCE; gs_yet_to_start > most; g_sleep(MILLISECOND))
		if (time_now() > deadline)
			return false;
	return true;
}

static void run_first(void *arg)
{
	struct unit *unit = arg;

	gs_yet_to_start--;
	unit->workload->kind->first(unit);
	unit->workload->gs_alive--;
}

static void run_second(void *arg)
{
	struct unit *unit = arg;

	gs_yet_to_start--;
	unit->workload->kind->second(unit);
	unit->workload->gs_alive--;
}

static bool start_g(struct workload *w, void (*fn)(void *), struct unit *unit)
{
	if (w->kind->stays_parked && !wait_for_pages())
		return false;
	w->gs_alive++;
	gs_yet_to_start++;
	if (go_with((struct g_options){.name = w->kind->name, .nice = w->nice}, fn, unit) == 0)
		return true;
	w->gs_alive--;
	gs_yet_to_start--;
	return false;
}

static bool start_pair(struct workload *w, struct unit *unit)
{
	unit->workload = w;
	unit->chan = chan_make(0, 0);
	if (!unit->chan || !start_g(w, run_first, unit))
		return false;
	if (start_g(w, run_second, unit))
		return true;
	chan_close(unit->chan); /* or the first would wait for its partner for ever */
	return false;
}

long start_gs(struct workload *w)
{
	long started = 0;

	w->units[0].workload = w;
	while (started < w->count && (w->kind->second ? start_pair(w, &w->units[started])
						      : start_g(w, run_first, w->units)))
		started++;
	return started;
}
