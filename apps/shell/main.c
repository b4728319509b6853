/* The shell's loop, its table of commands, and those that change a setting. */
#include "shell.h"

#include <ctype.h>
#include <hartgo/serial.h>
#include <stdlib.h>
#include <string.h>

#define MAX_PS 256

const char hartgo_boot_options[] = "accounting=1"; /* top needs each G's run time */

static void show_help(char **words);

static void change_gomaxprocs(char **words)
{
	long count = 0;

	if (words[0] && !read_count(words[0], MAX_PS, &count))
		return;

	int old = gomaxprocs((int)count);

	printf("gomaxprocs is %d", gomaxprocs(0));
	printf(count ? ", and was %d\n" : "\n", old);
}

static void change_slice(char **words)
{
	char joined[LINE_SIZE]; /* the unit may be a word of its own */
	int64_t slice, old = inspect_sched().slice;

	if (!words[0]) {
		printf("the slice is %s\n", duration_text(old));
		return;
	}
	snprintf(joined, sizeof(joined), "%s%s%s", words[0],
		 words[1] && !isalpha((unsigned char)*words[1]) ? " " : "", words[1] ?: "");
	if (!read_duration(joined, &slice))
		return;
	if (sched_set_slice(slice) < 0) {
		printf("a slice lasts from %s", duration_text(SCHED_SLICE_MIN));
		printf(" to %s\n", duration_text(SCHED_SLICE_MAX));
		return;
	}
	printf("the slice is %s", duration_text(slice));
	printf(", and was %s\n", duration_text(old));
}

static void show_sched(char **words)
{
	char line[2048];

	(void)words;
	print_settings();
	sched_line(line, sizeof(line));
	puts(line);
}

static void dump(char **words)
{
	(void)words;
	inspect_dump();
}

static void leave(char **words)
{
	(void)words;
	exit(0);
}

static const struct command {
	const char *name, *arguments;
	int fewest, most; /* of its arguments */
	void (*run)(char **words);
	const char *help; /* NULL for another name of the one before */
} commands[] = {
	{"gs", "[all] [WORD]", 0, 3, list_gs, "list the Gs, or those whose state or name has WORD"},
	{"ps", "", 0, 0, list_ps, "list the Ps"},
	{"ms", "", 0, 0, list_ms, "list the Ms"},
	{"g", "ID", 1, 1, show_g, "show what a G waits for, and its backtrace"},
	{"bt", "ID", 1, 1, show_g, NULL},
	{"dump", "", 0, 0, dump, "show that for every G, as Ctrl-T does"},
	{"top", "[FRAMES]", 0, 1, show_top, "show each G's share of a CPU, until a key is pressed"},
	{"sched", "", 0, 0, show_sched, "show the settings and the SCHED line"},
	{"start", "KIND [COUNT] [nice N]", 1, 4, start_workload, "start a workload"},
	{"stop", "NUMBER|KIND|all", 1, 1, stop_workloads, "end workloads"},
	{"workloads", "", 0, 0, list_workloads, "list the workloads that have been started"},
	{"gomaxprocs", "[N]", 0, 1, change_gomaxprocs, "show or set the number of Ps"},
	{"slice", "[DURATION]", 0, 2, change_slice, "show or set the time slice"},
	{"help", "", 0, 1, show_help, "show this"},
	{"?", "", 0, 1, show_help, NULL},
	{"exit", "", 0, 0, leave, "end the run, as Ctrl-D does"},
	{"quit", "", 0, 0, leave, NULL},
};

static void show_help(char **words)
{
	(void)words;
	for (const struct command *c = commands; c < commands + LENGTH_OF(commands); c++)
		if (c->help)
			printf("  %s %-*s %s\n", c->name, 26 - (int)strlen(c->name), c->arguments,
			       c->help);
	print_workload_kinds();
}

static const char *command_name(size_t index)
{
	return index < LENGTH_OF(commands) ? commands[index].name : NULL;
}

static void run_line(char *line)
{
	char *all_words[LINE_SIZE / 2 + 1], **words = all_words, *rest = strlwr(line);
	int count = 0;

	line[strcspn(line, "#")] = '\0';
	while ((words[count] = strtok_r(NULL, " =", &rest))) /* slice=1ms, as at boot */
		count++;
	if (count && !strcmp(words[0], PROMPT)) /* pasted from a page */
		words++, count--;

	int index = count ? choose(words[0], "command", command_name) : -1;

	if (index < 0)
		return;

	const struct command *c = &commands[index];

	if (count - 1 < c->fewest || count - 1 > c->most)
		printf("usage: %s%s%s\n", c->name, *c->arguments ? " " : "", c->arguments);
	else
		c->run(words + 1);
	if (c->run == start_workload && count == 1)
		print_workload_kinds();
}

static void serve(void *unused)
{
	(void)unused;
	printf("hartgo's shell. Type help for the commands.\n");
	print_settings();
	for (char line[LINE_SIZE]; read_line(line);)
		run_line(line);
	exit(0);
}

int main(void)
{
	console_use_keys();
	/* As a real-time G it answers at once beside any workload, under any policy. */
	if (go_with((struct g_options){.name = "shell", .realtime = true}, serve, NULL) < 0)
		return EXIT_FAILURE;
	g_sleep_until(FOREVER);
}
