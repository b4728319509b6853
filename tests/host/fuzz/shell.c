/* The shell, from the terminal's bytes to a command's words. */
#include "fuzz.h"

#include <ctype.h>
#include <poll.h>
#include <unistd.h>

static ssize_t next_byte(unsigned char *byte)
{
	return input_left() ? *byte = *input++, 1 : 0;
}

static char *strlwr(char *text)
{
	for (char *letter = text; *letter; letter++)
		*letter = (char)tolower((unsigned char)*letter);
	return text;
}

#define read(fd, byte, size) next_byte(byte)
#define fflush(stream) 0
#define exit(status) longjmp(refusal, 1)
#define main __attribute__((unused)) static shell_main
#undef MAX_PS

/* NOLINTBEGIN(bugprone-suspicious-include) */
#include "apps/shell/editor.c"
#include "apps/shell/keys.c"
#include "apps/shell/main.c"
#include "apps/shell/words.c"
/* NOLINTEND(bugprone-suspicious-include) */

/* The commands that need a kernel only read their words, in each way that there is. */
void list_gs(char **words)
{
	long count;
	int64_t duration;

	for (; *words; words++) {
		CHECK(!read_count(*words, 1000000, &count) || (count >= 1 && count <= 1000000));
		CHECK(!read_duration(*words, &duration) || duration >= 0);
	}
}

#define SAME __attribute__((alias("list_gs")))
void list_ps(char **words) SAME, list_ms(char **words) SAME, show_g(char **words) SAME,
	show_top(char **words) SAME, start_workload(char **words) SAME,
	stop_workloads(char **words) SAME, list_workloads(char **words) SAME;

void print_settings(void)
{
}

#define NOTHING __attribute__((alias("print_settings")))
void print_workload_kinds(void) NOTHING, inspect_dump(void) NOTHING;

int gomaxprocs(int count)
{
	CHECK(count >= 0 && count <= MAX_PS);
	return 1;
}

int sched_set_slice(int64_t slice)
{
	return slice < SCHED_SLICE_MIN ? -EINVAL : 0;
}

struct sched_info inspect_sched(void)
{
	return (struct sched_info){.slice = MILLISECOND};
}

int sched_line(char *line, size_t size)
{
	return snprintf(line, size, "SCHED");
}

static void try_input(void)
{
	state = PLAIN;
	lines_entered = 0;
	next_key = key_after_next = KEY_NONE;
	serve(NULL);
}
