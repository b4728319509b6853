/* Reads the arguments. docs/policies.md has their syntax. */
#include "job.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\r\n"
#define SEPARATORS BLANKS ",;"
#define NO_BREAK_SPACE "\u00a0"
#define SHORTEST_PHASE (10 * MICROSECOND)
#define LONGEST_TIME (3600 * SECOND)
#define MAX_SEED 4294967295

static const char *word; /* where the present job or setting began */
static const char *rest; /* what has not been read yet */

static _Noreturn void refuse(const char *reason)
{
	fail("bad job \"%.*s\": %s", (int)(rest - word + strcspn(rest, SEPARATORS)), word, reason);
}

/* In any case, and after any blanks. */
static bool comes_next(const char *token)
{
	return strncasecmp(rest + strspn(rest, BLANKS), token, strlen(token)) == 0;
}

static bool take(const char *token)
{
	if (!comes_next(token))
		return false;
	rest += strspn(rest, BLANKS) + strlen(token);
	return true;
}

static bool is_at_end_of_word(void)
{
	return !*rest || strchr(SEPARATORS, *rest);
}

static int64_t read_unit(void)
{
	if (take("us") || take("µs"))
		return MICROSECOND;
	if (!comes_next("seed") && take("s"))
		return SECOND;
	take("ms");
	return MILLISECOND;
}

static int64_t read_time(int64_t least, const char *complaint)
{
	char number[24] = "", *end;

	rest += strspn(rest, BLANKS);

	/* A copy, or strtod would read on into an exponent or a hexadecimal number. */
	size_t length = strspn(rest, "0123456789.");

	if (!length || length >= sizeof(number))
		refuse(complaint);
	memcpy(number, rest, length);
	rest += length;

	double time = strtod(number, &end) * (double)read_unit();

	if (*end || time < (double)least || time > LONGEST_TIME)
		refuse(complaint);
	return llround(time);
}

static long read_whole_number(long least, long most, const char *complaint)
{
	char *end;
	long number = strtol(rest, &end, 10);
	bool is_valid = end > rest && *end != '.' && number >= least && number <= most;

	rest = end;
	if (!is_valid)
		refuse(complaint);
	return number;
}

static int64_t read_run(void)
{
	return read_time(SHORTEST_PHASE, "RUN must be from 0.01 to 3600000 milliseconds");
}

static void read_job(struct job_list *list)
{
	static int64_t phases[MAX_PHASES];
	int count = 0, nice = 0;
	int64_t arrival = 0;

	phases[count++] = read_run();
	while (take("/")) {
		int64_t io =
			read_time(SHORTEST_PHASE, "IO must be from 0.01 to 3600000 milliseconds");

		if (!take("/"))
			refuse("a job computes again after its I/O: RUN/IO/RUN");

		int64_t run = read_run();
		long times =
			take("x") ? read_whole_number(1, MAX_PHASES, "TIMES must be from 1 to 999")
				  : 1;

		if (count + 2 * times > MAX_PHASES)
			refuse("a job can do I/O at most 999 times");
		while (times--) {
			phases[count++] = io;
			phases[count++] = run;
		}
	}
	if (take("@"))
		arrival = read_time(0, "ARRIVAL must be from 0 to 3600000 milliseconds");
	if (take(":"))
		nice = (int)read_whole_number(-20, 19,
					      "NICE must be a whole number from -20 to 19");
	if (!is_at_end_of_word())
		refuse("a job is RUN[@ARRIVAL][:NICE], or with I/O RUN/IO/RUN[@ARRIVAL][:NICE]");
	add_job(list, phases, count, arrival, nice);
}

static long read_setting(long least, long most, const char *complaint)
{
	if (!take("="))
		refuse(complaint);

	long value = read_whole_number(least, most, complaint);

	if (!is_at_end_of_word())
		refuse(complaint);
	return value;
}

/* A job may have blanks in it, as "10 ms @ 5" has, so the arguments are read as one text. */
static char *join(int argc, char **argv)
{
	size_t size = 1;

	for (int i = 1; i < argc; i++)
		size += strlen(argv[i]) + 1;

	char *text = calloc(size, 1), *end = text;

	if (!text)
		fail("out of memory");
	for (int i = 1; i < argc; i++)
		end = stpcpy(stpcpy(end, argv[i]), " ");
	while ((end = strstr(text, NO_BREAK_SPACE))) /* as in a list pasted from a slide */
		memset(end, ' ', strlen(NO_BREAK_SPACE));
	return text;
}

void parse_jobs(struct job_list *list, int argc, char **argv)
{
	long random_jobs = 0, seed = -1;
	bool with_io = false;
	char *text = join(argc, argv);

	for (rest = text; *(word = rest += strspn(rest, SEPARATORS));) {
		if (take("random"))
			random_jobs =
				read_setting(1, MAX_JOBS, "random=N draws from 1 to 1000 jobs");
		else if (take("seed"))
			seed = read_setting(0, MAX_SEED, "seed=N takes from 0 to 4294967295");
		else if (take("io"))
			with_io = true;
		else if (take("timeline"))
			list->wants_timeline = true;
		else if (memchr(word, '=', strcspn(word, SEPARATORS)))
			refuse("boot options go before the --, and here only random= and seed= do");
		else
			read_job(list);
		if (!is_at_end_of_word())
			refuse("that word stands by itself");
	}
	free(text);
	if (random_jobs)
		draw_jobs(list, (int)random_jobs, seed < 0 ? 1 : seed, with_io);
	else if (seed >= 0 || with_io)
		fail("seed= and io go with random=N. A job of your own with I/O is RUN/IO/RUN");
	if (!list->count)
		fail("no jobs. Give each as RUN[@ARRIVAL][:NICE] in milliseconds, such as\n"
		     "  ARGS='policy=stcf -- 100 10@10 10@10'");
}
