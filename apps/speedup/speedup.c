/*
 * CPU-bound and I/O-bound work, by one G and by many: docs/lessons/4-speedup.md.
 *
 * The times depend on the host: harts run at once only if it has cores for them, and never under
 * ICOUNT. So each row also counts steps. Harts that work at once take as long as the busiest, and
 * "longest" is that hart's steps, plus those that main has to do alone afterwards.
 */
#include <hartgo.h>
#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#define MOST_HARTS 64
#define TERMS 10000000L
#define TERMS_AT_ONCE 4096
#define NUMBERS 3000
#define DOCUMENTS 64
#define READ_TIME MILLISECOND
#define RUNS 3

const char hartgo_boot_options[] = "slice=500us"; /* so that surplus Ps take many turns */

static struct job {
	void (*do_part)(long part);
	long parts;
	atomic_ulong harts_reached; /* a bit each */
	struct waitgroup finished;
} job;

static atomic_long steps_by_hart[MOST_HARTS];
static long longest_path;
static struct g_options options; /* names the Gs after their work, for a trace */

static long part_start(long size, long part)
{
	return size * part / job.parts;
}

/* Work begins when it has reached each hart that it can use, however slow the host is. */
static bool all_harts_are_ready(void)
{
	job.harts_reached |= 1UL << m_id();

	int reached = __builtin_popcountl(job.harts_reached);

	return reached >= job.parts || reached >= num_cpu() || reached >= gomaxprocs(0);
}

static void run_part(void *part)
{
	while (!all_harts_are_ready())
		m_nap();
	job.do_part((long)part);
	waitgroup_done(&job.finished);
}

static void in_parallel(long parts, void (*do_part)(long part))
{
	long busiest = 0;

	job = (struct job){.do_part = do_part, .parts = parts};
	waitgroup_add(&job.finished, (int)parts);
	for (long part = 0; part < parts; part++)
		if (go_with(options, run_part, (void *)part) != 0)
			abort();
	waitgroup_wait(&job.finished);
	for (int id = 0; id < num_cpu(); id++) {
		long steps = atomic_exchange(&steps_by_hart[id], 0);

		busiest = steps > busiest ? steps : busiest;
	}
	longest_path += busiest;
}

/* A sum: the parts have nothing to do with each other. */

static atomic_long total;

static void add_part(long part)
{
	long end = part_start(TERMS, part + 1);

	for (long term = part_start(TERMS, part); term < end;) {
		long first = term;
		volatile long subtotal = 0; /* or the compiler would use the formula */

		while (term < end && term - first < TERMS_AT_ONCE)
			subtotal += term++;
		total += subtotal;
		steps_by_hart[m_id()] += term - first;
	}
}

static bool sum(long gs)
{
	total = 0;
	in_parallel(gs, add_part);
	return total == TERMS * (TERMS - 1) / 2;
}

/* A bubble sort: sorted chunks are not a sorted whole, and the last pass costs as much as ever. */

static int numbers[NUMBERS];

static void sort_part(long part)
{
	long first = part_start(NUMBERS, part), end = part_start(NUMBERS, part + 1);

	for (bool swapped = true; swapped; end--) {
		swapped = false;
		for (long i = first + 1; i < end; i++) {
			int left = numbers[i - 1];

			if (left > numbers[i]) {
				numbers[i - 1] = numbers[i];
				numbers[i] = left;
				swapped = true;
			}
		}
		steps_by_hart[m_id()] += end - first;
	}
}

static bool bubble_sort(long gs)
{
	srand(1);
	for (int i = 0; i < NUMBERS; i++)
		numbers[i] = rand();
	if (gs > 1)
		in_parallel(gs, sort_part);
	in_parallel(1, sort_part);
	for (int i = 1; i < NUMBERS; i++)
		if (numbers[i - 1] > numbers[i])
			return false;
	return true;
}

/* Reading documents: a G that waits needs no P, so waits overlap. A sleep stands for the I/O. */

static void read_part(long part)
{
	for (long i = part_start(DOCUMENTS, part); i < part_start(DOCUMENTS, part + 1); i++) {
		g_sleep(READ_TIME);
		total++;
		steps_by_hart[m_id()]++;
	}
}

static bool read_documents(long gs)
{
	total = 0;
	in_parallel(gs, read_part);
	return total == DOCUMENTS;
}

/* Prints a row, and returns its time: the best of a few, as the host has other things to do. */
static double measure(const char *name, bool (*work)(long gs), int gs, int ps, double before)
{
	double best = INFINITY;

	options.name = name;
	gomaxprocs(ps);
	g_sleep(MILLISECOND); /* for the last row to leave the console */
	for (int run = 0; run < RUNS; run++) {
		int64_t start = time_now();

		longest_path = 0;
		if (!work(gs)) {
			fprintf(stderr, "speedup: the result of %s is wrong\n", name);
			exit(1);
		}
		best = fmin(best, (double)(time_now() - start) / MILLISECOND);
	}
	printf("%-12s %4d %4d %10ld %9.2f", name, gs, ps, longest_path, best);
	printf(before ? " %9.2f\n" : "\n", before / best);
	return best;
}

static void compare(const char *name, bool (*work)(long gs), int gs, int ps, int more_gs,
		    int more_ps)
{
	measure(name, work, more_gs, more_ps, measure(name, work, gs, ps, 0));
}

int main(void)
{
	int harts = num_cpu(), parts = harts > 1 ? harts : 2;

	printf("%-12s %4s %4s %10s %9s %9s\n", "work", "Gs", "Ps", "longest", "ms", "speed-up");
	compare("sum", sum, 1, harts, parts, harts);
	compare("bubble_sort", bubble_sort, 1, harts, parts, harts);
	compare("read", read_documents, 1, 1, 16, 1);
	compare("sum", sum, 256, harts, 256, 256);
	return 0;
}
